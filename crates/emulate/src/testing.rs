//! Running an operation on numbers through the interpreter.

use crate::numbers::{Num, soft_f64};
use spirvify_ir::{Builder, Composite, Detail, Function, Interpreter, Module, Op, Ty, Vals};
use spirvify_types::{Element, FloatFormat};

pub fn module(target: &str) -> Module<'static> {
    Module::new(target.parse().unwrap())
}

/// A verified function of scalars. Its numbers go in and out as the bits of their holders, low part first.
pub struct Kernel {
    pub interpreter: Interpreter,
    /// The width of each parameter's parts, and how many there are.
    parameters: Vec<(u32, usize)>,
    /// The same of the result.
    result_part_width: u32,
    result_mask: u128,
}

impl Kernel {
    pub fn new(
        module: &Module,
        parameters: &[Element],
        body: impl for<'b> FnOnce(&'b Builder<'b>, &[Num<'b>]) -> Num<'b>,
    ) -> Self {
        let b = Builder::new(module);
        let (mut numbers, mut shapes) = (Vec::new(), Vec::new());
        for &element in parameters {
            let (scalar, count) = element.parts(&module.target);
            let parts: Vals = (0..count)
                .map(|_| b.add_argument(Function::ENTRY, Ty::number(scalar, 1)))
                .collect();
            numbers.push(Num::from_parts(element, &parts));
            shapes.push(held_as(module, element));
        }

        let result = body(&b, &numbers);
        let parts = result.val.parts();
        let (scalar, count) = result.element.parts(&module.target);
        let packed = b.construct(
            module.ty(Composite::Struct(vec![Ty::number(scalar, 1); count])),
            &parts,
        );
        b.effect(Op::ReturnValue, Ty::Void, &[packed], Detail::None);
        let mut function = b.finish();
        soft_f64::lower(module, [&mut function]);
        Self {
            interpreter: Interpreter::new(module, &function).unwrap(),
            parameters: shapes,
            result_part_width: held_as(module, result.element).0,
            // The bits above an integer's width are unspecified.
            result_mask: if result.element.is_integer() {
                mask(result.width())
            } else {
                u128::MAX
            },
        }
    }

    /// The same on the worst driver that Vulkan allows.
    pub fn careless(mut self) -> Self {
        self.interpreter.make_careless();
        self
    }

    #[track_caller]
    pub fn run(&mut self, arguments: &[u128]) -> u128 {
        let mut words = Vec::new();
        for (&bits, &(width, count)) in arguments.iter().zip(&self.parameters) {
            words.extend((0..count as u32).map(|part| (bits >> (part * width)) as u64));
        }
        let parts = self
            .interpreter
            .run(&words)
            .unwrap_or_else(|error| panic!("{error}, for {arguments:#x?}"));
        parts.iter().rev().fold(0, |high, &part| {
            high << self.result_part_width | u128::from(part)
        }) & self.result_mask
    }
}

/// The width of the scalars that the interpreter sees for a number, and how many there are.
fn held_as(module: &Module, element: Element) -> (u32, usize) {
    let (scalar, count) = element.parts(&module.target);
    if element.is_soft_f64(&module.target) {
        (32, 2 * count)
    } else {
        (scalar.width(), count)
    }
}

pub fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

pub fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

/// An integer of any magnitude, often next to a power of two, where carries run far.
pub fn random_integer(random: &mut fastrand::Rng, width: u32) -> u128 {
    let bits = match random.u8(..3) {
        0 => (1_u128 << random.u32(..width)).wrapping_add_signed(random.i128(-1..=1)),
        1 => random.u128(..) >> random.u32(128 - width..128),
        _ => random.u128(..),
    };
    (if random.bool() {
        bits
    } else {
        bits.wrapping_neg()
    }) & mask(width)
}

/// The bits of an f16, an f32 or an f64: often a special value, a subnormal or one of the largest.
pub fn random_float(random: &mut fastrand::Rng, format: FloatFormat) -> u64 {
    let (fraction_bits, infinity) = (format.layout().fraction, format.encode(f64::INFINITY));
    let fraction = random.u64(..1 << fraction_bits);
    let size = match random.u8(..8) {
        0 => [0, infinity, format.encode(f64::NAN)][random.usize(..3)],
        1 | 2 => fraction >> random.i32(0..fraction_bits),
        3 => infinity - 1 - fraction * random.u64(1..=2),
        _ => random.u64(..infinity),
    };
    size | (u64::from(random.bool()) << (format.width() - 1))
}

/// The same integer with random bits above its width, which nothing may depend on.
pub fn with_noise(random: &mut fastrand::Rng, bits: u128, width: u32) -> u128 {
    bits | (random.u128(..) & !mask(width))
}

/// Equality that tells the zeros apart, and no NaNs.
pub fn is_same_float(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}
