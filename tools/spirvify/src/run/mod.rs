//! `spirvify run`: runs a kernel or a function on Vulkan or OpenCL, with NumPy files in and out.

mod array;
mod npy;

use crate::check::Number;
use crate::driver::{Driver, open_driver};
use crate::execute::{Execution, Given};
use crate::reflection::{Argument, Reflection};
use crate::view::View;
use crate::{companions, compile, files, validate};
use anyhow::{Context, Result, anyhow, ensure};
use array::Array;
use spirvify::mlir::{OwnedContext, Type};
use spirvify_runtime::{Shader, Timing};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct RunArgs {
    /// MLIR, or with --reflection a binary
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// For each argument: a .npy file, `zeros`, `zeros:ROWSxCOLUMNS`, or a scalar's value
    #[arg(value_name = "ARGUMENT", allow_negative_numbers = true)]
    arguments: Vec<PathBuf>,
    /// Write the final contents of argument N; may be repeated
    #[arg(short, long, value_name = "N=OUT.npy", value_parser = parse_output)]
    output: Vec<(usize, PathBuf)>,
    /// The workgroups of a kernel in a gpu.module [default: what the file states]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_grid)]
    grid: Option<[u32; 3]>,
    /// Run N times from the same inputs, and print the least time of each kernel
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    time: Option<u32>,
    /// A part of the name of the device to use [default: the best]
    #[arg(long, value_name = "NAME", env = "SPIRVIFY_DEVICE")]
    device: Option<String>,
    /// What --reflect wrote for the binary IN
    #[arg(long, value_name = "FILE.json", conflicts_with = "Options")]
    reflection: Option<PathBuf>,
    #[command(flatten)]
    options: compile::Options,
}

fn parse_output(text: &str) -> Result<(usize, PathBuf)> {
    let (position, path) = text.split_once('=').context("write an argument's position, = and a file")?;
    Ok((position.parse()?, path.into()))
}

fn parse_grid(text: &str) -> Result<[u32; 3]> {
    let counts = text.split(',').map(str::parse).collect::<Result<Vec<u32>, _>>()?;
    counts.try_into().map_err(|_| anyhow!("a grid has three numbers"))
}

pub fn run(args: &RunArgs) -> Result<()> {
    companions::restart_with_drivers()?;
    let context = OwnedContext::default();
    let (shader, reflection) = load(&context, args)?;
    let mut arguments = read_arguments(&context, &reflection, args)?;
    let driver = open_driver(&shader, args.device.as_deref())?;
    let execution =
        Execution { reflection: &reflection, shader: &shader, grid: args.grid, rounds: args.time.unwrap_or(1) };
    let timings = execution.run(&*driver, &mut arguments)?;
    if args.time.is_some() {
        print_times(&*driver, &reflection, &timings)?;
    }
    let outputs = args.output.iter().map(|(position, path)| {
        let argument = &reflection.arguments[*position];
        Ok((path.as_path(), Array::gather(argument, &arguments[*position])?))
    });
    files::write_all(&outputs.collect::<Result<Vec<_>>>()?)
}

fn load(context: &OwnedContext, args: &RunArgs) -> Result<(Shader, Reflection)> {
    if let Some(path) = &args.reflection {
        let reflection = Reflection::parse(&files::read(path)?).with_context(|| files::name_of(path))?;
        return Ok((validate::stored(&files::read(&args.input)?)?, reflection));
    }
    let (code, target) = args.options.load(context, &args.input, args.device.as_deref())?;
    ensure!(code.host.is_none() || args.grid.is_none(), "a function has its own grids; --grid is for a gpu.module");
    ensure!(
        code.host.is_some() || code.kernels.len() == 1,
        "choose one kernel with --entry: {}",
        code.kernels.join(", ")
    );
    let shader = validate::validate(compile::compile(&code, &target)?.1, &target)?;
    let reflection = Reflection::new(&code, &target, &shader)?;
    Ok((shader, reflection))
}

fn read_arguments(context: &OwnedContext, reflection: &Reflection, args: &RunArgs) -> Result<Vec<Given>> {
    let (wanted, given) = (&reflection.arguments, args.arguments.len());
    let types: Vec<_> = wanted.iter().map(|argument| argument.ty.as_str()).collect();
    ensure!(given == wanted.len(), "it takes {} arguments ({}), but has {given}", wanted.len(), types.join(", "));
    for &(position, _) in &args.output {
        ensure!(position < given, "--output names argument {position}, but there are {given} arguments");
    }
    let read = |(position, (argument, word)): (usize, (&Argument, &PathBuf))| {
        read_argument(context, argument, word).with_context(|| format!("argument {position} ({})", argument.ty))
    };
    wanted.iter().zip(&args.arguments).enumerate().map(read).collect()
}

fn read_argument(context: &OwnedContext, argument: &Argument, word: &Path) -> Result<Given> {
    let text = word.to_string_lossy();
    let is_file = word.extension().is_some_and(|extension| extension == "npy");
    let array = match text.split_once(':').unwrap_or((&text, "")) {
        ("zeros", sizes) if !is_file => Array::zeros(argument, sizes)?,
        _ if argument.scalar && !is_file => return scalar(context, argument, &text),
        _ => npy::decode(files::read(word)?).with_context(|| format!("cannot read {text}"))?,
    };
    array.scatter(argument)
}

fn scalar(context: &OwnedContext, argument: &Argument, text: &str) -> Result<Given> {
    let ty = Type::parse(context.handle(), &argument.ty).context("that is not a type")?;
    let mut bytes = Number::of(ty).context("give it as a .npy file")?.parse(text)?.to_bytes_le();
    bytes.resize(argument.element_bits.div_ceil(8) as usize, 0);
    Ok(Given { bytes, view: View::default() })
}

fn print_times(driver: &dyn Driver, reflection: &Reflection, timings: &[Timing]) -> Result<()> {
    ensure!(timings.iter().all(|round| !round.dispatches.is_empty()), "{} cannot time dispatches", driver.name());
    println!("device: {}", driver.name());
    let print = |name: &str, time: &dyn Fn(&Timing) -> Duration| {
        println!("{name}: {:.3} ms", timings.iter().map(time).min().unwrap_or_default().as_secs_f64() * 1e3);
    };
    let entries: Vec<_> = reflection.dispatches.iter().map(|dispatch| &dispatch.entry).collect();
    let mut printed = HashSet::new();
    for &entry in entries.iter().filter(|&&entry| printed.insert(entry)) {
        let own = |round: &Timing| {
            entries.iter().zip(&round.dispatches).filter(|pair| *pair.0 == entry).map(|pair| pair.1).sum()
        };
        print(&format!("@{entry}"), &own);
    }
    print("total", &|round| round.dispatches.iter().sum());
    Ok(())
}
