//! f64 for a target without `Float64`, computed with 32-bit integers and rounded as IEEE 754 says.
//!
//! The other layers build f64 instructions on every target. [`lower`] then replaces them in the finished
//! functions, so `math`, calls and control flow are written once:
//!
//! ```text
//! %s = FAdd %x, %y : f64      =>   %s = FunctionCall @__spirvify_f64_add_… %x, %y : vector<2xi32>
//! %n = FNegate %s : f64       =>   %n = CompositeConstruct %s[0], %s[1] ^ 0x80000000
//! ```
//!
//! Memory needs nothing here, since `Storage` keeps such an f64 in integer cells.

mod arithmetic;
mod compare;
mod convert;
mod double;
mod instructions;
mod lanes;
mod unpacked;
mod whole;

pub use lanes::{lower, lowered_type};

/// Compares software f64 with the host's, bit for bit apart from which NaN a result is.
///
/// `SPIRVIFY_F64_SAMPLES=1000000 cargo test -p spirvify-emulate soft_f64` tries a million operands for each op.
#[cfg(test)]
mod tests {
    use crate::numbers::{Extension, Num, Rule};
    use crate::testing::{Kernel, is_same_float, mask, module, random_integer, signed};
    use fastrand::Rng;
    use spirvify_ir::{Scalar, Ty, Vals};
    use spirvify_types::{Element, FloatFormat};

    const F64: Element = Element::Float(FloatFormat::F64);

    /// Each kind of target without Float64. They differ in 64-bit integers, wide products and counts of leading zeros.
    const TARGETS: [&str; 3] = ["base", "full-Float64", "opencl-Float64"];

    /// All that are asked for on the first target, and a few on the others.
    fn samples(target: &str) -> usize {
        match std::env::var("SPIRVIFY_F64_SAMPLES") {
            Ok(count) if target == TARGETS[0] => count.parse().expect("a number of samples"),
            _ => 3000,
        }
    }

    /// Numbers at which a result changes its kind, with both signs.
    fn edges() -> Vec<f64> {
        let sizes = [
            0.0,
            f64::from_bits(1),
            f64::MIN_POSITIVE.next_down(),
            f64::MIN_POSITIVE,
            0.5,
            1_f64.next_down(),
            1.0,
            1.5,
            2.5,
            2_f64.powi(52).next_down(),
            2_f64.powi(53),
            f64::MAX,
            f64::INFINITY,
            f64::NAN,
            f64::from_bits(f64::INFINITY.to_bits() + 1),
        ];
        sizes.into_iter().flat_map(|size| [size, -size]).collect()
    }

    /// Often at an end of the range, and often with long runs of ones or zeros, which make ties and long carries.
    fn random_operand(random: &mut Rng) -> f64 {
        let field = match random.u8(..6) {
            0 => random.u64(..3),
            1 => random.u64(2044..2048),
            2 => random.u64(..2048),
            // Products of two of these are near an end of the range.
            3 => [486, 1535][random.usize(..2)] + random.u64(..54) - 27,
            _ => random.u64(1023 - 60..1023 + 66),
        };
        let fraction = match random.u8(..4) {
            0 => random.u64(..),
            1 => random.u64(..) << random.u32(..53),
            _ => (random_integer(random, 52) ^ random_integer(random, 52)) as u64,
        };
        f64::from_bits(u64::from(random.bool()) << 63 | field << 52 | fraction & mask(52) as u64)
    }

    /// Three operands, which are often related so that a sum cancels or a quotient or a root is nearly exact.
    fn random_operands(random: &mut Rng) -> [f64; 3] {
        let [x, y, z] = [(); 3].map(|()| random_operand(random));
        let mut near =
            |value: f64| f64::from_bits(value.to_bits().wrapping_add_signed(random.i64(-2..=2)));
        let related = [
            [x, near(-x), z],
            [x, near(x), z],
            [x, y, near(-x * y)],
            [near(x * y), y, z],
            [near(x * x), y, z],
            [x, near(x * f64::EPSILON / 2.0), z],
            [x, y, near(x * y * f64::EPSILON / 2.0)],
        ];
        *related.get(random.usize(..16)).unwrap_or(&[x, y, z])
    }

