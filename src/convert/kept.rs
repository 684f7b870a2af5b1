//! SPIR-V ops that the input has already, and the ops of kept dialects. They are made again, on the lowered operands.
//!
//! ```text
//! %i = arith.index_cast %n : index to i32
//! spirv.AtomicIAdd ... %pointer, %i          ->   spirv.AtomicIAdd ... %pointer, %n
//! ```

use super::lowered::Lowered;
use super::lowering::{Lowering, Row};
use super::parts::{PartLayout, part_types, rebuild_all};
use super::values::result_types;
use crate::analysis::availability::{Declared, Need};
use rustc_hash::FxHashMap;
use spirvify_ir::{BlockId, Function, Ty, Val, Vals};
use spirvify_mlir::{Block, Operation, Region, Type, TypeKind, Value};
use spirvify_target::{Error, Result, refuse};

pub const ROWS: &[Row] = &[(&["builtin.unrealized_conversion_cast"], |l, op| {
    l.unrealized_cast(op)
})];

type Blocks<'c> = FxHashMap<Block<'c>, BlockId>;
type Return<'a, 'b> = &'a dyn Fn(&[Lowered<'b>]);

pub fn keep<'c>(l: &Lowering<'_, 'c>, op: Operation<'c>) -> Result<()> {
    l.kept_op(op, &Blocks::default())
}

