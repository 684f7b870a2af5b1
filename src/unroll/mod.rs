//! The pass `unroll-vectors-for-spirv`: splits vectors into legal sizes, and stays in the source dialects.
//!
//! ```text
//! func.func @f(%a: vector<6xf32>)             func.func @f(%a0: vector<3xf32>, %a1: vector<3xf32>)
//!   %b = math.exp %a : vector<6xf32>    ->      %b0 = math.exp %a0 : vector<3xf32>
//!                                               %b1 = math.exp %a1 : vector<3xf32>
//! ```
//!
//! One walk maps each old value to its fragments. Old ops stay in place until the walk has ended.

mod backend;
mod boundary;
mod fragment;
mod signature;

use crate::analysis::target;
use crate::analysis::types::FromMlir;
use crate::vectors::{Backend, SPLIT_BODIES, SPLIT_SIGNATURES, Vector, VectorOp, Vectors, self};
use rustc_hash::{FxHashMap, FxHashSet};
use signature::Signatures;
use smallvec::SmallVec;
use spirvify_ir::FastMath;
use spirvify_mlir::{Block, Context, Editor, InsertionPoint, Location, Operation, PassInfo, PassOptions, Root, Type, TypeKind, Value};
use spirvify_target::Result;
use spirvify_types::{Element, VectorType};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub const PASS: PassInfo = PassInfo {
    name: "unroll-vectors-for-spirv",
    description: "Split vectors into the sizes that SPIR-V has, staying in the source dialects",
    options: &[SPLIT_SIGNATURES, SPLIT_BODIES],
    dependent_dialects: &["arith", "math", "memref", "scf", "spirv", "ub", "vector"],
    run,
};

fn run(root: &mut Root<'_>, options: &PassOptions) -> bool {
    root.edit(|editor, root| {
        let unroller = Unroller::new(editor, root, options.flag(&SPLIT_BODIES));
        let splits_signatures = options.flag(&SPLIT_SIGNATURES);
        let signatures = if splits_signatures { Signatures::plan(root) } else { Signatures::default() };
        unroller.visit_regions(root, &signatures);
        unroller.remove_old_ops();
        !unroller.has_failed.get()
    })
}

fn lengths_at(op: Operation<'_>) -> &'static [usize] {
    target::at(op, 32).vector_lengths()
}

/// The type as one to split; `None` for a legal vector, a scalable one, and any other type.
fn splittable(ty: Type<'_>, lengths: &[usize]) -> Result<Option<VectorType>> {
    match ty.kind() {
        TypeKind::Vector { shape, scalable: false, .. } => match shape[..] {
            [] => Ok(None),
            [Some(length)] if lengths.contains(&(length as usize)) => Ok(None),
            _ => VectorType::from_type(ty),
        },
        _ => Ok(None),
    }
}

/// Whether `arith` computes with the type, and any run of lanes in a buffer can be accessed alone.
fn can_be_taken_apart(ty: Type<'_>) -> bool {
    let is_number = |ty: Type| {
        matches!(ty.kind(), TypeKind::Index | TypeKind::Float | TypeKind::Integer { signless: true, .. })
            && matches!(Element::from_type(ty), Ok(Some(_)))
    };
    let fills_bytes = |element: Element| element.width() >= 8 && element.width().is_power_of_two();
    match ty.kind() {
        TypeKind::Vector { element, scalable, .. } => !scalable && is_number(element),
        TypeKind::MemRef { element, .. } => {
            is_number(element) && Element::from_type(element).ok().flatten().is_some_and(fills_bytes)
        }
        _ => is_number(ty),
    }
}

/// Where new ops go.
#[derive(Clone, Copy)]
struct Cursor<'c> {
    at: InsertionPoint<'c>,
    location: Location<'c>,
    /// Constants go to the start of this block.
    home: Option<Block<'c>>,
    /// Ops that are made in one stretch follow each other in one block, so a later one may reuse an earlier.
    stretch: usize,
}

struct Unroller<'e, 'c> {
    editor: &'e Editor<'c>,
    context: Context<'c>,
    unrolls_bodies: bool,
    lengths: Cell<&'static [usize]>,
    cursor: Cell<Cursor<'c>>,
    stretches: Cell<usize>,
    may_reorder: Cell<bool>,
    has_failed: Cell<bool>,
    vectors: RefCell<FxHashMap<Value<'c>, Rc<Vector<Value<'c>>>>>,
    /// The old ops whose results are in `vectors`, and the legal lengths at each.
    replaced: RefCell<Vec<(Operation<'c>, &'static [usize])>>,
    /// The ops to remove if nothing uses them, each after those that it uses.
    removable: RefCell<Vec<Operation<'c>>>,
    /// What stands for the input's own unused ops.
    kept: RefCell<FxHashSet<Value<'c>>>,
    caches: fragment::Caches<'c>,
}