    /// Every choice of `arity` edges, and then random operands.
    fn operands(target: &str, arity: u32) -> impl Iterator<Item = [f64; 3]> {
        let (edges, mut random) = (edges(), Rng::with_seed(1));
        let count = edges.len();
        let at_edges = (0..count.pow(arity))
            .map(move |choice| [0, 1, 2].map(|place| edges[choice / count.pow(place) % count]));
        at_edges.chain((0..samples(target)).map(move |_| random_operands(&mut random)))
    }

    fn bits(value: f64) -> u128 {
        value.to_bits().into()
    }

    fn check(name: &str, arity: u32, reference: fn(f64, f64, f64) -> f64) {
        for target in TARGETS {
            let mut kernel = Kernel::new(&module(target), &[F64; 3], |_, x| {
                Rule::compute(name, x, F64)
            });
            for [x, y, z] in operands(target, arity) {
                let found = f64::from_bits(kernel.run(&[x, y, z].map(bits)) as u64);
                let expected = reference(x, y, z);
                assert!(
                    is_same_float(found, expected),
                    "{name}({x:e}, {y:e}, {z:e}) on {target} is {found:e}, not {expected:e}"
                );
            }
        }
    }

    #[test]
    fn sums_and_differences_round_as_on_the_host() {
        check("arith.addf", 2, |x, y, _| x + y);
        check("arith.subf", 2, |x, y, _| x - y);
    }

    #[test]
    fn products_round_as_on_the_host() {
        check("arith.mulf", 2, |x, y, _| x * y);
    }

    #[test]
    fn quotients_round_as_on_the_host() {
        check("arith.divf", 2, |x, y, _| x / y);
    }

    #[test]
    fn square_roots_round_as_on_the_host() {
        check("math.sqrt", 1, |x, _, _| x.sqrt());
    }

    #[test]
    fn fma_rounds_once() {
        check("math.fma", 3, f64::mul_add);
    }

    #[test]
    fn whole_numbers_and_signs_are_the_hosts() {
        check("math.floor", 1, |x, _, _| x.floor());
        check("math.ceil", 1, |x, _, _| x.ceil());
        check("math.trunc", 1, |x, _, _| x.trunc());
        check("math.round", 1, |x, _, _| x.round());
        check("math.roundeven", 1, |x, _, _| x.round_ties_even());
        check("arith.negf", 1, |x, _, _| -x);
        check("math.copysign", 2, |x, y, _| x.copysign(y));
    }

    #[test]
    fn a_nan_wins_a_minimum_or_a_maximum_and_the_zeros_are_ordered() {
        fn unless_nan(x: f64, y: f64, result: f64) -> f64 {
            if x.is_nan() || y.is_nan() {
                f64::NAN
            } else {
                result
            }
        }
        check("arith.minimumf", 2, |x, y, _| {
            unless_nan(x, y, std::cmp::min_by(x, y, f64::total_cmp))
        });
        check("arith.maximumf", 2, |x, y, _| {
            unless_nan(x, y, std::cmp::max_by(x, y, f64::total_cmp))
        });
    }

    #[test]
    fn a_nan_loses_a_minnum_or_a_maxnum() {
        for target in TARGETS {
            let [mut min, mut max] = ["arith.minnumf", "arith.maxnumf"].map(|name| {
                Kernel::new(&module(target), &[F64; 2], |_, x| {
                    Rule::compute(name, x, F64)
                })
            });
            for [x, y, _] in operands(target, 2) {
                // The host's functions may let a signalling NaN win.
                let [left, right] = [x, y].map(|it| if it.is_nan() { f64::NAN } else { it });
                for (kernel, expected) in [(&mut min, left.min(right)), (&mut max, left.max(right))]
                {
                    let found = f64::from_bits(kernel.run(&[bits(x), bits(y)]) as u64);
                    assert!(found == expected || is_same_float(found, expected));
                }
            }
        }
    }

