//! A case's buffers and their contents, from the types of its arguments and from its header.

use super::header::{Header, PerArgument};
use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use num_bigint::{BigInt, BigUint};
use spirvify::analysis::kernels::describe_argument;
use spirvify_mlir::Type;
use spirvify_program::View;
use spirvify_run::case::{Case, Expected, Layout, Memory};
use spirvify_run::number::Number;

/// Each scalar is a big integer here, so far larger buffers would exhaust the memory.
const MOST_SCALARS: u64 = 1 << 26;

/// The case with all that the header states. Inputs that it leaves open are random.
pub fn case_of(types: &[Type<'_>], header: &Header, seed: u64) -> Result<Case> {
    let named = header
        .inputs
        .keys()
        .chain(header.expected.keys())
        .chain(header.dynamic.keys())
        .max();
    if let Some(position) = named.filter(|&&position| position >= types.len()) {
        bail!(
            "the header names argument {position}, but there are {} arguments",
            types.len()
        );
    }

    let mut random = Rng::with_seed(seed);
    let (mut layouts, mut inputs, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for (position, &ty) in types.iter().enumerate() {
        let dynamic = header.dynamic.get(&position).map_or(&[][..], Vec::as_slice);
        let layout =
            layout_of(ty, dynamic).with_context(|| format!("argument {position} ({ty})"))?;

        let given = stated("input", position, &header.inputs, &layout)?;
        let given = given.unwrap_or_else(|| vec![None; layout.scalar_count() as usize]);
        let or_random = |value: Option<_>| {
            value.unwrap_or_else(|| random_value(layout.number(), header, &mut random))
        };
        let values: Vec<_> = given.into_iter().map(or_random).collect();
        inputs.push(layout.encode(&values, Memory::Device).into());

        if let Some(values) = stated("expect", position, &header.expected, &layout)? {
            expected.push(Expected::stated(position, &layout, values));
        }
        layouts.push(layout);
    }
    Ok(Case {
        layouts,
        inputs,
        expected,
        tolerance: header.tolerance,
        grid: None,
        subgroup_size: header.subgroup_size,
    })
}

fn layout_of(ty: Type<'_>, dynamic: &[u32]) -> Result<Layout> {
    let (argument, buffer) = describe_argument(ty)?;
    let layout = Layout {
        argument,
        view: View::new(&buffer, dynamic)?,
    };
    ensure!(
        layout.scalar_count() <= MOST_SCALARS,
        "a buffer may have at most {MOST_SCALARS} scalars"
    );
    Ok(layout)
}

/// Reads an argument's line, in which one value stands for all and `_` for any.
fn stated(
    key: &str,
    position: usize,
    lines: &PerArgument<String>,
    layout: &Layout,
) -> Result<Option<Vec<Option<BigUint>>>> {
    let Some(words) = lines.get(&position) else {
        return Ok(None);
    };
    let (line, count, ty) = (
        format!("`{key} {position}`"),
        layout.scalar_count() as usize,
        &layout.argument.ty,
    );
    ensure!(
        words.len() == 1 || words.len() == count,
        "{line} has {} values, but {ty} has {count}",
        words.len()
    );
    let value = |word: &String| {
        (word != "_")
            .then(|| layout.number().parse(word))
            .transpose()
    };
    words
        .iter()
        .cycle()
        .take(count)
        .map(value)
        .collect::<Result<_>>()
        .map(Some)
        .context(line)
}

fn random_value(number: Number, header: &Header, random: &mut Rng) -> BigUint {
    match (number, &header.ints) {
        (Number::Float(format), _) => format.encode(random_float(header, random)).into(),
        (_, Some([low, high])) => {
            let count = high - low + 1u8;
            // The extra bits make the bias of the remainder negligible.
            number.wrap(low + random_bits(count.bits() + 64, random) % count)
        }
        (Number::Index, None) => number.wrap(random.i32(..).into()),
        (Number::Integer { width }, None) => number.wrap(random_bits(width.into(), random)),
    }
}

fn random_float(header: &Header, random: &mut Rng) -> f64 {
    let [low, high] = header.floats;
    let special = random
        .choice(&header.special)
        .filter(|_| random.u8(..3) == 0);
    special
        .copied()
        .unwrap_or_else(|| low + (high - low) * random.f64())
}

/// At least `count` bits.
fn random_bits(count: u64, random: &mut Rng) -> BigInt {
    BigUint::new((0..count.div_ceil(32)).map(|_| random.u32(..)).collect()).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn random_integers_cover_their_range_and_no_more() {
        let (header, mut random) = (Header::parse("// ints: -1 1").unwrap(), Rng::with_seed(0));
        let i128 = Number::Integer { width: 128 };
        let seen: BTreeSet<_> = (0..100)
            .map(|_| i128.show(&random_value(i128, &header, &mut random)))
            .collect();
        assert_eq!(Vec::from_iter(seen), ["-1", "0", "1"]);
    }
}
