//! The least that a module must declare to meet its needs on a target.

use super::Need;
use rustc_hash::FxHashSet;
use spirvify_mlir::{Attribute, Availability, Context, Operation, capability_name};
use spirvify_target::{Capability, Target, Version, implied_capabilities};
use std::collections::BTreeMap;

/// Each declaration comes with the op that first needed it.
#[derive(Default)]
pub struct Declared<'c> {
    pub version: Version,
    pub version_cause: Option<Operation<'c>>,
    /// The last version that has every op, and the op that ends there.
    pub last_version: Option<(Version, Operation<'c>)>,
    /// In the order of the dialect's names for them.
    pub capabilities: BTreeMap<String, (Capability, Operation<'c>)>,
    pub extensions: BTreeMap<String, Operation<'c>>,
    implied: FxHashSet<Capability>,
}

impl<'c> Declared<'c> {
    /// `None` after an error at each op that lies outside the target.
    pub fn for_ops_in(root: Operation<'c>, target: &Target) -> Option<Self> {
        let (declared, unmet) = Self::meeting(Need::of_all_in(root), target);
        for (op, message) in &unmet {
            op.location().emit_error(message);
        }
        unmet.is_empty().then_some(declared)
    }

    /// Also returns what cannot be met, with each message once.
    pub fn meeting(
        mut needs: Vec<Need<'c>>,
        target: &Target,
    ) -> (Self, Vec<(Operation<'c>, String)>) {
        // A choice is made only after all that leaves none, which may settle it.
        needs.sort_by_key(|need| {
            need.availability
                .capabilities
                .len()
                .max(need.availability.extensions.len())
                > 1
        });
        let (mut declared, mut unmet, mut said) =
            (Self::default(), Vec::new(), FxHashSet::default());
        for Need {
            op,
            subject,
            availability,
        } in needs
        {
            if let Err(missing) = declared.add(&availability, op, target) {
                let message = format!(
                    "{subject} needs {missing}, which the target lacks; add it if the device has it"
                );
                unmet.extend(said.insert(message.clone()).then_some((op, message)));
            }
        }
        let needed = declared.version;
        if let Some((last, op)) = declared.last_version.filter(|&(last, _)| last < needed) {
            unmet.push((
                op,
                format!(
                    "'{}' ends with SPIR-V {last}, but the module needs {needed}",
                    op.name()
                ),
            ));
        }
        declared
            .extensions
            .retain(|extension, _| !needed.includes(extension));
        (declared, unmet)
    }

    /// The error names what is missing.
    fn add(
        &mut self,
        needs: &Availability,
        op: Operation<'c>,
        target: &Target,
    ) -> Result<(), String> {
        self.add_one_capability(&needs.capabilities, op, target)?;
        self.add_one_extension(&needs.extensions, op, target)?;
        if needs.version > target.version() {
            return Err(format!("SPIR-V {}", needs.version));
        }
        if needs.version > self.version {
            (self.version, self.version_cause) = (needs.version, Some(op));
        }
        if let Some(last) = needs.last_version
            && self.last_version.is_none_or(|(so_far, _)| last < so_far)
        {
            self.last_version = Some((last, op));
        }
        Ok(())
    }

    /// The first that the target has, unless one is there already. A capability that is needed by name is
    /// declared even if another implies it.
    fn add_one_capability(
        &mut self,
        choices: &[Capability],
        op: Operation<'c>,
        target: &Target,
    ) -> Result<(), String> {
        let is_declared = |choice: &Capability| {
            self.capabilities
                .values()
                .any(|(declared, _)| declared == choice)
        };
        let is_settled =
            |choice| is_declared(choice) || (choices.len() > 1 && self.implied.contains(choice));
        if choices.is_empty() || choices.iter().any(is_settled) {
            return Ok(());
        }
        let Some(&chosen) = choices.iter().find(|&&choice| target.has(choice)) else {
            return Err(Vec::from_iter(choices.iter().copied().map(capability_name)).join(" or "));
        };
        self.add(&Availability::of_capability(chosen), op, target)?;
        self.capabilities
            .insert(capability_name(chosen), (chosen, op));
        self.implied.extend(implied_capabilities(chosen));
        Ok(())
    }

    fn add_one_extension(
        &mut self,
        choices: &[String],
        op: Operation<'c>,
        target: &Target,
    ) -> Result<(), String> {
        if choices.is_empty()
            || choices
                .iter()
                .any(|choice| self.extensions.contains_key(choice))
        {
            return Ok(());
        }
        let chosen = choices
            .iter()
            .find(|choice| target.has_extension(choice))
            .ok_or_else(|| choices.join(" or "))?;
        self.extensions.insert(chosen.clone(), op);
        Ok(())
    }

    /// As a `#spirv.vce`.
    pub fn triple(&self, context: Context<'c>) -> Attribute<'c> {
        let capabilities: Vec<_> = self
            .capabilities
            .values()
            .map(|&(capability, _)| capability)
            .collect();
        let extensions: Vec<_> = self.extensions.keys().cloned().collect();
        Attribute::triple(context, self.version, &capabilities, &extensions)
            .expect("the dialect named each of them")
    }
}
