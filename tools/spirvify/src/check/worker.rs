//! Checks one file: the expected values first, then a run for each target.

use super::buffer::{Buffer, Memory};
use super::compare::{self, Expected};
use super::header::Header;
use super::llvm::Llvm;
use super::{CheckArgs, STAGE_MARK, Verdict, Via, cpu};
use crate::driver::{Driver, open_driver};
use crate::execute::{Execution, Given};
use crate::reflection::Reflection;
use crate::select::{DeviceCode, Form, container_of, find_symbol};
use crate::target::{Target, TargetChoice};
use crate::{compile, files, validate};
use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigUint;
use spirvify::mlir::{Module, Operation, OwnedContext, Type};
use spirvify_runtime::Shader;
use std::cell::OnceCell;
use std::path::Path;

const REFERENCE: &str = "reference";

/// Prints a line for each target of the one file that the supervisor names.
pub fn work(args: &CheckArgs) -> Verdict {
    let file = &args.files[0];
    check_file(file, args).unwrap_or_else(|error| report(&files::name_of(file), Err(error)))
}

fn announce(stage: &str) {
    println!("{STAGE_MARK}{stage}");
}

fn report(subject: &str, outcome: Result<()>) -> Verdict {
    match &outcome {
        Ok(()) => println!("PASS {subject}"),
        Err(error) => println!("FAIL {subject}\n  {}", format!("{error:#}").replace('\n', "\n  ")),
    }
    outcome.map_or(Verdict::Failed, |()| Verdict::Passed)
}

fn check_file(file: &Path, args: &CheckArgs) -> Result<Verdict> {
    announce("reading the file");
    let (name, bytes) = (files::name_of(file), files::read(file)?);
    let context = OwnedContext::default();
    let source = context.parse(&name, &bytes)?;
    let mut checked = source.clone();
    args.passes.iter().try_for_each(|passes| checked.run(passes))?;
    let code = DeviceCode::select(checked.clone(), args.entry.as_deref())?;
    if args.via != Via::Driver && code.form == Form::GpuModule {
        println!("SKIP {name}");
        return Ok(Verdict::Skipped);
    }
    let case = Case::new(&source, &code, Header::parse(&String::from_utf8_lossy(&bytes))?, args)?;
    if args.via == Via::Cpu {
        return Ok(report(&name, case.check_on_cpu(&checked)));
    }
    let mut verdicts = Vec::new();
    for target in case.targets()? {
        let label = target.as_ref().map_or("its own target", |target| &target.text);
        if target.as_ref().is_some_and(|target| case.header.excludes(target.named)) {
            println!("SKIP {name} [{label}]");
        } else {
            verdicts.extend(case.check_both_ways(&name, target.as_ref(), label));
        }
    }
    Ok([Verdict::Failed, Verdict::Passed].into_iter().find(|v| verdicts.contains(v)).unwrap_or(Verdict::Skipped))
}

struct Case<'a> {
    args: &'a CheckArgs,
    header: Header,
    code: &'a DeviceCode<'a>,
    entry: String,
    buffers: Vec<Buffer<'a>>,
    /// The bits of each scalar of each buffer.
    inputs: Vec<Vec<BigUint>>,
    expected: Vec<Expected>,
    /// For Vulkan and for OpenCL.
    drivers: [OnceCell<Result<Box<dyn Driver>>>; 2],
}

impl<'a> Case<'a> {
    fn new(source: &'a Module<'a>, code: &'a DeviceCode<'a>, header: Header, args: &'a CheckArgs) -> Result<Self> {
        let entry = match &code.kernels[..] {
            _ if code.host.is_some() => code.host.iter().map(|host| host.name.as_str()).collect(),
            [only] => only.clone(),
            all if all.iter().any(|name| name == "main") => "main".into(),
            all => bail!("no kernel is named @main; choose one with --entry: {}", all.join(", ")),
        };
        let buffers = Buffer::of_arguments(&argument_types(source, code, &entry)?, &header)?;
        let mut random = fastrand::Rng::with_seed(args.seed);
        let inputs =
            buffers.iter().map(|buffer| buffer.initial_values(&header, &mut random)).collect::<Result<Vec<_>>>()?;

        let mut expected = Expected::stated(&buffers, &header)?;
        if let Some(function) = cpu_function(source, code, &entry) {
            announce("running on the CPU");
            let results = cpu::run(source, function, &buffers, &inputs).context("on the CPU")?;
            expected.extend(Expected::computed(results));
        }
        ensure!(
            !expected.is_empty(),
            "nothing to compare with: add a func.func @{REFERENCE} or an `// expect N:` line"
        );
        Ok(Self { args, header, code, entry, buffers, inputs, expected, drivers: Default::default() })
    }

    /// `None` is the file's own target.
    fn targets(&self) -> Result<Vec<Option<TargetChoice>>> {
        let names = match (&self.args.target[..], &self.header.targets[..]) {
            ([], []) if self.code.own_target.is_some() => return Ok(vec![None]),
            ([], []) => vec!["full", "base"],
            ([], named) => named.iter().map(|target| target.name).collect(),
            (chosen, _) => return Ok(chosen.iter().cloned().map(Some).collect()),
        };
        names.into_iter().map(|name| name.parse().map(Some)).collect()
    }

