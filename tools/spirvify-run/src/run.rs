//! Runs a program with NumPy files in and out.

use crate::array::Array;
use crate::number::Number;
use crate::{files, installation, npy};
use anyhow::{Context, Result, anyhow, ensure};
use spirvify_program::{Argument, Binary, Program, View, validate};
use spirvify_runtime::{Devices, HostBuffer, Settings, Timing, execute};
use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

const DEVICE_VARIABLE: &str = "SPIRVIFY_DEVICE";

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// A part of the name of the device to use [default: the best]
    #[arg(long, value_name = "NAME", env = DEVICE_VARIABLE)]
    device: Option<String>,
}

impl DeviceArgs {
    /// For a command that has no `--device`.
    pub fn from_environment() -> Self {
        Self {
            device: std::env::var(DEVICE_VARIABLE).ok(),
        }
    }

    pub fn open(&self) -> Result<Devices> {
        let mut devices = Devices::new(self.device.clone());
        devices.opencl_helper = installation::opencl_helper()?;
        devices.opencl_loader = installation::opencl_loader();
        Ok(devices)
    }

    /// The same choice, for another process.
    pub fn flags(&self) -> Vec<String> {
        self.device
            .iter()
            .map(|device| format!("--device={device}"))
            .collect()
    }
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// For each argument: a .npy file, `zeros`, `zeros:ROWSxCOLUMNS`, or a scalar's value
    #[arg(value_name = "ARGUMENT", allow_negative_numbers = true)]
    arguments: Vec<PathBuf>,
    /// Write the final contents of argument N; may be repeated
    #[arg(short, long, value_name = "N=OUT.npy", value_parser = parse_output)]
    output: Vec<(usize, PathBuf)>,
    /// The workgroups of a kernel in a gpu.module [default: what the file states]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_grid)]
    pub grid: Option<[u32; 3]>,
    /// Run N times from the same inputs, and print the least time of each kernel
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    time: Option<u32>,
    #[command(flatten)]
    pub device: DeviceArgs,
}

fn parse_output(text: &str) -> Result<(usize, PathBuf)> {
    let (position, path) = text
        .split_once('=')
        .context("write an argument's position, = and a file")?;
    Ok((position.parse()?, path.into()))
}

fn parse_grid(text: &str) -> Result<[u32; 3]> {
    let counts = text
        .split(',')
        .map(str::parse)
        .collect::<Result<Vec<u32>, _>>()?;
    counts
        .try_into()
        .map_err(|_| anyhow!("a grid has three numbers"))
}

/// Reads a stored program. Its binary is validated, unless the reflection's digest shows that it is as compiled.
pub fn load(binary: &Path, reflection: &Path) -> Result<Program> {
    let json = files::read(reflection)?;
    let binary =
        Binary::from_bytes(&files::read(binary)?).with_context(|| files::name_of(binary))?;
    let (program, is_as_compiled) =
        Program::from_json(&json, binary).with_context(|| files::name_of(reflection))?;
    if !is_as_compiled {
        validate::by_itself(&program.binary, &installation::validator())?;
    }
    Ok(program)
}

pub fn run(program: &Program, devices: &Devices, args: &RunArgs) -> Result<()> {
    program.check_runnable()?;
    let arguments = read_arguments(program, args)?;
    let mut driver = devices.load(&program.binary)?;
    let settings = Settings {
        grid: args.grid,
        rounds: args.time.unwrap_or(1),
    };
    let outcome = execute(program, &mut *driver, &arguments, settings)?;

    let mut outputs = Vec::new();
    for &(position, ref path) in &args.output {
        let array = Array::gather(
            &program.arguments[position],
            &arguments[position].view,
            &outcome.buffers[position],
        )?;
        outputs.push((path.as_path(), npy::encode(&array)?));
    }
    if args.time.is_some() {
        let timings = outcome.timings;
        files::write(
            Path::new("-"),
            times(&driver.name(), program, &timings)?.as_bytes(),
        )?;
    }
    files::write_all(&outputs)
}

fn read_arguments(program: &Program, args: &RunArgs) -> Result<Vec<HostBuffer<'static>>> {
    let (wanted, given) = (&program.arguments, args.arguments.len());
    let types: Vec<_> = wanted.iter().map(|argument| argument.ty.as_str()).collect();
    ensure!(
        given == wanted.len(),
        "it takes {} arguments ({}), but has {given}",
        wanted.len(),
        types.join(", ")
    );
    for &(position, _) in &args.output {
        ensure!(
            position < given,
            "--output names argument {position}, but there are {given} arguments"
        );
    }

    let mut buffers = Vec::new();
    for (position, (argument, word)) in wanted.iter().zip(&args.arguments).enumerate() {
        let buffer = read_argument(argument, word);
        buffers.push(buffer.with_context(|| format!("argument {position} ({})", argument.ty))?);
    }
    Ok(buffers)
}

fn read_argument(argument: &Argument, word: &Path) -> Result<HostBuffer<'static>> {
    let text = word.to_string_lossy();
    let is_file = word.extension().is_some_and(|extension| extension == "npy");
    let array = match text.split_once(':').unwrap_or((&text, "")) {
        ("zeros", sizes) if !is_file => Array::zeros(argument, sizes)?,
        _ if argument.scalar && !is_file => return scalar(argument, &text),
        _ => npy::decode(files::read(word)?).with_context(|| format!("cannot read {text}"))?,
    };
    array.scatter(argument)
}

fn scalar(argument: &Argument, text: &str) -> Result<HostBuffer<'static>> {
    let number = Number::of_scalar(argument).context("give it as a .npy file")?;
    let mut bytes = number.parse(text)?.to_bytes_le();
    bytes.resize(argument.element_bits.div_ceil(8) as usize, 0);
    Ok(HostBuffer {
        bytes: bytes.into(),
        view: View::default(),
    })
}

/// The least time, over all rounds, of the launches whose positions pass the test.
pub fn least_milliseconds(timings: &[Timing], counts: impl Fn(usize) -> bool) -> f64 {
    let of_round = |round: &Timing| -> Duration {
        round
            .launches
            .iter()
            .enumerate()
            .filter(|&(position, _)| counts(position))
            .map(|(_, time)| time)
            .sum()
    };
    timings
        .iter()
        .map(of_round)
        .min()
        .unwrap_or_default()
        .as_secs_f64()
        * 1e3
}

fn times(device: &str, program: &Program, timings: &[Timing]) -> Result<String> {
    ensure!(
        timings.iter().all(|round| !round.launches.is_empty()),
        "{device} cannot time dispatches"
    );
    let mut text = format!("device: {device}\n");
    let (entries, mut listed) = (program.entries(), HashSet::new());
    for &entry in entries.iter().filter(|&&entry| listed.insert(entry)) {
        writeln!(
            text,
            "@{entry}: {:.3} ms",
            least_milliseconds(timings, |launch| entries[launch] == entry)
        )?;
    }
    writeln!(
        text,
        "total: {:.3} ms",
        least_milliseconds(timings, |_| true)
    )?;
    Ok(text)
}
