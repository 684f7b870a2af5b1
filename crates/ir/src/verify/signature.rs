//! The types that each op takes and gives, and whether the target has them.

use crate::function::{Detail, Function, Instruction};
use crate::module::Module;
use crate::opcode::{Class, Op};
use crate::print::{list, type_text};
use crate::types::{Composite, Ty};
use spirvify_target::{MathSet, Scalar, StorageClass, Version};

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}
pub(super) use require;

/// Whether the target has every number in `ty`.
pub(super) fn check_type(module: &Module, ty: Ty) -> Result<(), String> {
    if let Ty::Number(scalar, lanes) = ty {
        require!(
            module.target.has_scalar(scalar),
            "the target lacks {scalar}"
        );
        require!(
            module.target.vector_lengths().contains(&lanes.into()),
            "the target lacks vectors of {lanes} lanes"
        );
    }
    match module.composite(ty) {
        Some(
            Composite::Pointer(inner, _)
            | Composite::Block(inner)
            | Composite::Array { element: inner, .. },
        ) => check_type(module, inner),
        Some(Composite::Struct(members)) => members
            .into_iter()
            .try_for_each(|member| check_type(module, member)),
        _ => Ok(()),
    }
}

pub(super) fn check_signature(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
) -> Result<(), String> {
    if matches!(instruction.op, Op::Foreign | Op::ForeignResult) {
        return Ok(());
    }
    check_type(module, instruction.ty)?;
    check_math_set(module, instruction)?;

    let operands: Vec<Ty> = function
        .operands_of(instruction)
        .iter()
        .map(|&id| function.get(id).ty)
        .collect();
    let has_opaque_type =
        is_opaque(module, instruction.ty) || operands.iter().any(|&ty| is_opaque(module, ty));
    let fits = has_opaque_type
        || match instruction.op.class() {
            Class::Composite => fits_composite(module, function, instruction, &operands),
            Class::Memory | Class::Atomic => fits_memory(module, instruction, &operands),
            Class::Other => fits_other(module, function, instruction, &operands),
            _ => fits_lanewise(instruction, &operands),
        };
    let types = || list(operands.iter().map(|&ty| type_text(module, ty)));
    require!(
        fits && !operands.contains(&Ty::Void),
        "the op does not give this result for operands ({})",
        types()
    );
    Ok(())
}

/// Some extended instructions are in one set only, and GLSL's take only some widths.
fn check_math_set(module: &Module, instruction: &Instruction) -> Result<(), String> {
    use Op::*;
    let math = module.target.flavor().math;
    let is_glsl = math == MathSet::Glsl;
    let is_double = matches!(instruction.ty, Ty::Number(Scalar::F64, _));
    let is_available = match instruction.op {
        Atan2 | Erf => !is_glsl,
        Exp2 | Log2 => is_glsl && !is_double,
        FindUMsb => is_glsl && matches!(instruction.ty, Ty::Number(Scalar::I32, _)),
        Exp | Log | Pow | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh
        | Acosh | Atanh => !is_glsl || !is_double,
        _ => true,
    };
    require!(
        is_available,
        "the instruction set {math:?} lacks it for this type"
    );
    Ok(())
}

/// The verifier has no rules for these types, and lets any op take them.
fn is_opaque(module: &Module, ty: Ty) -> bool {
    use Composite::*;
    match module.composite(ty) {
        Some(Pointer(pointee, _)) => is_opaque(module, pointee),
        Some(Foreign(_) | Matrix { .. } | Image { .. } | SampledImage(_) | Channels(..)) => true,
        _ => false,
    }
}

fn is_bool(ty: Ty) -> bool {
    matches!(ty, Ty::Number(Scalar::Bool, _))
}

fn is_float(ty: Ty) -> bool {
    matches!(ty, Ty::Number(scalar, _) if scalar.is_float())
}

fn is_integer(ty: Ty) -> bool {
    matches!(ty, Ty::Number(..)) && !is_bool(ty) && !is_float(ty)
}

fn is_index(ty: Ty) -> bool {
    is_integer(ty) && ty.lanes() == 1
}

