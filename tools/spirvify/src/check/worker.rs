//! Checks one file: the expected values first, then a run for each target.

use super::args::{CheckArgs, Via};
use super::header::Header;
use super::llvm::Llvm;
use super::{cpu, inputs};
use crate::reflection::Reflection;
use crate::select::{DeviceCode, Form, container_of, find_symbol};
use crate::target::Target;
use anyhow::{Context, Result, bail, ensure};
use spirvify::mlir::{Module, Operation, OwnedContext, Type};
use spirvify_program::{Binary, Program};
use spirvify_run::case::stored::{self, StoredProgram};
use spirvify_run::case::{Case, Expected};
use spirvify_run::files;
use spirvify_run::supervisor::{Verdict, announce, report, skip};
use spirvify_runtime::Devices;
use spirvify_target::TargetName;
use std::path::Path;

const REFERENCE: &str = "reference";

/// Prints a line for each target of the one file that the supervisor names.
pub fn work(args: &CheckArgs) -> Verdict {
    let file = &args.files[0];
    check_file(file, args).unwrap_or_else(|error| report(&files::name_of(file), Err(error)))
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
        return Ok(skip(&name));
    }
    let header = Header::parse(&String::from_utf8_lossy(&bytes))?;
    let entry = match &code.kernels[..] {
        _ if code.host.is_some() => code.host.iter().map(|host| host.name.as_str()).collect(),
        [only] => only.clone(),
        all if all.iter().any(|name| name == "main") => "main".into(),
        all => bail!("no kernel is named @main; choose one with --entry: {}", all.join(", ")),
    };
    let types = argument_types(&source, &code, &entry)?;
    let mut case = inputs::case_of(&types, &header, args.seed)?;
    case.grid = code.host.is_none().then_some(header.grid);
    if let Some(function) = cpu_function(&source, &code, &entry) {
        announce("running on the CPU");
        let results = cpu::run(&source, function, &case).context("on the CPU")?;
        case.expected.extend(results.into_iter().enumerate().map(|(position, bytes)| Expected::computed(position, bytes)));
    }
    ensure!(!case.expected.is_empty(), "nothing to compare with: add a func.func @{REFERENCE} or an `// expect N:` line");
    if args.via == Via::Cpu {
        announce("running on the CPU after the passes");
        let results: Vec<_> = cpu::run(&checked, &entry, &case)?.into_iter().map(Into::into).collect();
        return Ok(report(&name, case.compare(&results, "after the passes")));
    }

    let targets: Vec<Option<TargetName>> = match (&args.target[..], &header.targets[..]) {
        ([], []) if code.own_target.is_some() => vec![None],
        ([], []) => vec![Some("full".parse()?), Some("base".parse()?)],
        ([], named) | (named, _) => named.iter().cloned().map(Some).collect(),
    };
    let devices: Devices = args.device.open()?;
    let (mut verdicts, mut exported) = (Vec::new(), Vec::new());
    for chosen in targets {
        let label = chosen.as_ref().map_or("its own target".into(), TargetName::to_string);
        if chosen.as_ref().is_some_and(|target| header.excludes(target)) {
            verdicts.push(skip(&format!("{name} [{label}]")));
            continue;
        }
        let target = Target::choose(&code, chosen.as_ref(), &devices)?;
        let distributed = if args.via == Via::Driver { code.distributed(&target, header.points)? } else { None };
        for (code, label) in [(&code, label.clone())].into_iter().chain(distributed.iter().map(|it| (it, format!("{label}, distributed")))) {
            let subject = format!("{name} [{label}]");
            let mut check = || -> Result<Verdict> {
                announce(&format!("compiling for {label}"));
                let (finished, words) = crate::compile::compile(code, &target)?;
                let binary = Binary::new(words)?;
                target.validate(&binary)?;
                let program: Program = Reflection::of_entry(code, &entry, &types, &target, &binary)?.into_program(binary)?;
                if args.export.is_some() {
                    exported.push(StoredProgram::new(&label, &program)?);
                    return Ok(report(&subject, Ok(())));
                }
                let runner = if args.via == Via::Llvm { "LLVM".into() } else { program.binary.flavor().api.to_string() };
                announce(&format!("running on {runner} for {label}"));
                if args.via == Via::Llvm {
                    return Ok(report(&subject, case.run(&program, &mut Llvm::new(finished)?, 1, &runner).map(drop)));
                }
                let mut driver = devices.load(&program.binary)?;
                if let Some(reason) = case.reason_to_skip(&*driver) {
                    return Ok(skip(&format!("{subject}: {reason}")));
                }
                Ok(report(&subject, case.run(&program, &mut *driver, 1, &runner).map(drop)))
            };
            verdicts.push(check().unwrap_or_else(|error| report(&subject, Err(error))));
        }
    }
    if let Some(folder) = args.export.as_ref().filter(|_| !exported.is_empty()) {
        stored::write(folder.as_ref(), &name, &case, exported)?;
    }
    Ok(Verdict::of_all(verdicts))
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
