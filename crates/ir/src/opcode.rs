//! The instructions that the lowering makes, with their names in the SPIR-V dialect.

use spirvify_target::MathSet;

/// `Name` is `spirv.Name`; `Name = "a"` is `spirv.a`; `Name = "a" | "b"` has GLSL's name and OpenCL's.
macro_rules! opcodes {
    ($($op:ident $(= $shader:literal $(| $kernel:literal)?)?),* $(,)?) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[allow(clippy::upper_case_acronyms)]
        pub enum Op { $($op),* }

        impl Op {
            pub const COUNT: usize = [$(Self::$op),*].len();

            pub fn name(self, math: MathSet) -> &'static str {
                let spellings: &[&str] = match self {
                    $(Self::$op => &[stringify!($op) $(, $shader $(, $kernel)?)?]),*
                };
                match (spellings, math) {
                    ([_, glsl, _], MathSet::Glsl) => glsl,
                    _ => spellings[spellings.len() - 1],
                }
            }
        }
    };
}

opcodes! {
    // These four never become ops of their own name: a block's argument, a list of values that
    // stand for one, an op of the input that is made again, and one result of such an op.
    Argument, Bundle, Foreign, ForeignResult,

    Constant, Undef,
    CompositeConstruct, CompositeExtract, CompositeInsert, VectorShuffle, VectorExtractDynamic, VectorInsertDynamic,

    IAdd, ISub, IMul, SDiv, UDiv, SRem, UMod, SNegate,  UMulExtended, SMulExtended,
    BitwiseAnd, BitwiseOr, BitwiseXor, Not, BitCount, ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic,
    IEqual, INotEqual, SLessThan, SLessThanEqual, SGreaterThan, SGreaterThanEqual,
    ULessThan, ULessThanEqual, UGreaterThan, UGreaterThanEqual,
    LogicalAnd, LogicalOr, LogicalNot, LogicalEqual, LogicalNotEqual, Select,
    SAbs = "GL.SAbs" | "CL.s_abs", SMin = "GL.SMin" | "CL.s_min", SMax = "GL.SMax" | "CL.s_max",
    UMin = "GL.UMin" | "CL.u_min", UMax = "GL.UMax" | "CL.u_max",

    FAdd, FSub, FMul, FDiv, FRem, FNegate, IsNan, IsInf,
    FOrdEqual, FOrdNotEqual, FOrdLessThan, FOrdLessThanEqual, FOrdGreaterThan, FOrdGreaterThanEqual,
    FUnordEqual, FUnordNotEqual, FUnordLessThan, FUnordLessThanEqual, FUnordGreaterThan, FUnordGreaterThanEqual,
    FAbs = "GL.FAbs" | "CL.fabs", FMin = "GL.FMin" | "CL.fmin", FMax = "GL.FMax" | "CL.fmax",
    Fma = "GL.Fma" | "CL.fma", Sqrt = "GL.Sqrt" | "CL.sqrt", InverseSqrt = "GL.InverseSqrt" | "CL.rsqrt",
    Floor = "GL.Floor" | "CL.floor", Ceil = "GL.Ceil" | "CL.ceil", RoundEven = "GL.RoundEven" | "CL.rint",
    Exp = "GL.Exp" | "CL.exp", Log = "GL.Log" | "CL.log", Pow = "GL.Pow" | "CL.pow",
    Sin = "GL.Sin" | "CL.sin", Cos = "GL.Cos" | "CL.cos", Tan = "GL.Tan" | "CL.tan",
    Asin = "GL.Asin" | "CL.asin", Acos = "GL.Acos" | "CL.acos", Atan = "GL.Atan" | "CL.atan",
    Sinh = "GL.Sinh" | "CL.sinh", Cosh = "GL.Cosh" | "CL.cosh", Tanh = "GL.Tanh" | "CL.tanh",
    Asinh = "GL.Asinh" | "CL.asinh", Acosh = "GL.Acosh" | "CL.acosh", Atanh = "GL.Atanh" | "CL.atanh",
    // The dialect has each of these for one flavour only.
    Exp2 = "GL.Exp2", Log2 = "GL.Log2", FindUMsb = "GL.FindUMsb", Atan2 = "CL.atan2", Erf = "CL.erf",

    Bitcast, SConvert, UConvert, FConvert, ConvertSToF, ConvertUToF, ConvertFToS, ConvertFToU,

    Variable, AddressOf = "mlir.addressof", AccessChain, PtrAccessChain, Load, Store,
    AtomicAnd, AtomicOr, AtomicXor, AtomicIAdd, AtomicSMin, AtomicSMax, AtomicUMin, AtomicUMax,
    AtomicExchange, AtomicCompareExchange, AtomicFAdd = "EXT.AtomicFAdd",

    Dot, SDot, UDot, SUDot, ConvertUToPtr, Image, ImageFetch,

    ControlBarrier, MemoryBarrier, GroupNonUniformIAdd, GroupNonUniformFAdd, GroupNonUniformIMul, GroupNonUniformFMul,
    GroupNonUniformSMin, GroupNonUniformSMax, GroupNonUniformUMin, GroupNonUniformUMax,
    GroupNonUniformFMin, GroupNonUniformFMax,
    GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor,
    GroupNonUniformShuffle, GroupNonUniformShuffleXor, GroupNonUniformShuffleUp, GroupNonUniformShuffleDown,
    GroupNonUniformBroadcast, GroupNonUniformRotateKHR, Printf = "CL.printf",

    MatrixLoad = "KHR.CooperativeMatrixLoad", MatrixStore = "KHR.CooperativeMatrixStore",
    MatrixMulAdd = "KHR.CooperativeMatrixMulAdd", MatrixLength = "KHR.CooperativeMatrixLength",

    Selection = "mlir.selection", Loop = "mlir.loop", Merge = "mlir.merge",
    Branch, BranchConditional, Return, ReturnValue, FunctionCall,
}

