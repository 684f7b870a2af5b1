//! Gives each file a process of its own, so that a crash or a hang fails that file alone.

use super::{CheckArgs, STAGE_MARK, Verdict};
use crate::companions;
use anyhow::{Context, Result};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, thread};
use wait_timeout::ChildExt;

struct Report {
    text: String,
    verdict: Verdict,
}

/// Prints the files' reports in order, then the totals.
pub fn supervise(args: &CheckArgs) -> Result<Verdict> {
    let reports: Vec<OnceLock<Report>> = args.files.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_files = || {
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < reports.len());
        while let Some(index) = take() {
            reports[index].get_or_init(|| check_file(&args.files[index], args));
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism()?.get() {
            scope.spawn(take_files);
        }
        reports.iter().try_for_each(|report| io::stdout().write_all(report.wait().text.as_bytes()))
    })?;
    let count = |verdict| reports.iter().filter(|report| report.wait().verdict == verdict).count();
    let [passed, failed, skipped] = Verdict::ALL.map(count);
    writeln!(io::stdout(), "{passed} passed, {failed} failed, {skipped} skipped")?;
    Ok(if failed == 0 { Verdict::Passed } else { Verdict::Failed })
}

fn check_file(file: &Path, args: &CheckArgs) -> Report {
    let failure = |reason: String| format!("FAIL {}: {reason}\n", file.display());
    let (status, output) = match run_worker(file, args) {
        Ok(finished) => finished,
        Err(error) => return Report { text: failure(format!("{error:#}")), verdict: Verdict::Failed },
    };
    let stage = output.lines().rev().find_map(|line| line.strip_prefix(STAGE_MARK)).unwrap_or("starting");
    let mut text: String = output.split_inclusive('\n').filter(|line| !line.starts_with(STAGE_MARK)).collect();
    let verdict = Verdict::ALL.into_iter().find(|&verdict| status.and_then(|s| s.code()) == Some(verdict as i32));
    match (status, verdict) {
        (None, _) => text += &failure(format!("timed out after {} s while {stage}", args.timeout)),
        (Some(status), None) => text += &failure(format!("crashed while {stage} ({status})")),
        _ => {}
    }
    Report { text, verdict: verdict.unwrap_or(Verdict::Failed) }
}

/// Returns no status after a timeout, and all that the worker printed.
fn run_worker(file: &Path, args: &CheckArgs) -> Result<(Option<ExitStatus>, String)> {
    let log = tempfile::NamedTempFile::new()?;
    let mut command = worker_command(file, args)?;
    command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
    let mut worker = command.spawn().context("cannot start a worker")?;
    let status = worker.wait_timeout(Duration::from_secs(args.timeout))?;
    if status.is_none() {
        worker.kill()?;
        worker.wait()?;
    }
    Ok((status, String::from_utf8_lossy(&fs::read(log.path())?).into_owned()))
}

fn worker_command(file: &Path, args: &CheckArgs) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg("check-one").arg(format!("--seed={}", args.seed));
    command.args(args.target.iter().map(|target| format!("--target={}", target.text)));
    command.arg(format!("--via={:?}", args.via).to_lowercase());
    command.args(args.passes.iter().map(|passes| format!("--passes={passes}")));
    command.args(args.entry.iter().map(|entry| format!("--entry={entry}")));
    command.args(args.device.iter().map(|device| format!("--device={device}")));
    command.arg("--").arg(file).envs(companions::driver_variable());
    Ok(command)
}
