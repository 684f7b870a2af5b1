//! Arithmetic on floats and integers, as LLVM intrinsics or as simpler SPIR-V ops.
//!
//! ```text
//! spirv.GL.Cosh %x     ->    llvm.intr.cosh(%x)
//! spirv.GL.Fract %x    ->    spirv.FSub %x, llvm.intr.floor(%x)
//! ```

use super::rewriter::{Rewriter, lanes_of, shaped_like, width_of};
use spirvify_mlir::{Type, Value};
use spirvify_types::Element;

/// The ops of GLSL's and OpenCL's sets that are an LLVM intrinsic, and its name.
const INTRINSICS: [(&[&str], &str); 29] = [
    (&["GL.Acos", "CL.acos"], "acos"),
    (&["GL.Asin", "CL.asin"], "asin"),
    (&["GL.Atan", "CL.atan"], "atan"),
    (&["CL.atan2"], "atan2"),
    (&["CL.ceil"], "ceil"),
    (&["CL.cos"], "cos"),
    (&["GL.Cosh", "CL.cosh"], "cosh"),
    (&["CL.exp"], "exp"),
    (&["GL.Exp2"], "exp2"),
    (&["CL.fabs"], "fabs"),
    (&["CL.floor"], "floor"),
    (&["GL.Fma", "CL.fma"], "fma"),
    (&["GL.Ldexp"], "ldexp"),
    (&["CL.log"], "log"),
    (&["GL.Log2"], "log2"),
    (&["CL.fmax"], "maxnum"),
    (&["CL.fmin"], "minnum"),
    (&["GL.Pow", "CL.pow"], "pow"),
    (&["GL.Round", "CL.round"], "round"),
    (&["GL.RoundEven", "CL.rint"], "roundeven"),
    (&["CL.sin"], "sin"),
    (&["GL.Sinh", "CL.sinh"], "sinh"),
    (&["CL.s_max"], "smax"),
    (&["CL.s_min"], "smin"),
    (&["CL.sqrt"], "sqrt"),
    (&["CL.tan"], "tan"),
    (&["CL.tanh"], "tanh"),
    (&["GL.UMax", "CL.u_max"], "umax"),
    (&["GL.UMin", "CL.u_min"], "umin"),
];

fn is_integer_comparison(name: &str) -> bool {
    name.starts_with(['I', 'S', 'U']) && (name.ends_with("Equal") || name.ends_with("Than"))
}