    #[test]
    fn each_predicate_holds_where_it_does_on_the_host() {
        for target in TARGETS {
            // The result has a bit for each predicate of `arith.cmpf`.
            let mut kernel = Kernel::new(&module(target), &[F64; 2], |b, x| {
                let mut holding = b.integer(Ty::I32, 0);
                for predicate in 0..16 {
                    let holds = x[0].compare_floats(predicate, x[1]);
                    holding = holding.except(holds, holding | (1 << predicate));
                }
                holding.into()
            });
            for [x, y, _] in operands(target, 2) {
                let is_unordered = x.is_nan() || y.is_nan();
                let ordered = [
                    x == y,
                    x > y,
                    x >= y,
                    x < y,
                    x <= y,
                    x != y && !is_unordered,
                ];
                let mut expected = vec![false];
                expected.extend(ordered);
                expected.push(!is_unordered);
                expected.extend(ordered.map(|holds| holds || is_unordered));
                expected.extend([is_unordered, true]);
                let found = kernel.run(&[bits(x), bits(y)]);
                let found: Vec<_> = (0..16).map(|bit| found >> bit & 1 == 1).collect();
                assert_eq!(found, expected, "{x:e} and {y:e} on {target}");
            }
        }
    }

    #[test]
    fn an_f32_widens_exactly_and_is_rounded_to_once() {
        let mut random = Rng::with_seed(2);
        for target in TARGETS {
            let [mut widen, mut narrow] =
                [(Element::F32, F64), (F64, Element::F32)].map(|(from, to)| {
                    Kernel::new(&module(target), &[from], |_, x| x[0].convert_float(to))
                });
            for [any, ..] in operands(target, 1) {
                let single = f32::from_bits(random_integer(&mut random, 32) as u32);
                for single in [single, any as f32] {
                    let found = f64::from_bits(widen.run(&[single.to_bits().into()]) as u64);
                    assert!(is_same_float(found, single.into()), "{single:e}");
                }
                let tie = f64::from(single).midpoint(single.next_up().into());
                for x in [any, tie.next_down(), tie, tie.next_up()] {
                    let found = f32::from_bits(narrow.run(&[bits(x)]) as u32);
                    assert!(is_same_float(found.into(), (x as f32).into()), "{x:e}");
                }
            }
        }
    }

    #[test]
    fn integers_convert_as_on_the_host() {
        let mut random = Rng::with_seed(3);
        let widths = [1, 8, 16, 32, 33, 64, 100, 128];
        for (target, width) in TARGETS
            .into_iter()
            .flat_map(|it| widths.map(|width| (it, width)))
        {
            let (module, integer) = (module(target), Element::Int(width));
            for extension in [Extension::Sign, Extension::Zero] {
                let mut from = Kernel::new(&module, &[integer], |_, x| {
                    x[0].int_to_float(F64, extension)
                });
                let mut to = Kernel::new(&module, &[F64], |_, x| {
                    x[0].float_to_int(integer, extension)
                });
                for _ in 0..samples(target) / widths.len() {
                    // Sums of two often lie at a tie, or just beside one.
                    let [first, second] = [(); 2].map(|()| random_integer(&mut random, width));
                    let number = first.wrapping_add(second) & mask(width);
                    let rounded = match extension {
                        Extension::Sign => signed(number, width) as f64,
                        _ => number as f64,
                    };
                    assert_eq!(from.run(&[number]), bits(rounded), "i{width} on {target}");

                    // A factor below 1 keeps it in range, and gives it a fraction.
                    let x = rounded * random.f64() * 0.999;
                    let whole = if x < 0.0 {
                        x as i128 as u128
                    } else {
                        x as u128
                    };
                    assert_eq!(to.run(&[bits(x)]), whole & mask(width), "{x:e} on {target}");
                }
            }
        }
    }

