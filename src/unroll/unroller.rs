//! The state of the pass: where new ops go, and what has become of the old values.

use super::caches::Caches;
use super::legality::lengths_at;
use crate::vectors::Vector;
use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_mlir::{Block, Context, Editor, InsertionPoint, Location, Operation, Value};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Where new ops go.
#[derive(Clone, Copy)]
pub struct Cursor<'c> {
    pub at: InsertionPoint<'c>,
    pub location: Location<'c>,
    /// Constants go to the start of this block.
    pub constants_block: Option<Block<'c>>,
    /// The scope in which equal ops are made only once. Its ops follow each other in one block, so an
    /// earlier one dominates a later.
    pub scope: usize,
}

pub struct Unroller<'e, 'c> {
    pub editor: &'e Editor<'c>,
    pub context: Context<'c>,
    pub unrolls_bodies: bool,
    /// The legal ones at the current op.
    pub lengths: Cell<&'static [usize]>,
    pub cursor: Cell<Cursor<'c>>,
    /// How many there have been.
    scopes: Cell<usize>,
    /// Whether the current op's floats may be combined in any order.
    pub may_reorder: Cell<bool>,
    pub has_failed: Cell<bool>,
    /// The fragments of each old value that has been split.
    pub vectors: RefCell<FxHashMap<Value<'c>, Rc<Vector<Value<'c>>>>>,
    /// The old ops whose results are in `vectors`, and the legal lengths at each.
    pub replaced: RefCell<Vec<(Operation<'c>, &'static [usize])>>,
    /// The ops to remove if nothing uses them, each after those that it uses.
    pub removable: RefCell<Vec<Operation<'c>>>,
    /// What stands for the input's own unused ops.
    pub kept: RefCell<FxHashSet<Value<'c>>>,
    pub caches: Caches<'c>,
}

impl<'e, 'c> Unroller<'e, 'c> {
    pub fn new(editor: &'e Editor<'c>, root: Operation<'c>, unrolls_bodies: bool) -> Self {
        let cursor = Cursor {
            at: InsertionPoint::Before(root),
            location: root.location(),
            constants_block: None,
            scope: 0,
        };
        Self {
            editor,
            context: root.context(),
            unrolls_bodies,
            lengths: lengths_at(root).into(),
            cursor: cursor.into(),
            scopes: Cell::default(),
            may_reorder: Cell::default(),
            has_failed: Cell::default(),
            vectors: RefCell::default(),
            replaced: RefCell::default(),
            removable: RefCell::default(),
            kept: RefCell::default(),
            caches: Caches::default(),
        }
    }

    /// Runs `make` in a new scope, and comes back.
    pub fn with_cursor_at<R>(
        &self,
        at: InsertionPoint<'c>,
        constants_block: Option<Block<'c>>,
        make: impl FnOnce() -> R,
    ) -> R {
        self.scopes.set(self.scopes.get() + 1);
        let outer = self.cursor.replace(Cursor {
            at,
            constants_block,
            scope: self.scopes.get(),
            ..self.cursor.get()
        });
        let result = make();
        self.cursor.set(outer);
        result
    }

    pub fn move_before(&self, op: Operation<'c>) {
        self.cursor.set(Cursor {
            at: InsertionPoint::Before(op),
            location: op.location(),
            ..self.cursor.get()
        });
    }

    /// Notes that an old op goes when the walk has ended.
    pub fn replace(&self, op: Operation<'c>) {
        self.replaced.borrow_mut().push((op, self.lengths.get()));
    }
}