impl<'c> Rewriter<'_, 'c> {
    /// The new result; `None` leaves the op to upstream.
    pub(super) fn arithmetic(&self, name: &str) -> Option<Value<'c>> {
        let (x, ty): (Vec<_>, _) = (self.op.operands().collect(), self.result_type());
        if let Some((_, intrinsic)) = INTRINSICS.iter().find(|(names, _)| names.contains(&name)) {
            return Some(self.llvm(&format!("intr.{intrinsic}"), &x, ty, &[]));
        }
        self.float(name, &x, ty)
            .or_else(|| self.integral(name, &x, ty))
    }

    fn float(&self, name: &str, x: &[Value<'c>], ty: Type<'c>) -> Option<Value<'c>> {
        let against_infinity = |test| {
            let magnitude = self.intrinsic("fabs", &[x[0]]);
            self.compare(test, magnitude, self.literal(x[0].ty(), f64::INFINITY))
        };
        Some(match name {
            "GL.Acosh" | "CL.acosh" | "GL.Asinh" | "CL.asinh" | "GL.Atanh" | "CL.atanh"
            | "CL.erf" => {
                self.lane_by_lane(x[0], |lane| self.call_libm(&name[3..].to_lowercase(), lane))
            }
            "CL.rsqrt" => self.binary("FDiv", self.literal(ty, 1.0), self.intrinsic("sqrt", x)),
            "GL.Fract" => self.binary("FSub", x[0], self.intrinsic("floor", x)),
            "GL.FClamp" => self.clamp(x, "maxnum", "minnum"),
            "GL.FMix" | "CL.mix" => self.binary(
                "FAdd",
                x[0],
                self.binary("FMul", self.binary("FSub", x[1], x[0]), x[2]),
            ),
            "GL.FSign" => self.sign(x[0], "FOrdLessThan"),
            "FMod" => self.modulo(x, ["FRem", "FAdd", "FOrdLessThan", "FOrdNotEqual"]),
            "IsNan" => self.compare("FUnordNotEqual", x[0], x[0]),
            "IsInf" => against_infinity("FOrdEqual"),
            "IsFinite" => against_infinity("FOrdLessThan"),
            "Ordered" => self.binary(
                "LogicalAnd",
                self.compare("FOrdEqual", x[0], x[0]),
                self.compare("FOrdEqual", x[1], x[1]),
            ),
            "Unordered" => self.spirv("LogicalNot", &[self.float("Ordered", x, ty)?], ty),
            "Dot" => self.sum("FAdd", self.binary("FMul", x[0], x[1])),
            "VectorTimesScalar" => self.binary("FMul", x[0], self.lane_by_lane(x[0], |_| x[1])),
            _ => return None,
        })
    }

    fn integral(&self, name: &str, x: &[Value<'c>], ty: Type<'c>) -> Option<Value<'c>> {
        let carry = |set| {
            self.select(
                set,
                self.literal(x[0].ty(), 1.0),
                self.literal(x[0].ty(), 0.0),
            )
        };
        Some(match name {
            "SNegate" => self.binary("ISub", self.literal(ty, 0.0), x[0]),
            "SMod" => self.modulo(x, ["SRem", "IAdd", "SLessThan", "INotEqual"]),
            "GL.SAbs" | "CL.s_abs" => self.llvm(
                "intr.abs",
                x,
                ty,
                &[("is_int_min_poison", self.integer(1, 0))],
            ),
            "GL.SSign" => self.sign(x[0], "SLessThan"),
            "GL.SClamp" => self.clamp(x, "smax", "smin"),
            "GL.UClamp" => self.clamp(x, "umax", "umin"),
            "GL.FindUMsb" => {
                let zeros = self.llvm(
                    "intr.ctlz",
                    x,
                    ty,
                    &[("is_zero_poison", self.integer(1, 0))],
                );
                self.binary("ISub", self.literal(ty, f64::from(width_of(ty) - 1)), zeros)
            }
            "IAddCarry" => {
                let sum = self.binary("IAdd", x[0], x[1]);
                self.construct(&[sum, carry(self.compare("ULessThan", sum, x[0]))], ty)
            }
            "ISubBorrow" => self.construct(
                &[
                    self.binary("ISub", x[0], x[1]),
                    carry(self.compare("ULessThan", x[0], x[1])),
                ],
                ty,
            ),
            "SMulExtended" => self.full_product(x, "sext"),
            "UMulExtended" => self.full_product(x, "zext"),
            "SDot" | "SDotAccSat" => self.integer_dot(x, ["sext", "sext"], "sadd.sat"),
            "UDot" | "UDotAccSat" => self.integer_dot(x, ["zext", "zext"], "uadd.sat"),
            "SUDot" | "SUDotAccSat" => self.integer_dot(x, ["sext", "zext"], "sadd.sat"),
            _ if is_integer_comparison(name)
                && x.iter().any(|x| self.converted(x.ty()) != x.ty()) =>
            {
                self.compare(name, x[0], x[1])
            }
            _ => return None,
        })
    }

    fn binary(&self, name: &str, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        self.spirv(name, &[left, right], left.ty())
    }

    /// Upstream's comparisons take only signless operands.
    fn compare(&self, name: &str, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        let [left, right] = [left, right].map(|side| self.cast(side, self.converted(side.ty())));
        self.spirv(
            name,
            &[left, right],
            shaped_like(left.ty(), Type::integer(self.op.context(), 1)),
        )
    }

    fn select(&self, condition: Value<'c>, if_true: Value<'c>, if_false: Value<'c>) -> Value<'c> {
        self.spirv("Select", &[condition, if_true, if_false], if_true.ty())
    }

    fn intrinsic(&self, name: &str, operands: &[Value<'c>]) -> Value<'c> {
        self.llvm(&format!("intr.{name}"), operands, operands[0].ty(), &[])
    }

    fn sum(&self, add: &str, vector: Value<'c>) -> Value<'c> {
        self.lanes(vector)
            .into_iter()
            .reduce(|sum, lane| self.binary(add, sum, lane))
            .expect("a lane")
    }

    fn clamp(&self, x: &[Value<'c>], max: &str, min: &str) -> Value<'c> {
        self.intrinsic(min, &[self.intrinsic(max, &x[..2]), x[2]])
    }

    /// -1, 1, or `x` itself if it is neither below nor above zero.
    fn sign(&self, x: Value<'c>, less: &str) -> Value<'c> {
        let [minus_one, zero, one] = [-1.0, 0.0, 1.0].map(|number| self.literal(x.ty(), number));
        self.select(
            self.compare(less, x, zero),
            minus_one,
            self.select(self.compare(less, zero, x), one, x),
        )
    }

    /// The remainder with the sign of the divisor.
    fn modulo(&self, x: &[Value<'c>], [remainder, add, less, differs]: [&str; 4]) -> Value<'c> {
        // The op's remainder has the sign of the dividend. Where the two differ, add the divisor.
        let (remainder, zero) = (
            self.binary(remainder, x[0], x[1]),
            self.literal(x[0].ty(), 0.0),
        );
        let is_opposite = self.binary(
            "LogicalNotEqual",
            self.compare(less, remainder, zero),
            self.compare(less, x[1], zero),
        );
        let is_off = self.binary(
            "LogicalAnd",
            is_opposite,
            self.compare(differs, remainder, zero),
        );
        self.select(is_off, self.binary(add, remainder, x[1]), remainder)
    }

    /// The low and the high half of a product in twice the width.
    fn full_product(&self, x: &[Value<'c>], extend: &str) -> Value<'c> {
        let (half, width) = (x[0].ty(), width_of(x[0].ty()));
        let whole = shaped_like(half, Type::integer(self.op.context(), 2 * width));
        let [left, right, shift] = [x[0], x[1], self.literal(half, width.into())]
            .map(|x| self.llvm(extend, &[x], whole, &[]));
        let product = self.llvm("mul", &[left, right], whole, &[]);
        let halves = [product, self.llvm("lshr", &[product, shift], whole, &[])];
        self.construct(
            &halves.map(|part| self.llvm("trunc", &[part], half, &[])),
            self.result_type(),
        )
    }

    /// A scalar operand holds four bytes. A third operand is added with saturation.
    fn integer_dot(&self, x: &[Value<'c>], extensions: [&str; 2], add: &str) -> Value<'c> {
        let left = self.widened_lanes(x[0], extensions[0]);
        let right = self.widened_lanes(x[1], extensions[1]);
        let dot = self.sum("IAdd", self.binary("IMul", left, right));
        x.get(2)
            .map_or(dot, |&start| self.intrinsic(add, &[dot, start]))
    }

    /// An operand of a dot product, as a vector of the result's type.
    fn widened_lanes(&self, mut operand: Value<'c>, extend: &str) -> Value<'c> {
        let ty = self.result_type();
        if lanes_of(operand.ty()).is_none() {
            operand = self.llvm(
                "bitcast",
                &[operand],
                Type::vector(&[4], self.number_type(Element::Int(8))),
                &[],
            );
        }
        let resize = if width_of(operand.ty()) < width_of(ty) {
            extend
        } else {
            "bitcast"
        };
        self.llvm(resize, &[operand], shaped_like(operand.ty(), ty), &[])
    }
}