impl<'e, 'c> Unroller<'e, 'c> {
    fn new(editor: &'e Editor<'c>, root: Operation<'c>, unrolls_bodies: bool) -> Self {
        let cursor = Cursor { at: InsertionPoint::Before(root), location: root.location(), home: None, stretch: 0 };
        Self {
            editor,
            context: root.context(),
            unrolls_bodies,
            lengths: lengths_at(root).into(),
            cursor: cursor.into(),
            stretches: Cell::default(),
            may_reorder: Cell::default(),
            has_failed: Cell::default(),
            vectors: RefCell::default(),
            replaced: RefCell::default(),
            removable: RefCell::default(),
            kept: RefCell::default(),
            caches: fragment::Caches::default(),
        }
    }

    /// Runs `make` in a new stretch, and comes back.
    fn elsewhere<R>(&self, at: InsertionPoint<'c>, home: Option<Block<'c>>, make: impl FnOnce() -> R) -> R {
        self.stretches.set(self.stretches.get() + 1);
        let outer = self.cursor.replace(Cursor { at, home, stretch: self.stretches.get(), ..self.cursor.get() });
        let result = make();
        self.cursor.set(outer);
        result
    }

    fn move_before(&self, op: Operation<'c>) {
        self.cursor.set(Cursor { at: InsertionPoint::Before(op), location: op.location(), ..self.cursor.get() });
    }

    fn visit_regions(&self, parent: Operation<'c>, signatures: &Signatures<'c>) {
        let outer_lengths = self.lengths.get();
        if [target::TARGET_ENV, target::TARGETS].iter().any(|name| parent.attribute(name).is_some()) {
            self.lengths.set(lengths_at(parent));
        }
        parent.regions().for_each(|region| self.merge_chains(region));
        for block in parent.regions().flat_map(|region| region.blocks_by_dominance()) {
            self.elsewhere(InsertionPoint::EndOf(block), Some(block), || {
                for op in block.operations().collect::<Vec<_>>() {
                    self.move_before(op);
                    if let Err(error) = self.visit(op, signatures) {
                        op.location().emit_error(&format!("cannot unroll '{}': {error}", op.name()));
                        self.has_failed.set(true);
                    }
                }
            });
        }
        self.lengths.set(outer_lengths);
    }

    fn visit(&self, op: Operation<'c>, signatures: &Signatures<'c>) -> Result<()> {
        let name = op.name();
        match (&*name, signatures.of(op, &name)) {
            ("func.func", Some(split)) => self.visit_regions(self.split_function(op, split), signatures),
            ("func.call", Some(split)) => self.split_call(op, split)?,
            ("func.return", Some(split)) => self.split_return(op, split)?,
            _ if is_elementwise(&name) || VectorOp::named(&name).is_some() => self.unroll(op, &name)?,
            _ if op.region_count() > 0 => self.visit_regions(op, signatures),
            _ => {}
        }
        Ok(())
    }

    fn unroll(&self, op: Operation<'c>, name: &str) -> Result<()> {
        if !self.unrolls_bodies || !self.needs_unrolling(op)? {
            return Ok(());
        }
        let flags = op.attribute("fastmath").map(|flags| self.caches.fast_math(flags));
        self.may_reorder.set(flags.is_some_and(|flags| flags.contains(FastMath::REASSOC)));
        let results = match VectorOp::named(name) {
            Some(kind) => kind.lower(self, op)?,
            None => self.elementwise(op, name)?,
        };
        if !op.results().any(Value::is_used) {
            self.kept.borrow_mut().extend(results.iter().flat_map(|vector| vector.fragments.iter().copied()));
        }
        self.vectors.borrow_mut().extend(op.results().zip(results.into_iter().map(Rc::new)));
        self.replace(op);
        Ok(())
    }

    fn replace(&self, op: Operation<'c>) {
        self.replaced.borrow_mut().push((op, self.lengths()));
    }

    /// A `vector.mask` counts as one with the op inside it.
    fn needs_unrolling(&self, op: Operation<'c>) -> Result<bool> {
        let masked = op.regions().find_map(|region| region.entry()?.first()).filter(|inner| inner.next().is_some());
        let values = [op].into_iter().chain(masked).flat_map(|op| op.operands().chain(op.results()));
        let types: SmallVec<_, 8> = values.map(Value::ty).collect();
        let mut has_illegal = false;
        for &ty in &types {
            has_illegal |= self.caches.is_illegal(ty, self.lengths.get())?;
        }
        Ok(has_illegal
            && masked.is_none_or(|inner| VectorOp::named(&inner.name()).is_some())
            && types.into_iter().all(|ty| self.caches.can_be_taken_apart(ty)))
    }

    fn elementwise(&self, op: Operation<'c>, name: &str) -> Result<Vectors<Value<'c>>> {
        let operands = op.operands().map(|value| self.vector(value)).collect::<Result<SmallVec<_, 3>>>()?;
        let results = op.results().map(|value| self.type_of(value)).collect::<Result<SmallVec<_, 2>>>()?;
        let elements: SmallVec<_, 2> = results.iter().map(|ty| ty.element).collect();
        let attributes = op.attributes();
        Ok(vectors::map(self, &operands, &results, |group| {
            self.apply(name, group, &elements, attributes).results().collect()
        }))
    }
}

/// Constants are split when an op needs their fragments, and so are left out.
fn is_elementwise(name: &str) -> bool {
    name == "vector.fma" || name.starts_with("math.") || (name.starts_with("arith.") && name != "arith.constant")
}
