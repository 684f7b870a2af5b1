//! Requirements as text.

use super::emulation;
use crate::analysis::availability::{Declared, Need};
use crate::analysis::target;
use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_mlir::{Availability, Location, Operation, capability_name};
use spirvify_target::{Target, Version};
use std::collections::BTreeMap;

/// The requirements of each module in `converted`, traced to the ops of `source` by their locations.
/// `None` after an error at each op that lies outside its target.
pub fn report<'c>(
    source: Operation<'c>,
    converted: Operation<'c>,
    index_width: u32,
) -> Option<String> {
    let mut origins = Origins::default();
    source.visit(|op| origins.add(op));
    let mut modules = converted.modules();
    modules.retain(|module| {
        module.name() == "spirv.module" || !module.children_named("spirv.func").is_empty()
    });
    let of_module = |module| origins.module(module, &target::at(module, index_width));
    modules.into_iter().map(of_module).collect()
}

/// The source ops, in order and by location.
#[derive(Default)]
struct Origins<'c> {
    ops: Vec<Operation<'c>>,
    by_location: FxHashMap<Location<'c>, Operation<'c>>,
}

impl<'c> Origins<'c> {
    fn add(&mut self, op: Operation<'c>) {
        self.ops.push(op);
        self.by_location.entry(op.location()).or_insert(op);
    }

    /// Such as `arith.addi at "in.mlir":3:8`.
    fn of(&self, op: Operation<'c>) -> String {
        let (name, location) = (
            self.by_location.get(&op.location()).unwrap_or(&op).name(),
            op.location().to_string(),
        );
        format!(
            "{name} at {}",
            location
                .strip_prefix("loc(")
                .and_then(|rest| rest.strip_suffix(')'))
                .unwrap_or(&location)
        )
    }

    fn module(&self, module: Operation<'c>, target: &Target) -> Option<String> {
        let declared = Declared::for_ops_in(module, target)?;
        let caused = |what: String, op: Operation<'c>| {
            format!("{what}: {}, from {}", op.name(), self.of(op))
        };
        let version = |what, version: Version, cause: Option<_>| {
            let text = format!("{what} {version}");
            cause.map_or(text.clone(), |op| caused(text, op))
        };
        let last = declared
            .last_version
            .filter(|&(last, _)| last < Version::LATEST);
        let versions = [
            version("minimum", declared.version, declared.version_cause),
            version(
                "maximum",
                last.map_or(Version::LATEST, |(last, _)| last),
                last.map(|(_, op)| op),
            ),
        ];
        let sections = [
            ("version", versions.into()),
            (
                "capabilities",
                declared
                    .capabilities
                    .into_iter()
                    .map(|(name, (_, op))| caused(name, op))
                    .collect(),
            ),
            (
                "extensions",
                declared
                    .extensions
                    .into_iter()
                    .map(|(name, op)| caused(name, op))
                    .collect(),
            ),
            ("emulated", self.emulated(module, target)),
            ("ops", self.ops_in(module)),
        ];
        Some(format!(
            "{}\n{}",
            self.of(module),
            sections
                .map(|(title, lines)| section(title, lines))
                .concat()
        ))
    }

    fn emulated(&self, module: Operation<'c>, target: &Target) -> Vec<String> {
        let mut used = FxHashSet::default();
        module.walk(|op| used.extend([op.location()]));
        let lowered = self
            .ops
            .iter()
            .filter(|op| used.contains(&op.location()) && !op.name().starts_with("spirv."));
        self.first_of_each(lowered.flat_map(|&op| {
            emulation::of(op, target)
                .into_iter()
                .map(move |what| (what, op))
        }))
    }

    /// One line for the ops of a name that have the same needs.
    fn ops_in(&self, module: Operation<'c>) -> Vec<String> {
        let needs = Need::of_all_in(module);
        self.first_of_each(needs.chunk_by(|a, b| a.op == b.op).map(|needs| {
            let total = Total::of(needs.iter().map(|need| &need.availability));
            let lists = total
                .capabilities
                .iter()
                .chain(&total.extensions)
                .map(|choices| format!(", {}", choices.join(" or ")));
            (
                format!(
                    "{}: {} to {}{}",
                    needs[0].op.name(),
                    total.first,
                    total.last,
                    lists.collect::<String>()
                ),
                needs[0].op,
            )
        }))
    }

    fn first_of_each(&self, lines: impl Iterator<Item = (String, Operation<'c>)>) -> Vec<String> {
        let mut first = BTreeMap::new();
        for (line, op) in lines {
            first.entry(line).or_insert(op);
        }
        first
            .into_iter()
            .map(|(line, op)| format!("{line}; from {}", self.of(op)))
            .collect()
    }
}

fn section(title: &str, lines: Vec<String>) -> String {
    let none = if lines.is_empty() { " none" } else { "" };
    format!(
        "  {title}:{none}\n{}",
        lines
            .iter()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    )
}

/// Several needs as one: a range of versions, and lists of which one name each is needed.
struct Total {
    first: Version,
    last: Version,
    capabilities: Vec<Vec<String>>,
    extensions: Vec<Vec<String>>,
}

impl Total {
    fn of<'a>(needs: impl IntoIterator<Item = &'a Availability>) -> Self {
        let mut total = Self {
            first: Version::V1_0,
            last: Version::LATEST,
            capabilities: vec![],
            extensions: vec![],
        };
        for need in needs {
            total.first = total.first.max(need.version);
            total.last = total.last.min(need.last_version.unwrap_or(Version::LATEST));
            let capabilities = need
                .capabilities
                .iter()
                .copied()
                .map(capability_name)
                .collect();
            for (lists, choices) in [
                (&mut total.capabilities, capabilities),
                (&mut total.extensions, need.extensions.clone()),
            ] {
                if !choices.is_empty() && !lists.contains(&choices) {
                    lists.push(choices);
                }
            }
        }
        total
    }
}

/// The names of functions and what each SPIR-V op's interfaces say, in the form of upstream's test pass.
pub(super) fn each_op(op: Operation<'_>) -> String {
    let (name, inside): (_, String) = (op.name(), op.children().map(each_op).collect());
    let heading = op
        .attribute("function_type")
        .and(op.symbol_name())
        .map(|function| format!("{function}\n"));
    let inside = heading.unwrap_or_default() + &inside;
    if !name.starts_with("spirv.") {
        return inside;
    }
    let needs = op.availability();
    let Total {
        first,
        last,
        capabilities,
        extensions,
    } = Total::of(&needs);
    let [extensions, capabilities] = [extensions, capabilities].map(|lists| {
        lists
            .iter()
            .map(|choices| format!(" [{}]", choices.join(", ")))
            .collect::<String>()
    });
    format!(
        "{inside}{name} min version: v{first}\n{name} max version: v{last}\n\
         {name} extensions: [{extensions} ]\n{name} capabilities: [{capabilities} ]\n"
    )
}
