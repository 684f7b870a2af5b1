//! Adds to a module's version, capabilities and extensions what `spirv-update-vce` overlooks.

use super::{allows, refuse};
use crate::mlir::{Attribute, Availability, Editor, Operation, TargetFacts, TypeKind, Value};
use std::fmt;

/// Returns the `x` of the module's SPIR-V 1.x.
pub fn complete<'c>(editor: &Editor<'c>, module: Operation<'c>, target: &TargetFacts) -> Option<u32> {
    let mut declared = Declared::read(module.required("vce_triple")).expect("MLIR prints a triple in one way");
    let mut is_met = true;
    module.walk(|op| {
        let Some((what, needs)) = overlooked_needs(op) else { return };
        if let Err(missing) = declared.add(&needs, target) {
            is_met = false;
            refuse::<()>(op, &format!("{what} needs {missing}, which the target lacks"));
        }
    });
    editor.set_attribute(module, "vce_triple", Attribute::parse(module.context(), &declared.to_string())?);
    is_met.then_some(declared.minor_version)
}

fn overlooked_needs(op: Operation<'_>) -> Option<(String, Availability)> {
    let is_i64 = |value: Value<'_>| matches!(value.ty().kind(), TypeKind::Integer { width: 64, .. });
    match &*op.name() {
        "spirv.GlobalVariable" => {
            let name = op.attribute("built_in")?.as_string()?;
            Some((format!("the built-in {name}"), Availability::of_built_in(&name)))
        }
        "spirv.Select" if selects_whole_composite(op) => {
            let needs = Availability { minor_version: 4, ..Default::default() };
            Some(("a select of a composite by one condition".into(), needs))
        }
        name if name.starts_with("spirv.Atomic") && op.results().chain(op.operands()).any(is_i64) => {
            let needs = Availability { capabilities: vec!["Int64Atomics".into()], ..Default::default() };
            Some((format!("'{name}' on 64 bits"), needs))
        }
        _ => None,
    }
}

fn selects_whole_composite(select: Operation<'_>) -> bool {
    let result = select.result(0).ty();
    match result.kind() {
        TypeKind::Vector { .. } => matches!(select.operand(0).ty().kind(), TypeKind::Integer { .. }),
        TypeKind::Other => !result.to_string().starts_with("!spirv.ptr"),
        _ => false,
    }
}

/// A `#spirv.vce` attribute.
struct Declared {
    minor_version: u32,
    capabilities: Vec<String>,
    extensions: Vec<String>,
}

impl Declared {
    fn read(triple: Attribute<'_>) -> Option<Self> {
        let text = triple.keyword();
        let mut lists = text.split('[');
        let minor_version = lists.next()?.strip_prefix("v1.")?.trim_end_matches([',', ' ']).parse().ok()?;
        let names =
            |list: &str| list.split([',', ' ', ']']).filter(|name| !name.is_empty()).map(String::from).collect();
        Some(Self { minor_version, capabilities: names(lists.next()?), extensions: names(lists.next()?) })
    }

    /// The error names what is missing.
    fn add(&mut self, needs: &Availability, target: &TargetFacts) -> Result<(), String> {
        if let Some(capability) = declare_one_of(&mut self.capabilities, &needs.capabilities, target)? {
            self.add(&Availability::of_capability(capability), target)?;
        }
        declare_one_of(&mut self.extensions, &needs.extensions, target)?;
        if needs.minor_version > target.minor_version {
            return Err(format!("SPIR-V 1.{}", needs.minor_version));
        }
        self.minor_version = self.minor_version.max(needs.minor_version);
        Ok(())
    }
}

/// Returns the choice, if it is a new one.
fn declare_one_of<'a>(
    declared: &mut Vec<String>,
    choices: &'a [String],
    target: &TargetFacts,
) -> Result<Option<&'a str>, String> {
    if choices.is_empty() || choices.iter().any(|choice| declared.contains(choice)) {
        return Ok(None);
    }
    let choice = choices.iter().find(|choice| allows(target, choice)).ok_or_else(|| choices.join(" or "))?;
    declared.push(choice.clone());
    Ok(Some(choice))
}

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (capabilities, extensions) = (self.capabilities.join(", "), self.extensions.join(", "));
        write!(f, "#spirv.vce<v1.{}, [{capabilities}], [{extensions}]>", self.minor_version)
    }
}