fn fits_lanewise(instruction: &Instruction, operands: &[Ty]) -> bool {
    let result = instruction.ty;
    let Some(&first) = operands.first() else {
        return false;
    };
    let all_are = |count: usize, ty: Ty| {
        operands.len() == count && operands.iter().all(|&operand| operand == ty)
    };
    let is_test = result == first.of(Scalar::Bool);
    match instruction.op.class() {
        Class::Integer(count) => is_integer(result) && all_are(count, result),
        Class::Logical(count) => is_bool(result) && all_are(count, result),
        Class::Float(count) => is_float(result) && all_are(count, result),
        Class::IntegerTest => is_integer(first) && all_are(2, first) && is_test,
        Class::FloatTest(count) => is_float(first) && all_are(count, first) && is_test,
        // The amount may have another width.
        Class::Shift => {
            let has_amount = matches!(*operands, [_, amount] if is_integer(amount) && amount.lanes() == result.lanes());
            is_integer(result) && first == result && has_amount
        }
        Class::Conversion => {
            let kinds_fit = match instruction.op {
                Op::FConvert => is_float(first) && is_float(result),
                Op::ConvertSToF | Op::ConvertUToF => is_integer(first) && is_float(result),
                Op::ConvertFToS | Op::ConvertFToU => is_float(first) && is_integer(result),
                _ => is_integer(first) && is_integer(result),
            };
            kinds_fit && operands.len() == 1 && first != result && first.lanes() == result.lanes()
        }
        // The value comes first, and then a lane, a distance or the size of a cluster.
        _ => {
            let counts = match instruction.op.class() {
                Class::GroupReduction => 1..=2,
                _ if instruction.op == Op::GroupNonUniformRotateKHR => 2..=3,
                _ => 2..=2,
            };
            first == result
                && counts.contains(&operands.len())
                && operands[1..].iter().all(|&ty| is_index(ty))
        }
    }
}

fn fits_composite(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
    operands: &[Ty],
) -> bool {
    let (result, words) = (instruction.ty, function.words_of(instruction));
    let member = |ty| match instruction.detail {
        Detail::Position(position) => module.member_type(ty, position as usize),
        _ => None,
    };
    let is_lane_of = |vector: Ty, lane: Ty| vector.lanes() > 1 && vector.with_lanes(1) == lane;
    match (instruction.op, operands) {
        (Op::CompositeExtract, &[whole]) => member(whole) == Some(result),
        (Op::CompositeInsert, &[part, whole]) => whole == result && member(whole) == Some(part),
        (Op::VectorExtractDynamic, &[vector, position]) => {
            is_lane_of(vector, result) && is_index(position)
        }
        (Op::VectorInsertDynamic, &[vector, lane, position]) => {
            vector == result && is_lane_of(vector, lane) && is_index(position)
        }
        (Op::VectorShuffle, &[left, right]) => {
            [left, right, result]
                .iter()
                .all(|ty| ty.lanes() > 1 && ty.scalar() == left.scalar())
                && words.len() == result.lanes()
                && words
                    .iter()
                    .all(|&component| component < (left.lanes() + right.lanes()) as u64)
        }
        (Op::CompositeConstruct, [_, ..]) => {
            let is_complete = module.member_type(result, operands.len()).is_none();
            is_complete
                && (0..)
                    .zip(operands)
                    .all(|(position, &ty)| module.member_type(result, position) == Some(ty))
        }
        _ => false,
    }
}

fn pointer_parts(module: &Module, ty: Ty) -> Option<(Ty, StorageClass)> {
    if let Composite::Pointer(pointee, class) = module.composite(ty)? {
        Some((pointee, class))
    } else {
        None
    }
}

fn fits_memory(module: &Module, instruction: &Instruction, operands: &[Ty]) -> bool {
    let result = instruction.ty;
    let Some((&pointer, rest)) = operands.split_first() else {
        return false;
    };
    let Some((pointee, _)) = pointer_parts(module, pointer) else {
        return false;
    };
    match (instruction.op, rest) {
        (Op::Load, []) => result == pointee,
        (Op::Store, &[value]) => value == pointee && result == Ty::Void,
        (Op::AtomicCompareExchange, &[new, expected]) => {
            is_index(pointee) && [new, expected, result] == [pointee; 3]
        }
        (Op::Load | Op::Store | Op::AtomicCompareExchange, _) => false,
        (op, &[value]) => {
            let kind_fits = match op {
                Op::AtomicFAdd => is_float(pointee),
                Op::AtomicExchange => is_float(pointee) || is_integer(pointee),
                _ => is_integer(pointee),
            };
            kind_fits && pointee.lanes() == 1 && [value, result] == [pointee; 2]
        }
        _ => false,
    }
}