/// Ops that follow the same rules for their types. A number is that of the operands.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Class {
    /// These three give the type of their operands.
    Integer(usize),
    Logical(usize),
    Float(usize),
    Shift,
    /// These two give a boolean for each lane.
    IntegerTest,
    FloatTest(usize),
    Conversion,
    /// Builds a vector, an array or a struct, or takes one apart.
    Composite,
    /// `Load` and `Store`.
    Memory,
    Atomic,
    GroupReduction,
    /// Gives another invocation's value.
    GroupShuffle,
    /// Has rules of its own.
    Other,
}

impl Op {
    pub(crate) fn class(self) -> Class {
        use Op::*;
        match self {
            SNegate | Not | BitCount | SAbs | FindUMsb => Class::Integer(1),
            IAdd | ISub | IMul | SDiv | UDiv | SRem | UMod => Class::Integer(2),
            BitwiseAnd | BitwiseOr | BitwiseXor | SMin | SMax | UMin | UMax => Class::Integer(2),
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => Class::Shift,
            IEqual | INotEqual | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => {
                Class::IntegerTest
            }
            ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual => Class::IntegerTest,
            LogicalNot => Class::Logical(1),
            LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual => Class::Logical(2),

            FNegate | FAbs | Sqrt | InverseSqrt | Floor | Ceil | RoundEven => Class::Float(1),
            Exp | Exp2 | Log | Log2 | Erf | Sin | Cos | Tan | Asin | Acos | Atan => Class::Float(1),
            Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => Class::Float(1),
            FAdd | FSub | FMul | FDiv | FRem | FMin | FMax | Pow | Atan2 => Class::Float(2),
            Fma => Class::Float(3),
            IsNan | IsInf => Class::FloatTest(1),
            FOrdEqual | FOrdNotEqual | FUnordEqual | FUnordNotEqual => Class::FloatTest(2),
            FOrdLessThan | FOrdLessThanEqual | FOrdGreaterThan | FOrdGreaterThanEqual => {
                Class::FloatTest(2)
            }
            FUnordLessThan | FUnordLessThanEqual | FUnordGreaterThan | FUnordGreaterThanEqual => {
                Class::FloatTest(2)
            }
            SConvert | UConvert | FConvert | ConvertSToF | ConvertUToF | ConvertFToS
            | ConvertFToU => Class::Conversion,

            CompositeConstruct | CompositeExtract | CompositeInsert => Class::Composite,
            VectorShuffle | VectorExtractDynamic | VectorInsertDynamic => Class::Composite,
            Load | Store => Class::Memory,
            AtomicAnd | AtomicOr | AtomicXor | AtomicIAdd | AtomicFAdd | AtomicExchange => {
                Class::Atomic
            }
            AtomicSMin | AtomicSMax | AtomicUMin | AtomicUMax | AtomicCompareExchange => {
                Class::Atomic
            }

            GroupNonUniformIAdd
            | GroupNonUniformIMul
            | GroupNonUniformFAdd
            | GroupNonUniformFMul
            | GroupNonUniformSMin
            | GroupNonUniformSMax
            | GroupNonUniformUMin
            | GroupNonUniformUMax
            | GroupNonUniformFMin
            | GroupNonUniformFMax
            | GroupNonUniformBitwiseAnd
            | GroupNonUniformBitwiseOr
            | GroupNonUniformBitwiseXor => Class::GroupReduction,
            GroupNonUniformShuffle
            | GroupNonUniformShuffleXor
            | GroupNonUniformShuffleUp
            | GroupNonUniformShuffleDown
            | GroupNonUniformBroadcast
            | GroupNonUniformRotateKHR => Class::GroupShuffle,
            _ => Class::Other,
        }
    }
}