fn signless(ty: Type<'_>) -> Type<'_> {
    match ty.kind() {
        TypeKind::Integer { width, .. } => Type::integer(ty.context(), width),
        TypeKind::Vector { shape, element, .. } => Type::vector(
            &Vec::from_iter(shape.into_iter().flatten()),
            signless(element),
        ),
        _ => ty,
    }
}

fn last_op(block: Block<'_>) -> Option<Operation<'_>> {
    block.terminator().or_else(|| block.operations().last())
}

impl<'b, 'c> Lowering<'b, 'c> {
    fn kept_op(&self, op: Operation<'c>, blocks: &Blocks<'c>) -> Result<()> {
        if let Some((_, unmet)) = Declared::meeting(Need::of(op), self.b.target()).1.first() {
            refuse!("{unmet}");
        }
        let operands = op
            .operands()
            .map(|operand| self.as_written(op, operand))
            .collect::<Result<Vals>>()?;
        let types = result_types(op)
            .into_iter()
            .map(|ty| self.written_type(op, ty))
            .collect::<Result<Vec<_>>>()?;
        let regions = op
            .regions()
            .map(|region| self.kept_region(op, region))
            .collect::<Result<Vec<_>>>()?;
        let successors: Vec<_> = op.successors().map(|block| blocks[&block]).collect();
        let kept = self.batch.types.foreign_op(&op.name(), op.attributes());
        let results = self
            .b
            .foreign(kept, &operands, &types, &regions, &successors);
        op.results()
            .zip(results)
            .try_for_each(|(result, val)| self.bind_written(op, result, val))
    }

    fn is_foreign(&self, op: Operation<'c>) -> bool {
        self.batch.options.keeps(&op.name())
    }

    /// The type exactly as the source has it. For a SPIR-V op that differs from its lowering in signedness at most.
    fn written_type(&self, owner: Operation<'c>, ty: Type<'c>) -> Result<Ty> {
        if self.is_foreign(owner) {
            return Ok(self.unconverted(ty));
        }
        match part_types(self.b, &[self.layout(ty)?])[..] {
            [lowered] if self.batch.types.in_mlir(lowered) == ty => Ok(lowered),
            [lowered] if self.batch.types.in_mlir(lowered) == signless(ty) => Ok(self.batch.types.foreign_type(ty)),
            _ => Err(Error::new(format_args!(
                "the target lacks this type, and only other dialects' ops are emulated; write it in arith or vector"
            ))
            .about(ty)),
        }
    }

    fn as_written(&self, user: Operation<'c>, value: Value<'c>) -> Result<Val<'b>> {
        if self.is_foreign(user) {
            return self.in_source_type(value);
        }
        let ty = self.written_type(user, value.ty())?;
        Ok(self.with_type(
            self.flatten_all(&[self.layout(value.ty())?], &[self.value(value)?])[0],
            ty,
        ))
    }

    /// A foreign type may be one of the typed IR's own in MLIR, and then there is nothing to cast.
    fn with_type(&self, val: Val<'b>, ty: Ty) -> Val<'b> {
        if self.are_alike(val.ty(), ty) {
            val
        } else {
            val.reinterpret(ty)
        }
    }

    pub fn are_alike(&self, first: Ty, second: Ty) -> bool {
        match (first, second) {
            // An f64 in software comes out as a vector of words, but is not one yet.
            (Ty::Number(..), Ty::Number(..)) => first == second,
            _ => self.batch.types.in_mlir(first) == self.batch.types.in_mlir(second),
        }
    }

    fn bind_written(&self, owner: Operation<'c>, value: Value<'c>, val: Val<'b>) -> Result<()> {
        if self.is_foreign(owner) {
            return self.bind_from_source_type(value, val);
        }
        self.bind(
            value,
            self.layout(value.ty())?
                .rebuild(self.b, &mut |ty| self.with_type(val, ty)),
        );
        Ok(())
    }

    fn kept_region(&self, owner: Operation<'c>, region: Region<'c>) -> Result<Vec<BlockId>> {
        let blocks: Blocks = region
            .blocks()
            .map(|block| (block, self.b.new_block()))
            .collect();
        region
            .blocks()
            .try_for_each(|block| self.kept_block(owner, block, &blocks, None))?;
        Ok(region.blocks().map(|block| blocks[&block]).collect())
    }

    /// Whether a function's body steers itself with terminators that stay.
    pub fn has_spirv_branches(&self, body: Region<'c>) -> bool {
        body.blocks().filter_map(last_op).any(|op| self.stays(op))
    }

    fn stays(&self, op: Operation<'c>) -> bool {
        op.name().starts_with("spirv.") || self.is_foreign(op)
    }

    pub fn kept_function_body(
        &self,
        body: Region<'c>,
        arguments: Vec<Lowered<'b>>,
        send: Return<'_, 'b>,
    ) -> Result<()> {
        let entry = body.entry().expect("a body");
        entry
            .arguments()
            .zip(arguments)
            .for_each(|(argument, lowered)| self.bind(argument, lowered));
        let id = |block| {
            if block == entry {
                Function::ENTRY
            } else {
                self.b.new_top_level_block()
            }
        };
        let blocks: Blocks = body.blocks().map(|block| (block, id(block))).collect();
        let owner = body
            .blocks()
            .filter_map(last_op)
            .find(|&op| self.stays(op))
            .expect("a terminator that stays");
        body.blocks()
            .try_for_each(|block| self.kept_block(owner, block, &blocks, Some(send)))
    }

    /// The block's arguments get the types that `owner` takes.
    fn kept_block(
        &self,
        owner: Operation<'c>,
        block: Block<'c>,
        blocks: &Blocks<'c>,
        send: Option<Return<'_, 'b>>,
    ) -> Result<()> {
        let id = blocks[&block];
        self.b.within(id, || {
            for argument in block.arguments().filter(|_| id != Function::ENTRY) {
                self.bind_written(
                    owner,
                    argument,
                    self.b
                        .add_argument(id, self.written_type(owner, argument.ty())?),
                )?;
            }
            if block.terminator().is_none() {
                return self.open_block(block, blocks);
            }
            let terminator = self.block(block, [])?;
            match (&*terminator.name(), send) {
                _ if self.stays(terminator) => {
                    self.as_origin(terminator, || self.kept_op(terminator, blocks))
                }
                ("func.return" | "gpu.return", Some(send)) => {
                    self.operands(terminator).map(|results| send(&results))
                }
                (name, _) => refuse!(
                    "it mixes '{name}' with ops that stay as they are; use one kind in a region"
                ),
            }
        })
    }

    /// A block that needs no terminator, or whose last op MLIR does not know.
    fn open_block(&self, block: Block<'c>, blocks: &Blocks<'c>) -> Result<()> {
        for op in block.operations() {
            match op.successors().len() > 0 && self.stays(op) {
                true => self.as_origin(op, || self.kept_op(op, blocks))?,
                false => self.operation(op),
            }
        }
        Ok(())
    }

    /// A cast disappears if both sides are lowered alike, or if it asks for a buffer's own pointer.
    fn unrealized_cast(&self, op: Operation<'c>) -> Result<()> {
        let (from, values) = (
            self.layouts(op.operands().map(Value::ty))?,
            self.operands(op)?,
        );
        let to = self.layouts(result_types(op))?;
        let has_memref = |layouts: &[PartLayout]| {
            layouts
                .iter()
                .any(|layout| matches!(layout, PartLayout::MemRef { .. }))
        };
        let parts = match &values[..] {
            [Lowered::MemRef(view)] if view.roots.len() == 1 => {
                Some([view.roots[0].pointer(self.b)].into())
            }
            _ => (!has_memref(&from)).then(|| self.flatten_all(&from, &values)),
        };
        let wanted = part_types(self.b, &to);
        let fit = |parts: &Vals| {
            parts.len() == wanted.len()
                && parts
                    .iter()
                    .zip(&wanted)
                    .all(|(part, &ty)| self.are_alike(part.ty(), ty))
        };
        match parts {
            Some(parts) if !has_memref(&to) && fit(&parts) => {
                self.define_all(op, rebuild_all(self.b, &to, parts))
            }
            _ => refuse!("its two sides differ in SPIR-V; finish the conversion that made it"),
        }
    }
}