    /// The sequences are the same, and the interpreter's `Fma` rounds once as ours does.
    #[test]
    fn math_on_top_gives_what_it_does_with_float64() {
        let names = "math.exp math.exp2 math.expm1 math.log math.log2 math.log10 math.log1p math.sin math.cos \
            math.tan math.asin math.acos math.atan math.atan2 math.sinh math.cosh math.tanh math.asinh math.acosh \
            math.atanh math.erf math.erfc math.cbrt math.rsqrt math.powf arith.remf";
        let mut random = Rng::with_seed(4);
        for target in TARGETS {
            let modules = [module(target), module("base+Float64")];
            for name in names.split_whitespace() {
                let [mut soft, mut native] = modules.each_ref().map(|module| {
                    Kernel::new(module, &[F64; 2], |_, x| Rule::compute(name, x, F64))
                });
                for _ in 0..100 {
                    let x = [(); 2].map(|()| match random.bool() {
                        true => random_operand(&mut random),
                        false => 8.0 * random.f64() - 4.0,
                    });
                    let found = f64::from_bits(soft.run(&x.map(bits)) as u64);
                    // A native conversion to an integer gives poison out of range, and ours some number.
                    let Ok(expected) = native.interpreter.run(&x.map(f64::to_bits)) else {
                        continue;
                    };
                    let expected = f64::from_bits(expected[0]);
                    assert!(
                        is_same_float(found, expected),
                        "{name}{x:?} on {target} is {found:e}, not {expected:e}"
                    );
                }
            }
        }
    }

    #[test]
    fn complex_numbers_give_what_they_do_with_float64() {
        let (complex, mut random) = (Element::Complex(FloatFormat::F64), Rng::with_seed(6));
        let names = "add mul div sign sqrt rsqrt exp expm1 log log1p sin cos tan tanh pow atan2";
        let modules = ["base", "base+Float64"].map(module);
        for name in names.split_whitespace() {
            let name = format!("complex.{name}");
            let [mut soft, mut native] = modules.each_ref().map(|module| {
                Kernel::new(module, &[complex; 2], |_, x| {
                    Rule::compute(&name, x, complex)
                })
            });
            for _ in 0..30 {
                let mut part = || bits(8.0 * random.f64() - 4.0);
                let x = [(); 2].map(|()| part() << 64 | part());
                assert_eq!(soft.run(&x), native.run(&x), "{name}{x:x?}");
            }
        }
    }

    /// Moves lanes in every way, carries a vector through a loop and a branch, and gives one lane of the result.
    fn with_vectors<'b>(x: &[Num<'b>]) -> Num<'b> {
        let (b, position) = (x[0].b(), x[2].val);
        let vector = b.assemble(&[(x[0].val, 0), (x[1].val, 0), (-x[0].val, 0)]);
        let constant = Num::constant(b, F64, &[0.5, -3.0, 1e-310].map(f64::to_bits)).val;
        let carried = b.repeat(position + 1, &[vector], |_, so_far| {
            let mixed = b.assemble(&[(so_far[0], 2), (constant, 1), (so_far[0], 0)]);
            Vals::from([mixed * so_far[0] + constant])
        })[0];
        let chosen = b.choose(
            position.low_bit(),
            || carried.with_lane(1, x[1].val),
            || carried.with_lane_at(position, x[0].val),
        );
        let least = chosen.less(vector).select(chosen, vector);
        let words = b
            .assemble(&[(least, 2), (carried, 0)])
            .reinterpret(Ty::number(Scalar::I32, 4));
        let pair = (words ^ 1).reinterpret(Ty::number(Scalar::F64, 2));
        (least.lane_at(position) + pair.lane(0) - pair.lane(1)).into()
    }

    #[test]
    fn vectors_variables_and_loops_give_what_they_do_with_float64() {
        let mut random = Rng::with_seed(5);
        for target in TARGETS {
            let [mut soft, mut native] = [target, "full"].map(|target| {
                Kernel::new(&module(target), &[F64, F64, Element::I32], |_, x| {
                    with_vectors(x)
                })
            });
            for _ in 0..100 {
                let x = [
                    bits(random.f64() - 0.5),
                    bits(random.f64()),
                    random.u128(..3),
                ];
                assert_eq!(soft.run(&x), native.run(&x), "{x:x?} on {target}");
            }
        }
    }
}
