//! The `// key: values` lines of a case.

use anyhow::{Context, Result, anyhow, ensure};
use num_bigint::BigInt;
use spirvify_target::TargetName;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

/// The words of each argument's lines, by its position.
pub type PerArgument<T> = BTreeMap<usize, Vec<T>>;

#[derive(Debug)]
pub struct Header {
    pub grid: [u32; 3],
    pub points: Option<u8>,
    pub ints: Option<[BigInt; 2]>,
    pub floats: [f64; 2],
    pub special: Vec<f64>,
    pub tolerance: f64,
    pub targets: Vec<TargetName>,
    pub subgroup_size: Option<u32>,
    pub dynamic: PerArgument<u32>,
    pub inputs: PerArgument<String>,
    pub expected: PerArgument<String>,
}

impl Header {
    pub fn parse(text: &str) -> Result<Self> {
        let (special, targets, dynamic, inputs, expected) = Default::default();
        let mut header = Self {
            grid: [1; 3],
            points: None,
            subgroup_size: None,
            ints: None,
            floats: [-4.0, 4.0],
            tolerance: 1e-5,
            special,
            targets,
            dynamic,
            inputs,
            expected,
        };
        for (number, line) in (1..).zip(text.lines()) {
            if let Some((key, values)) = line
                .strip_prefix("//")
                .and_then(|comment| comment.split_once(':'))
            {
                let key: Vec<_> = key.split_whitespace().collect();
                header
                    .set(&key, values)
                    .with_context(|| format!("line {number}, `{}`", key.join(" ")))?;
            }
        }
        Ok(header)
    }

    /// Whether a `targets:` line leaves the target out.
    pub fn excludes(&self, target: &TargetName) -> bool {
        !self.targets.is_empty() && !self.targets.iter().any(|listed| admits(listed, target))
    }

    /// Any other key starts an ordinary comment.
    fn set(&mut self, key: &[&str], values: &str) -> Result<()> {
        let is_position = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        match *key {
            ["grid"] => self.grid = exactly(values)?,
            ["points"] => self.points = Some(exactly::<std::num::NonZeroU8, 1>(values)?[0].get()),
            ["ints"] => self.ints = Some(range(values)?),
            ["floats"] => self.floats = range(values)?,
            ["special"] => self.special = list(values)?,
            ["tolerance"] => [self.tolerance] = exactly(values)?,
            ["subgroups"] => self.subgroup_size = Some(exactly::<u32, 1>(values)?[0]),
            ["targets"] => self.targets = list(values)?,
            ["dynamic", n] if is_position(n) => self
                .dynamic
                .entry(n.parse()?)
                .or_default()
                .extend(list::<u32>(values)?),
            ["input", n] if is_position(n) => self
                .inputs
                .entry(n.parse()?)
                .or_default()
                .extend(list(values)?),
            ["expect", n] if is_position(n) => self
                .expected
                .entry(n.parse()?)
                .or_default()
                .extend(list(values)?),
            _ => {}
        }
        Ok(())
    }
}

/// Whether a case for the listed target is also one for `target`.
fn admits(listed: &TargetName, target: &TargetName) -> bool {
    // A case for `base+Float64` needs more than `base` has, as one for `full` does.
    let needed = if listed.has_changes() {
        "full"
    } else {
        listed.stem()
    };
    // A target that describes some device counts as `full`.
    let is_a_device = ["opencl", "device"].contains(&target.stem()) || target.has_changes();
    let counts_as_full = is_a_device && target.stem() != "base";
    listed == target || needed == target.stem() || (needed == "full" && counts_as_full)
}

fn words(values: &str) -> impl Iterator<Item = &str> {
    values
        .split_whitespace()
        .map(|word| word.trim_end_matches(','))
}

fn list<T: FromStr<Err: Display>>(values: &str) -> Result<Vec<T>> {
    words(values)
        .map(|word| word.parse().map_err(|error| anyhow!("'{word}': {error}")))
        .collect()
}

fn exactly<T: FromStr<Err: Display>, const N: usize>(values: &str) -> Result<[T; N]> {
    list(values)?
        .try_into()
        .map_err(|found: Vec<T>| anyhow!("takes {N} numbers, but has {}", found.len()))
}

fn range<T: FromStr<Err: Display> + PartialOrd>(values: &str) -> Result<[T; 2]> {
    let [low, high] = exactly(values)?;
    ensure!(low <= high, "the low end must come first");
    Ok([low, high])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_and_prose_is_not() {
        let text = "// Note: prose\r\n// input buffers: prose\r\n//grid: 2 3 1\r\n// input 1: 4, 5\r\n// input 1: 6\r\n";
        let header = Header::parse(text).unwrap();
        assert_eq!(header.grid, [2, 3, 1]);
        assert_eq!(
            header.inputs,
            [(1, vec!["4".into(), "5".into(), "6".into()])].into()
        );
        assert_eq!(header.tolerance, 1e-5);
    }

    #[test]
    fn a_target_that_lacks_what_the_case_needs_is_excluded() {
        let targets = [
            "base",
            "base+Float64",
            "full",
            "opencl",
            "device",
            "vulkan1.1",
            "vulkan1.2+Float64",
        ];
        let admitted = |line| {
            let header = Header::parse(line).unwrap();
            Vec::from_iter(
                targets
                    .into_iter()
                    .filter(|name| !header.excludes(&name.parse().unwrap())),
            )
        };
        assert_eq!(admitted(""), targets);
        assert_eq!(admitted("// targets: base"), ["base", "base+Float64"]);
        assert_eq!(
            admitted("// targets: full"),
            ["full", "opencl", "device", "vulkan1.2+Float64"]
        );
        assert_eq!(
            admitted("// targets: base+Float64"),
            [
                "base+Float64",
                "full",
                "opencl",
                "device",
                "vulkan1.2+Float64"
            ]
        );
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = |text| format!("{:#}", Header::parse(text).unwrap_err());
        assert_eq!(
            error("\n// grid: 2 2"),
            "line 2, `grid`: takes 3 numbers, but has 2"
        );
        assert_eq!(
            error("// ints: 3 -3"),
            "line 1, `ints`: the low end must come first"
        );
        assert!(error("// floats: 0,5 1").contains("'0,5'"));
        assert!(error("// targets: ful").contains("no target is named 'ful'"));
    }
}
