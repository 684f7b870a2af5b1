//! Replacing the f64 values of finished functions. Each stays one value, so that variables, calls and
//! branches only change their types. Instructions on vectors are taken lane by lane.
//!
//! ```text
//! f64                          =>   vector<2xi32>
//! vector<2xf64>                =>   struct<vector<2xi32>, vector<2xi32>>
//! FMul v, w : vector<2xf64>    =>   CompositeConstruct f64_multiply(v[0], w[0]), f64_multiply(v[1], w[1])
//! ```

use super::double::WORDS;
use super::instructions::compute;
use spirvify_ir::{
    Builder, Composite, Detail, Function, Instruction, Module, Op, Rewrite, Scalar, Ty, Val, Vals,
};

/// Leaves no f64 in `functions` or in the module's routines, if the target lacks that type.
///
/// Afterwards the caller must check the module's size, as after building.
pub fn lower<'f>(module: &Module, functions: impl IntoIterator<Item = &'f mut Function>) {
    if !module.target.has_scalar(Scalar::F64) {
        module.rewrite(&SoftF64, functions);
    }
}

/// What [`lower`] makes of a type.
pub fn lowered_type(module: &Module, ty: Ty) -> Ty {
    if module.target.has_scalar(Scalar::F64) {
        return ty;
    }
    match (ty, module.composite(ty)) {
        (Ty::Number(Scalar::F64, 1), _) => WORDS,
        (Ty::Number(Scalar::F64, lanes), _) => {
            module.ty(Composite::Struct(vec![WORDS; lanes.into()]))
        }
        // These are a variable and a list of results. No array has f64 cells.
        (_, Some(Composite::Pointer(pointee, class))) if is_f64(pointee) => {
            module.pointer(lowered_type(module, pointee), class)
        }
        (_, Some(Composite::Struct(members))) => {
            let lowered = members.into_iter().map(|it| lowered_type(module, it));
            module.ty(Composite::Struct(lowered.collect()))
        }
        _ => ty,
    }
}

fn is_f64(ty: Ty) -> bool {
    matches!(ty, Ty::Number(Scalar::F64, _))
}

struct SoftF64;

impl Rewrite for SoftF64 {
    fn ty(&self, module: &Module, ty: Ty) -> Ty {
        lowered_type(module, ty)
    }

    fn replace<'b>(
        &self,
        b: &'b Builder<'b>,
        source: &Function,
        instruction: &Instruction,
        operands: &[Val<'b>],
    ) -> Option<Val<'b>> {
        let ids = source.operands_of(instruction);
        let types = || ids.iter().map(|&id| source.get(id).ty);
        if !is_f64(instruction.ty) && !types().any(is_f64) {
            return None;
        }
        if only_moves(instruction, types().next()) {
            return None;
        }
        let split = types().zip(operands).map(|(ty, &it)| lanes_of(it, ty));
        let operands: Vec<Vals> = split.collect();
        let lanes = result_lanes(b, source, instruction, &operands);
        Some(match lanes[..] {
            [only] => only,
            _ => b.construct(lowered_type(b.module, instruction.ty), &lanes),
        })
    }
}

/// Whether the instruction is right for any type, as it is.
fn only_moves(instruction: &Instruction, first_operand: Option<Ty>) -> bool {
    use Op::*;
    match instruction.op {
        Undef | Load | Store | CompositeConstruct | CompositeInsert => true,
        Branch | BranchConditional | FunctionCall | ReturnValue | Foreign | ForeignResult => true,
        // A vector's lane may be at hand without an instruction.
        CompositeExtract => !first_operand.is_some_and(is_f64),
        _ => false,
    }
}

/// The lanes of what stands for a value of type `ty`.
fn lanes_of(value: Val<'_>, ty: Ty) -> Vals<'_> {
    let lanes = 0..ty.lanes();
    match ty {
        Ty::Number(Scalar::F64, 1) => [value].into(),
        Ty::Number(Scalar::F64, _) if value.op() == Op::CompositeConstruct => value.operands(),
        Ty::Number(Scalar::F64, _) => lanes.map(|lane| value.member(lane, WORDS)).collect(),
        _ => lanes.map(|lane| value.lane(lane)).collect(),
    }
}

/// The lanes of an instruction's result, from those of each operand.
fn result_lanes<'b>(
    b: &'b Builder<'b>,
    source: &Function,
    instruction: &Instruction,
    x: &[Vals<'b>],
) -> Vals<'b> {
    let (ty, words) = (instruction.ty, source.words_of(instruction));
    let lanes = 0..ty.lanes();
    match (instruction.op, instruction.detail) {
        (Op::Constant, _) => words
            .iter()
            .map(|&bits| b.constant(WORDS, &[bits, bits >> 32]))
            .collect(),
        (Op::CompositeExtract, Detail::Position(lane)) => [x[0][lane as usize]].into(),
        (Op::VectorShuffle, _) => {
            let both = x.concat();
            words.iter().map(|&lane| both[lane as usize]).collect()
        }
        (Op::VectorExtractDynamic, _) => x[1][0].pick_from(&x[0]).into_iter().collect(),
        (Op::VectorInsertDynamic, _) => lanes
            .map(|lane| x[2][0].equals(lane).select(x[1][0], x[0][lane]))
            .collect(),
        // The condition has one lane, or as many as the result.
        (Op::Select, _) => lanes
            .map(|lane| x[0][lane % x[0].len()].select(x[1][lane], x[2][lane]))
            .collect(),
        (Op::Bitcast, _) if is_f64(ty) => from_bits(b, &x[0], ty.lanes()),
        (Op::Bitcast, _) => to_bits(&x[0], ty),
        (Op::Dot, _) => [dot(&x[0], &x[1])].into(),
        (op, _) => lanes
            .map(|lane| {
                let operands: Vals = x.iter().map(|operand| operand[lane]).collect();
                compute(op, &operands, ty.scalar())
            })
            .collect(),
    }
}

/// `count` f64 lanes that have the bits of these lanes of another type.
fn from_bits<'b>(b: &'b Builder<'b>, lanes: &[Val<'b>], count: usize) -> Vals<'b> {
    let mut result = Vals::new();
    for group in lanes.chunks(lanes.len() / count) {
        let picks: Vec<_> = group.iter().map(|&lane| (lane, 0)).collect();
        result.push(b.assemble(&picks).reinterpret(WORDS));
    }
    result
}

/// The lanes of type `to` that have the bits of these f64 lanes.
fn to_bits<'b>(lanes: &[Val<'b>], to: Ty) -> Vals<'b> {
    let group = to.with_lanes(to.lanes() / lanes.len());
    lanes
        .iter()
        .flat_map(|lane| lanes_of(lane.reinterpret(group), group))
        .collect()
}

/// `Dot` is made only where its steps may be fused and reordered.
fn dot<'b>(left: &[Val<'b>], right: &[Val<'b>]) -> Val<'b> {
    let mut sum = compute(Op::FMul, &[left[0], right[0]], Scalar::F64);
    for lane in 1..left.len() {
        sum = compute(Op::Fma, &[left[lane], right[lane], sum], Scalar::F64);
    }
    sum
}
