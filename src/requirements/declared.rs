//! The least that a module must declare to meet its needs on a target.

use super::Need;
use crate::mlir::{Availability, Operation, TargetFacts};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::fmt;

/// Each declaration comes with the op that first needed it.
#[derive(Default)]
pub struct Declared<'c> {
    pub minor_version: u32,
    pub version_cause: Option<Operation<'c>>,
    /// The `x` of the last SPIR-V 1.x that has every op, and the op that ends there.
    pub last_version: Option<(u32, Operation<'c>)>,
    pub capabilities: BTreeMap<String, Operation<'c>>,
    pub extensions: BTreeMap<String, Operation<'c>>,
    implied: FxHashSet<String>,
}

impl<'c> Declared<'c> {
    /// `None` after an error at each op that lies outside the target.
    pub fn for_ops_in(root: Operation<'c>, target: &TargetFacts) -> Option<Self> {
        let (declared, unmet) = Self::meeting(Need::of_all_in(root), target);
        for (op, message) in &unmet {
            op.location().emit_error(message);
        }
        unmet.is_empty().then_some(declared)
    }

    /// Also returns what cannot be met, with each message once.
    pub fn meeting(mut needs: Vec<Need<'c>>, target: &TargetFacts) -> (Self, Vec<(Operation<'c>, String)>) {
        // A choice is made only after all that leaves none, which may settle it.
        needs.sort_by_key(|need| need.availability.capabilities.len().max(need.availability.extensions.len()) > 1);
        let (mut declared, mut unmet, mut said) = (Self::default(), Vec::new(), FxHashSet::default());
        for Need { op, subject, availability } in needs {
            if let Err(missing) = declared.add(&availability, op, target) {
                let message = format!("{subject} needs {missing}, which the target lacks; add it if the device has it");
                unmet.extend(said.insert(message.clone()).then_some((op, message)));
            }
        }
        if let Some((last, op)) = declared.last_version.filter(|&(last, _)| last < declared.minor_version) {
            let needed = declared.minor_version;
            unmet.push((op, format!("'{}' ends with SPIR-V 1.{last}, but the module needs 1.{needed}", op.name())));
        }
        let included = Availability::extensions_included_in(declared.minor_version);
        declared.extensions.retain(|extension, _| !included.contains(extension));
        (declared, unmet)
    }

    /// The error names what is missing.
    fn add(&mut self, needs: &Availability, op: Operation<'c>, target: &TargetFacts) -> Result<(), String> {
        if let Some(capability) = self.choose(&needs.capabilities, target)? {
            self.add(&Availability::of_capability(capability), op, target)?;
            self.capabilities.insert(capability.clone(), op);
            self.implied.extend(Availability::capabilities_implied_by(capability));
        }
        if let Some(extension) = self.choose(&needs.extensions, target)? {
            self.extensions.insert(extension.clone(), op);
        }
        if needs.minor_version > target.minor_version {
            return Err(format!("SPIR-V 1.{}", needs.minor_version));
        }
        if needs.minor_version > self.minor_version {
            (self.minor_version, self.version_cause) = (needs.minor_version, Some(op));
        }
        if needs.last_minor_version != 0 && self.last_version.is_none_or(|(last, _)| needs.last_minor_version < last) {
            self.last_version = Some((needs.last_minor_version, op));
        }
        Ok(())
    }

    /// The first that the target has, unless one is there already.
    fn choose<'a>(&self, choices: &'a [String], target: &TargetFacts) -> Result<Option<&'a String>, String> {
        let is_declared = |name: &String| self.capabilities.contains_key(name) || self.extensions.contains_key(name);
        let is_settled = |name| is_declared(name) || (choices.len() > 1 && self.implied.contains(name));
        if choices.is_empty() || choices.iter().any(is_settled) {
            return Ok(None);
        }
        choices.iter().find(|choice| target.has(choice)).map(Some).ok_or_else(|| choices.join(" or "))
    }
}

/// As a `#spirv.vce` attribute.
impl fmt::Display for Declared<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [capabilities, extensions] =
            [&self.capabilities, &self.extensions].map(|names| names.keys().cloned().collect::<Vec<_>>().join(", "));
        write!(f, "#spirv.vce<v1.{}, [{capabilities}], [{extensions}]>", self.minor_version)
    }
}