/// The pointee and the storage class that an access chain leads to.
fn chain_result(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
) -> Option<(Ty, StorageClass)> {
    let (&base, indices) = function.operands_of(instruction).split_first()?;
    let (mut ty, class) = pointer_parts(module, function.get(base).ty)?;
    if indices.is_empty()
        || !indices
            .iter()
            .all(|&index| is_index(function.get(index).ty))
    {
        return None;
    }
    // The first index of a `PtrAccessChain` steps over whole pointees, and so keeps the type.
    for &index in &indices[usize::from(instruction.op == Op::PtrAccessChain)..] {
        let index = function.get(index);
        // Only a struct's member is chosen by a constant. An array's bounds are the program's concern.
        let position = match module.composite(ty) {
            Some(Composite::Struct(_) | Composite::Block(_)) if index.op != Op::Constant => {
                return None;
            }
            Some(Composite::Struct(_) | Composite::Block(_)) => {
                *function.words_of(index).first()?
            }
            _ => 0,
        };
        ty = module.member_type(ty, position as usize)?;
    }
    Some((ty, class))
}

fn fits_other(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
    operands: &[Ty],
) -> bool {
    use Op::*;
    let result = instruction.ty;
    let is_pointer = |ty| pointer_parts(module, ty).is_some();
    let bits = |ty: Ty| {
        (is_integer(ty) || is_float(ty)).then(|| ty.lanes() * ty.scalar().width() as usize)
    };
    match (instruction.op, operands, instruction.detail) {
        (Constant, [], Detail::Words(_, count)) => match result {
            Ty::Number(_, lanes) => count == u32::from(lanes),
            _ => result != Ty::Void,
        },
        (Undef, [], _) => result != Ty::Void,
        (Select, &[condition, if_true, if_false], _) => {
            let chooses_whole = condition == Ty::BOOL && module.target.version() >= Version::V1_4;
            (chooses_whole || condition == result.of(Scalar::Bool))
                && [if_true, if_false] == [result; 2]
        }
        (Bitcast, &[from], _) => {
            let has_same_size = bits(from).is_some() && bits(from) == bits(result);
            from != result && (has_same_size || is_pointer(from) || is_pointer(result))
        }
        (UMulExtended | SMulExtended, &[left, right], _) => {
            is_integer(left)
                && left == right
                && module.composite(result) == Some(Composite::Struct(vec![left; 2]))
        }
        (Dot, &[left, right], _) => {
            is_float(left) && left.lanes() > 1 && left == right && result == left.with_lanes(1)
        }
        (SDot | UDot | SUDot, &[left, right], _) => {
            is_integer(left) && left == right && is_index(result)
        }

        (Variable, [], _) => matches!(
            pointer_parts(module, result),
            Some((_, StorageClass::Function))
        ),
        (AddressOf, [], Detail::Symbol(symbol)) => {
            module.has_global(symbol) && module.global(symbol).pointer == result
        }
        (AccessChain | PtrAccessChain, ..) => {
            is_pointer(result)
                && chain_result(module, function, instruction) == pointer_parts(module, result)
        }
        (ConvertUToPtr, &[address], _) => is_index(address) && is_pointer(result),

        // Of a function of the input, the IR knows only the name.
        (FunctionCall, _, Detail::Symbol(symbol)) => module
            .routines()
            .iter()
            .find(|routine| routine.symbol == symbol)
            .is_none_or(|routine| {
                routine.result == result
                    && routine
                        .function
                        .parameter_types()
                        .eq(operands.iter().copied())
            }),
        (Printf, &[format, ..], _) => is_pointer(format) && result == Ty::I32,
        (MatrixLength, [], _) => result == Ty::I32,
        (ControlBarrier | MemoryBarrier | Selection | Loop | Merge | Return, [], _)
        | (ReturnValue, [_], _)
        | (Branch, ..)
        | (BranchConditional, &[Ty::BOOL, ..], _) => result == Ty::Void,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{build_unverified, module};
    use crate::verify;

    const F32: Ty = Ty::Number(Scalar::F32, 1);
    const PAIR: Ty = Ty::Number(Scalar::I32, 2);

    /// The verdict on a function that applies one op to its parameters.
    fn check(
        module: &Module,
        op: Op,
        operands: &[Ty],
        result: Ty,
        detail: Detail,
    ) -> Result<(), String> {
        let function = build_unverified(module, operands, |b, x| {
            b.effect(op, result, x, detail);
            b.boolean(true)
        });
        verify(module, &function)
    }

    #[test]
    fn each_op_takes_its_own_types() {
        let module = module("base");
        let (int, bool) = (Ty::I32, Ty::BOOL);
        let array = module.ty(Composite::Array {
            element: int,
            length: Some(4),
            stride: None,
        });
        let [to_int, to_float, to_array] =
            [int, F32, array].map(|ty| module.pointer(ty, StorageClass::Function));
        // An op, a right signature, and a wrong one. The result comes last.
        let rows: &[(Op, &[Ty], &[Ty])] = &[
            (Op::IAdd, &[int, int, int], &[int, int]),
            (Op::IAdd, &[PAIR, PAIR, PAIR], &[PAIR, int, PAIR]),
            (Op::BitwiseAnd, &[int, int, int], &[bool, bool, bool]),
            (Op::LogicalNot, &[bool, bool], &[int, int]),
            (Op::Fma, &[F32, F32, F32, F32], &[int, int, int, int]),
            (Op::ShiftLeftLogical, &[int, int, int], &[PAIR, int, PAIR]),
            (Op::IEqual, &[int, int, bool], &[PAIR, PAIR, bool]),
            (Op::IsNan, &[F32, bool], &[F32, F32]),
            (Op::ConvertSToF, &[int, F32], &[F32, int]),
            (Op::Bitcast, &[F32, int], &[PAIR, F32]),
            (
                Op::Select,
                &[bool, int, int, int],
                &[bool, PAIR, PAIR, PAIR],
            ),
            (Op::CompositeConstruct, &[int, int, PAIR], &[int, PAIR]),
            (
                Op::VectorExtractDynamic,
                &[PAIR, int, int],
                &[PAIR, F32, int],
            ),
            (Op::Load, &[to_int, int], &[to_int, F32]),
            (
                Op::Store,
                &[to_int, int, Ty::Void],
                &[to_float, int, Ty::Void],
            ),
            (
                Op::AccessChain,
                &[to_array, int, to_int],
                &[to_array, int, to_float],
            ),
            (Op::Variable, &[to_int], &[int]),
        ];
        for &(op, right, wrong) in rows {
            let [right, wrong] = [right, wrong].map(|types| {
                let (&result, operands) = types.split_last().unwrap();
                check(&module, op, operands, result, Detail::None)
            });
            assert_eq!(right, Ok(()));
            assert!(
                wrong.is_err_and(|fault| fault.contains("does not give this result")),
                "{op:?}"
            );
        }
    }

    #[test]
    fn a_position_must_be_inside_its_vector() {
        let extract = |lane| {
            check(
                &module("base"),
                Op::CompositeExtract,
                &[PAIR],
                Ty::I32,
                Detail::Position(lane),
            )
        };
        assert!(extract(1).is_ok() && extract(2).is_err());
    }

    #[test]
    fn the_target_must_have_the_types_and_the_instruction() {
        let unary = |target, op, ty| check(&module(target), op, &[ty], ty, Detail::None);
        let (long, wide, double) = (
            Ty::number(Scalar::I64, 1),
            Ty::I32.with_lanes(8),
            Ty::number(Scalar::F64, 1),
        );
        assert!(
            unary("base", Op::Not, long)
                .unwrap_err()
                .ends_with("the target lacks i64")
        );
        assert!(
            unary("full", Op::Not, wide)
                .unwrap_err()
                .ends_with("the target lacks vectors of 8 lanes")
        );
        assert!(
            unary("full", Op::Sin, double)
                .unwrap_err()
                .ends_with("Glsl lacks it for this type")
        );
        for (op, ty) in [(Op::Not, long), (Op::Not, wide), (Op::Sin, double)] {
            assert_eq!(unary("opencl", op, ty), Ok(()));
        }
    }

    #[test]
    fn each_op_takes_its_own_kind_of_detail() {
        let module = module("base");
        let pointer = module.pointer(Ty::I32, StorageClass::Workgroup);
        assert_eq!(
            check(&module, Op::FAdd, &[F32; 2], F32, Detail::Exact),
            Ok(())
        );
        for verdict in [
            check(&module, Op::IAdd, &[Ty::I32; 2], Ty::I32, Detail::Exact),
            check(
                &module,
                Op::CompositeExtract,
                &[PAIR],
                Ty::I32,
                Detail::None,
            ),
            check(
                &module,
                Op::AtomicIAdd,
                &[pointer, Ty::I32],
                Ty::I32,
                Detail::None,
            ),
        ] {
            assert!(verdict.unwrap_err().contains("cannot have the detail"));
        }
    }
}
