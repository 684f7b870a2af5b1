//! The state of one function's lowering. The files around this one add its methods, dialect by dialect.

use super::allocations::Allocations;
use super::context::BatchContext;
use super::lowered::Lowered;
use crate::vectors::VectorOp;
use rustc_hash::FxHashMap;
use spirvify_emulate::numbers::Rule;
use spirvify_ir::{Builder, FastMath};
use spirvify_mlir::{Attribute, HandleMap, Location, OpName, Operation, Value};
use spirvify_target::Result;
use std::cell::{Cell, RefCell};

pub struct Lowering<'b, 'c> {
    pub batch: &'b BatchContext<'b, 'c>,
    pub b: &'b Builder<'b>,
    pub handlers: &'b Handlers<'c>,
    pub values: RefCell<HandleMap<Value<'c>, Lowered<'b>>>,
    /// The values that MLIR's folder can be given.
    pub constants: RefCell<HandleMap<Value<'c>, Attribute<'c>>>,
    pub allocations: Allocations<'b, 'c>,
    /// The source op for each origin that the builder was given; the first is the function.
    pub origins: RefCell<Vec<Origin<'c>>>,
    /// How many regions and inlined calls the walk is in.
    pub depth: Cell<usize>,
}

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn new(
        batch: &'b BatchContext<'b, 'c>,
        handlers: &'b Handlers<'c>,
        b: &'b Builder<'b>,
        function: Operation<'c>,
    ) -> Self {
        let mut origins = Vec::with_capacity(16);
        origins.push(function.into());
        Self {
            batch,
            b,
            handlers,
            values: RefCell::new(HandleMap::with_capacity_and_hasher(14, <_>::default())),
            constants: RefCell::default(),
            allocations: Allocations::default(),
            origins: RefCell::new(origins),
            depth: Cell::new(0),
        }
    }
}

/// The source op that instructions come from. Its location is read while the op is in the cache.
#[derive(Clone, Copy)]
pub struct Origin<'c> {
    pub op: Operation<'c>,
    pub location: Location<'c>,
}

impl<'c> From<Operation<'c>> for Origin<'c> {
    fn from(op: Operation<'c>) -> Self {
        Self {
            op,
            location: op.location(),
        }
    }
}

pub type Lower = for<'b, 'c> fn(&Lowering<'b, 'c>, Operation<'c>) -> Result<()>;

/// The names that share a lowering, and the lowering.
pub type Row = (&'static [&'static str], Lower);

/// What lowers an op.
#[derive(Clone, Copy)]
pub enum Handler {
    Elementwise(Rule),
    Vector(VectorOp),
    Custom(Lower),
    /// The op around it deals with it: a terminator, a function or a module.
    Structural,
    Refused(&'static str),
    Unknown,
}

/// What a batch has found out about its ops' names and flags.
#[derive(Default)]
pub struct Handlers<'c> {
    /// With whether the op has `fastmath`.
    pub by_name: RefCell<FxHashMap<OpName<'c>, (Handler, bool)>>,
    pub fast_math: RefCell<FxHashMap<Attribute<'c>, FastMath>>,
}