    /// A function with parallel nests runs once on one invocation, and once on the grid.
    fn check_both_ways(&self, file: &str, chosen: Option<&TargetChoice>, label: &str) -> Vec<Verdict> {
        let target = match Target::choose(self.code, chosen, self.args.device.as_deref()) {
            Ok(target) => target,
            Err(error) => return vec![report(&format!("{file} [{label}]"), Err(error))],
        };
        let mut verdicts = vec![report(&format!("{file} [{label}]"), self.check(self.code, &target, label))];
        if self.args.via == Via::Driver
            && let Some(code) = self.code.distributed(&target, self.header.points).transpose()
        {
            let label = format!("{label}, distributed");
            verdicts
                .push(report(&format!("{file} [{label}]"), code.and_then(|code| self.check(&code, &target, &label))));
        }
        verdicts
    }

    fn check(&self, code: &DeviceCode<'_>, target: &Target, label: &str) -> Result<()> {
        announce(&format!("compiling for {label}"));
        code.module.verify()?;
        let (finished, words) = compile::compile(code, target)?;
        finished.verify()?;
        let shader = validate::validate(words, target)?;
        let types: Vec<_> = self.buffers.iter().map(|buffer| buffer.ty).collect();
        let reflection = Reflection::of_entry(code, &self.entry, &types, target, &shader)?;
        let grid = code.host.is_none().then_some(self.header.grid);
        let execution = Execution { reflection: &reflection, shader: &shader, grid, rounds: 1 };

        let api = if target.is_opencl() { "OpenCL" } else { "Vulkan" };
        let runner = if self.args.via == Via::Llvm { "LLVM" } else { api };
        announce(&format!("running on {runner} for {label}"));
        let results = match self.args.via {
            Via::Llvm => self.results(&execution, &Llvm::new(finished)?)?,
            _ => self.results(&execution, self.driver(&shader, target.is_opencl())?)?,
        };
        compare::all(&self.buffers, &self.expected, &results, self.header.tolerance, runner)
    }

    fn check_on_cpu(&self, checked: &Module<'_>) -> Result<()> {
        announce("running on the CPU after the passes");
        let results = cpu::run(checked, &self.entry, &self.buffers, &self.inputs)?;
        compare::all(&self.buffers, &self.expected, &results, self.header.tolerance, "after the passes")
    }

    fn driver(&self, shader: &Shader, is_opencl: bool) -> Result<&dyn Driver> {
        let driver =
            self.drivers[usize::from(is_opencl)].get_or_init(|| open_driver(shader, self.args.device.as_deref()));
        driver.as_deref().map_err(|error| anyhow::anyhow!("{error:#}"))
    }

    fn results(&self, execution: &Execution<'_>, driver: &dyn Driver) -> Result<Vec<Vec<BigUint>>> {
        let given = |(buffer, values): (&Buffer, &Vec<_>)| Given {
            bytes: buffer.encode(values, Memory::Device),
            view: buffer.view.clone(),
        };
        let mut contents: Vec<_> = self.buffers.iter().zip(&self.inputs).map(given).collect();
        execution.run(driver, &mut contents)?;
        Ok(self.buffers.iter().zip(&contents).map(|(b, given)| b.decode(&given.bytes, Memory::Device)).collect())
    }
}

/// The name of the function that computes the expected values, if there is one.
fn cpu_function<'a>(source: &Module<'_>, code: &DeviceCode<'_>, entry: &'a str) -> Option<&'a str> {
    let has_reference = find_symbol(source.operation(), REFERENCE).is_some_and(|op| op.name() == "func.func");
    let runs_on_cpu = code.host.as_ref().is_some_and(|host| !host.has_own_launches());
    if has_reference { Some(REFERENCE) } else { runs_on_cpu.then_some(entry) }
}

/// A converted kernel has lost its memref types, so it takes those of the reference.
fn argument_types<'c>(source: &'c Module<'_>, code: &'c DeviceCode<'_>, entry: &str) -> Result<Vec<Type<'c>>> {
    let signature = |module, name| find_symbol(module, name).map(Operation::signature);
    let module =
        code.host.as_ref().map_or_else(|| container_of(code.module.operation()), |host| host.launches.operation());
    let kernel = signature(module, entry).filter(|_| code.form != Form::SpirvModule);
    let reference = signature(source.operation(), REFERENCE);
    if let Some((kernel, reference)) = kernel.as_ref().zip(reference.as_ref()) {
        ensure!(kernel == reference, "@{REFERENCE} and @{entry} must have the same type");
    }
    let (arguments, results) =
        kernel.or(reference).with_context(|| format!("a spirv.module needs a func.func @{REFERENCE}"))?;
    ensure!(results.is_empty(), "@{REFERENCE} must not return a value");
    Ok(arguments)
}
