//! A case with its compiled programs in one `.case` file, which a machine without MLIR can check.
//! The file is MessagePack with the field names below, compressed with gzip.

use super::test_case::Case;
use crate::files;
use crate::run::{DeviceArgs, least_milliseconds};
use crate::supervisor::{Verdict, announce, report, skip};
use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use spirvify_program::{Binary, Program};
use spirvify_runtime::Devices;
use spirvify_target::{Api, Target};
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const EXTENSION: &str = "case";

#[derive(Serialize, Deserialize)]
struct File<C> {
    version: u32,
    /// The source's path.
    name: String,
    case: C,
    programs: Vec<StoredProgram>,
}

/// What every version of the file starts with.
#[derive(Deserialize)]
struct Heading {
    version: u32,
}

#[derive(Serialize, Deserialize)]
pub struct StoredProgram {
    /// Its target, and how it was compiled.
    label: String,
    binary: ByteBuf,
    reflection: String,
}

impl StoredProgram {
    pub fn new(label: &str, program: &Program) -> Result<Self> {
        Ok(Self {
            label: label.into(),
            binary: program.binary.to_bytes().into(),
            reflection: program.to_json()?,
        })
    }
}

/// The file is named after the source's path, so that sources in different folders stay apart.
pub fn write(folder: &Path, name: &str, case: &Case, programs: Vec<StoredProgram>) -> Result<()> {
    let parts: Vec<_> = name
        .split('/')
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    let stem = parts.join("-");
    let path = folder.join(format!(
        "{}.{EXTENSION}",
        stem.strip_suffix(".mlir").unwrap_or(&stem)
    ));
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;

    // Most of a large case is buffers of regular values, which shrink to a tenth.
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&rmp_serde::to_vec_named(&File {
        version: VERSION,
        name: name.into(),
        case,
        programs,
    })?)?;
    files::write(&path, &encoder.finish()?)
}

/// The cases in these folders, in order. A path that is not a folder is a case itself.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let mut cases = fs::read_dir(path)?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        cases.retain(|case| {
            case.extension()
                .is_some_and(|extension| extension == EXTENSION)
        });
        ensure!(
            !cases.is_empty(),
            "{} has no .{EXTENSION} file; `spirvify check --export` writes them",
            path.display()
        );
        cases.sort();
        found.extend(cases);
    }
    Ok(found)
}

/// Prints a line for each of the file's programs.
pub fn check(path: &Path, device: &DeviceArgs, rounds: Option<u32>) -> Verdict {
    let check_all = || -> Result<Verdict> {
        announce("reading the file");
        let (file, devices) = (read(path)?, device.open()?);
        let check_one = |stored: &StoredProgram| {
            let subject = format!("{} [{}]", file.name, stored.label);
            announce(&format!("running for {}", stored.label));
            check_program(&subject, &file.case, stored, &devices, rounds)
                .unwrap_or_else(|e| report(&subject, Err(e)))
        };
        Ok(Verdict::of_all(file.programs.iter().map(check_one)))
    };
    check_all().unwrap_or_else(|error| report(&files::name_of(path), Err(error)))
}

fn read(path: &Path) -> Result<File<Case>> {
    let compressed = files::read(path)?;
    let (mut decoder, mut bytes) = (GzDecoder::new(&compressed[..]), Vec::new());
    ensure!(decoder.header().is_some(), "it is not an exported case");
    decoder.read_to_end(&mut bytes).context("it is damaged")?;

    let Heading { version } =
        rmp_serde::from_slice(&bytes).context("it is not an exported case")?;
    ensure!(
        version == VERSION,
        "it has version {version}, but this spirvify-run reads version {VERSION}"
    );
    let file: File<Case> = rmp_serde::from_slice(&bytes).context("it is damaged")?;
    file.case.check_sizes()?;
    Ok(file)
}

fn check_program(
    subject: &str,
    case: &Case,
    stored: &StoredProgram,
    devices: &Devices,
    rounds: Option<u32>,
) -> Result<Verdict> {
    let (program, _) = Program::from_json(
        stored.reflection.as_bytes(),
        Binary::from_bytes(&stored.binary)?,
    )?;
    // The programs were compiled without knowing this device.
    let api = program.binary.flavor().api;
    if api == Api::Vulkan
        && let Some(lacking) = first_lack(&program.binary, &devices.vulkan_target()?)
    {
        return Ok(skip(&format!(
            "{subject}: {} lacks {lacking}",
            devices.vulkan_name()?
        )));
    }
    let mut driver = devices.load(&program.binary)?;
    if let Some(reason) = case.reason_to_skip(&*driver) {
        return Ok(skip(&format!("{subject}: {reason}")));
    }
    let timings = case.run(
        &program,
        &mut *driver,
        rounds.unwrap_or(1),
        &api.to_string(),
    )?;
    let time = rounds.map(|_| format!(": {:.4} ms", least_milliseconds(&timings, |_| true)));
    Ok(report(
        &format!("{subject}{}", time.unwrap_or_default()),
        Ok(()),
    ))
}

fn first_lack(binary: &Binary, target: &Target) -> Option<String> {
    if binary.version() > target.version() {
        return Some(format!("SPIR-V {}", binary.version()));
    }
    binary
        .capabilities()
        .iter()
        .find(|&&capability| !target.has(capability))
        .map(|lacking| format!("{lacking:?}"))
}
