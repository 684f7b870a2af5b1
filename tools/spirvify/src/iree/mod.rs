//! `spirvify iree-compile`: IREE's compiler, with our pass for each Vulkan dispatch. See `docs/iree.md`.
//!
//! The plugin cannot load into IREE, which holds another LLVM. So IREE runs up to its executables and
//! prints each one's IR on the way. Then it finishes, with our binaries in place of its own.

mod compiler;
mod dump;
mod executable;
mod rewrite;

use anyhow::{Context, Result, anyhow, ensure};
use compiler::IreeCompiler;
use spirvify_run::files;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct IreeArgs {
    /// The model and the flags for iree-compile; -o OUT.vmfb may stand anywhere among them
    #[arg(
        value_name = "MODEL.mlir -o OUT.vmfb FLAG",
        required = true,
        allow_hyphen_values = true
    )]
    arguments: Vec<OsString>,
}

struct Request {
    model: PathBuf,
    output: PathBuf,
    flags: Vec<OsString>,
}

impl Request {
    fn new(arguments: &[OsString]) -> Result<Self> {
        let (mut model, mut output, mut flags) = (None, None, Vec::new());
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            match argument.to_string_lossy().as_ref() {
                "-o" | "--output" => output = arguments.next().map(PathBuf::from),
                text if text.starts_with("-o=") => output = Some(text["-o=".len()..].into()),
                text if model.is_none() && (text == "-" || !text.starts_with('-')) => {
                    model = Some(argument.into())
                }
                _ => flags.push(argument.clone()),
            }
        }
        Ok(Self {
            model: model.context("name a model")?,
            output: output.context("name the output with -o")?,
            flags,
        })
    }
}

pub fn compile(args: &IreeArgs) -> Result<()> {
    let request = Request::new(&args.arguments)?;
    let scratch = tempfile::tempdir()?;
    let compiler = IreeCompiler::new(request.flags, scratch.path())?;
    let dumps = dump::vulkan_executables(&compiler.translate(&request.model)?)
        .map_err(|cause| anyhow!("{cause:#}; {}", compiler.versions()))?;
    let objects = scratch.path().join("objects");
    fs::create_dir(&objects)?;
    let binaries: Vec<_> = dumps
        .iter()
        .map(|dump| executable::convert(dump, &compiler))
        .collect::<Result<_>>()?;
    for (dump, binary) in dumps.iter().zip(&binaries) {
        fs::write(objects.join(format!("{}.spv", dump.executable)), binary)?;
    }

    let module = compiler.finish(&objects)?;
    // IREE only warns of a substitution that it could not make.
    for (dump, binary) in dumps.iter().zip(&binaries) {
        ensure!(
            memchr::memmem::find(&module, binary).is_some(),
            "IREE did not take our code for '{}'",
            dump.executable
        );
    }
    warn_if_idle(&request.model, binaries.len());
    files::write(&request.output, &module)
}

fn warn_if_idle(model: &Path, converted: usize) {
    if converted == 0 {
        eprintln!(
            "spirvify: warning: {} has no Vulkan dispatch to convert",
            files::name_of(model)
        );
    }
}
