//! Compiles one case for each of its targets, and runs or exports each program.

use super::args::{CheckArgs, Via};
use super::code::Code;
use super::header::Header;
use super::llvm::Llvm;
use crate::options;
use anyhow::Result;
use spirvify::Options;
use spirvify_mlir::OwnedContext;
use spirvify_run::case::Case;
use spirvify_run::case::stored::{self, StoredProgram};
use spirvify_run::supervisor::{Verdict, announce, report, skip};
use spirvify_runtime::{Devices, Driver};
use spirvify_target::TargetName;

pub struct TargetRuns<'a> {
    pub file: &'a str,
    pub args: &'a CheckArgs,
    pub header: &'a Header,
    pub code: &'a Code<'a>,
    pub case: &'a Case,
    pub context: &'a OwnedContext,
    pub devices: Devices,
}

impl TargetRuns<'_> {
    /// Prints a line for each program.
    pub fn check_all(&self) -> Result<Verdict> {
        let (mut verdicts, mut exported) = (Vec::new(), Vec::new());
        for name in self.targets()? {
            verdicts.push(self.check_target(name.as_ref(), &mut exported));
        }
        if let Some(folder) = &self.args.export
            && !exported.is_empty()
        {
            stored::write(folder.as_ref(), self.file, self.case, exported)?;
        }
        Ok(Verdict::of_all(verdicts))
    }

    /// `None` is the file's own target.
    fn targets(&self) -> Result<Vec<Option<TargetName>>> {
        Ok(match (&self.args.target[..], &self.header.targets[..]) {
            ([], []) if self.code.has_own_target() => vec![None],
            ([], []) => vec![Some("full".parse()?), Some("base".parse()?)],
            ([], named) | (named, _) => named.iter().cloned().map(Some).collect(),
        })
    }

    /// A function with parallel loops is checked twice: on one invocation, and on the grid.
    fn check_target(
        &self,
        name: Option<&TargetName>,
        exported: &mut Vec<StoredProgram>,
    ) -> Verdict {
        let label = name.map_or("its own target".into(), TargetName::to_string);
        if name.is_some_and(|name| self.header.excludes(name)) {
            return skip(&self.subject(&label));
        }
        let target = match name
            .map(|name| options::target_named(name, &self.devices))
            .transpose()
        {
            Ok(target) => target,
            Err(error) => return report(&self.subject(&label), Err(error)),
        };

        let mut check = |label: &str, options| {
            let outcome = self.check_program(label, options, exported);
            outcome.unwrap_or_else(|error| report(&self.subject(label), Err(error)))
        };
        let sequential = Options {
            target,
            sequential: true,
            verify: true,
            ..options::defaults()
        };
        let mut verdicts = vec![check(&label, sequential.clone())];
        if self.args.via == Via::Driver && self.code.has_parallel_loops() {
            let distributed = Options {
                sequential: false,
                points: self.header.points,
                ..sequential
            };
            verdicts.push(check(&format!("{label}, distributed"), distributed));
        }
        Verdict::of_all(verdicts)
    }

    /// The caller reports an error.
    fn check_program(
        &self,
        label: &str,
        options: Options,
        exported: &mut Vec<StoredProgram>,
    ) -> Result<Verdict> {
        let subject = self.subject(label);
        announce(&format!("compiling for {label}"));
        let (program, finished) = self.code.compile(options)?;
        if self.args.export.is_some() {
            exported.push(StoredProgram::new(label, &program)?);
            return Ok(report(&subject, Ok(())));
        }

        let is_via_llvm = self.args.via == Via::Llvm;
        let runner = if is_via_llvm {
            "LLVM".into()
        } else {
            program.binary.flavor().api.to_string()
        };
        announce(&format!("running on {runner} for {label}"));
        let mut driver: Box<dyn Driver> = if is_via_llvm {
            Box::new(Llvm::new(self.context, finished)?)
        } else {
            self.devices.load(&program.binary)?
        };
        if let Some(reason) = self.case.reason_to_skip(&*driver) {
            return Ok(skip(&format!("{subject}: {reason}")));
        }
        self.case.run(&program, &mut *driver, 1, &runner)?;
        Ok(report(&subject, Ok(())))
    }

    /// What a line of the report is about.
    fn subject(&self, label: &str) -> String {
        format!("{} [{label}]", self.file)
    }
}
