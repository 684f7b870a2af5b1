//! Runs the stock `iree-compile`, in two halves.

use super::dump::{APPROXIMATION, CONVERSION};
use anyhow::{Context, Result, bail, ensure};
use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TESTED_VERSIONS: &str = "3.14";

/// The starts of the flags that would disturb the two runs.
const RESERVED_FLAGS: &[&str] = &[
    "compile-from",
    "compile-mode",
    "compile-to",
    "iree-hal-substitute-executable-object",
    "mlir-elide-",
    "mlir-print-ir-",
    "output-format",
    "split-input-file",
];

pub struct IreeCompiler<'a> {
    program: PathBuf,
    flags: Vec<OsString>,
    scratch: &'a Path,
}

impl<'a> IreeCompiler<'a> {
    pub fn new(flags: Vec<OsString>, scratch: &'a Path) -> Result<Self> {
        for flag in flags
            .iter()
            .map(|flag| flag.to_string_lossy())
            .filter(|flag| flag.starts_with('-'))
        {
            let name = flag.trim_start_matches('-');
            let is_default = ["compile-mode=std", "output-format=vm-bytecode"].contains(&name);
            if !is_default
                && RESERVED_FLAGS
                    .iter()
                    .any(|reserved| name.starts_with(reserved))
            {
                bail!(
                    "{flag} cannot be used here: spirvify iree-compile chooses the phases, dumps and output format"
                );
            }
        }
        let program = env::var_os("SPIRVIFY_IREE_COMPILE")
            .unwrap_or_else(|| "iree-compile".into())
            .into();
        Ok(Self {
            program,
            flags,
            scratch,
        })
    }

    /// Compiles the executables, and returns the folder with their IR.
    pub fn translate(&self, model: &Path) -> Result<PathBuf> {
        let dumps = self.scratch.join("dumps");
        fs::create_dir(&dumps)?;
        let mut command = self.command(model, &self.translated());
        command.args(["--compile-to=executable-targets", "--emit-mlir-bytecode"]);
        command.arg("--mlir-print-ir-tree-dir").arg(&dumps);
        command
            .args([APPROXIMATION, CONVERSION].map(|pass| format!("--mlir-print-ir-before={pass}")));
        self.run(command.args([
            "--mlir-print-op-generic",
            "--mlir-print-local-scope",
            "--mlir-print-debuginfo",
        ]))?;
        Ok(dumps)
    }

    /// Returns the VM module, with each `NAME.spv` in `objects` as the code of the executable `NAME`.
    pub fn finish(&self, objects: &Path) -> Result<Vec<u8>> {
        let module = self.scratch.join("module.vmfb");
        let mut command = self.command(&self.translated(), &module);
        command.args([
            "--compile-from=executable-targets",
            "--iree-hal-substitute-executable-objects-from",
        ]);
        self.run(command.arg(objects))?;
        fs::read(&module).context("iree-compile wrote no module")
    }

    fn version(&self) -> Option<String> {
        let text = String::from_utf8(
            Command::new(&self.program)
                .arg("--version")
                .output()
                .ok()?
                .stdout,
        )
        .ok()?;
        Some(
            text.split_once("compiler version ")?
                .1
                .split_whitespace()
                .next()?
                .to_owned(),
        )
    }

    fn translated(&self) -> PathBuf {
        self.scratch.join("translated.mlirbc")
    }

    fn command(&self, input: &Path, output: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command
            .arg(input)
            .args(&self.flags)
            .arg("-o")
            .arg(output)
            .stdin(Stdio::inherit())
            .stdout(Stdio::inherit());
        command
    }

    /// Passes IREE's messages on, apart from its note on each substitution.
    fn run(&self, command: &mut Command) -> Result<()> {
        let program = self.program.display();
        let output = command.output().with_context(|| {
            format!("cannot run {program} (pip install iree-base-compiler, or set SPIRVIFY_IREE_COMPILE)")
        })?;
        let messages = String::from_utf8_lossy(&output.stderr);
        messages
            .lines()
            .filter(|line| !line.starts_with("NOTE: hal.executable"))
            .for_each(|line| eprintln!("{line}"));
        ensure!(
            output.status.success(),
            "{program} failed ({}); {}",
            output.status,
            self.versions()
        );
        Ok(())
    }

    /// For a message about a failure that another version of IREE could cause.
    pub fn versions(&self) -> String {
        let found = self
            .version()
            .unwrap_or_else(|| "of an unknown version".into());
        format!("this is IREE {found}, and spirvify is tested with {TESTED_VERSIONS}")
    }
}
