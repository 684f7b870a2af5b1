//! Checks one file: the expected values first, then a run for each target.

use super::args::{CheckArgs, Via};
use super::code::{Code, REFERENCE};
use super::header::Header;
use super::targets::TargetRuns;
use super::{cpu, inputs};
use anyhow::{Context, Result, ensure};
use spirvify::select::Form;
use spirvify::{Compiler, Source};
use spirvify_mlir::{Module, OwnedContext};
use spirvify_run::case::{Case, Expected};
use spirvify_run::files;
use spirvify_run::supervisor::{Verdict, announce, report, skip};
use std::path::Path;

/// Prints a line for each target of the one file that the supervisor names.
pub fn work(args: &CheckArgs) -> Verdict {
    let file = &args.files[0];
    check_file(file, args).unwrap_or_else(|error| report(&files::name_of(file), Err(error)))
}

fn check_file(file: &Path, args: &CheckArgs) -> Result<Verdict> {
    announce("reading the file");
    let (name, bytes) = (files::name_of(file), files::read(file)?);
    let compiler = Compiler::default();
    let context = &compiler.context;
    let source = compiler.parse(Source {
        name: &name,
        bytes: &bytes,
    })?;

    // The expected values come from the source, so the passes run on a copy.
    let mut checked = source.clone();
    if let Some(passes) = &args.passes {
        context.check(checked.root().run(passes))?;
    }
    let code = Code::select(&compiler, checked.clone(), args.entry.as_deref())?;
    if args.via != Via::Driver && code.form == Form::GpuModule {
        return Ok(skip(&name));
    }

    let header = Header::parse(&String::from_utf8_lossy(&bytes))?;
    let case = make_case(context, &source, &code, &header, args.seed)?;
    if args.via == Via::Cpu {
        announce("running on the CPU after the passes");
        let results = cpu::run(context, &checked, code.entry()?, &case)?;
        let results: Vec<_> = results.into_iter().map(Into::into).collect();
        return Ok(report(&name, case.compare(&results, "after the passes")));
    }

    let devices = args.device.open()?;
    TargetRuns {
        file: &name,
        args,
        header: &header,
        code: &code,
        case: &case,
        context,
        devices,
    }
    .check_all()
}

/// The inputs, and what the header and the CPU expect of them.
fn make_case(
    context: &OwnedContext,
    source: &Module<'_>,
    code: &Code<'_>,
    header: &Header,
    seed: u64,
) -> Result<Case> {
    let mut case = inputs::case_of(&code.argument_types(source)?, header, seed)?;
    // A function has its own grids.
    case.grid = (code.form != Form::Function).then_some(header.grid);

    if let Some(function) = code.cpu_function(source)? {
        announce("running on the CPU");
        let results = cpu::run(context, source, function, &case).context("on the CPU")?;
        for (position, bytes) in results.into_iter().enumerate() {
            case.expected.push(Expected::computed(position, bytes));
        }
    }
    ensure!(
        !case.expected.is_empty(),
        "nothing to compare with: add a func.func @{REFERENCE} or an `// expect N:` line"
    );
    Ok(case)
}
