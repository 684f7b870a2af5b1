//! Gives each file of a check a process of its own, so that a crash or a hang fails that file alone.
//! That worker is the same program with the subcommand `check-one`.

use crate::installation;
use anyhow::{Context, Result, ensure};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, thread};
use wait_timeout::ChildExt;

/// Starts each line on which a worker says what it is about to do.
const STAGE_MARK: &str = "\u{1}";

/// How a file fared. The number is the exit status of its worker.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed = 0,
    Failed = 1,
    /// Nothing of it applies to these targets or to this device.
    Skipped = 77,
}

impl Verdict {
    const ALL: [Self; 3] = [Self::Passed, Self::Failed, Self::Skipped];

    /// One failure fails all, and one pass outweighs any number of skips.
    pub fn of_all(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let verdicts: Vec<_> = verdicts.into_iter().collect();
        [Self::Failed, Self::Passed]
            .into_iter()
            .find(|it| verdicts.contains(it))
            .unwrap_or(Self::Skipped)
    }
}

impl From<Verdict> for ExitCode {
    fn from(verdict: Verdict) -> Self {
        Self::from(verdict as u8)
    }
}

/// For a worker: if it now crashes or hangs, the report says that it was doing this.
pub fn announce(stage: &str) {
    println!("{STAGE_MARK}{stage}");
}

/// For a worker: prints one result.
pub fn report(subject: &str, outcome: Result<()>) -> Verdict {
    match &outcome {
        Ok(()) => println!("PASS {subject}"),
        Err(error) => println!(
            "FAIL {subject}\n  {}",
            format!("{error:#}").replace('\n', "\n  ")
        ),
    }
    outcome.map_or(Verdict::Failed, |()| Verdict::Passed)
}

pub fn skip(subject: &str) -> Verdict {
    println!("SKIP {subject}");
    Verdict::Skipped
}

struct Report {
    text: String,
    verdict: Verdict,
}

/// Prints the files' reports in order, then the totals. `flags` are for the workers.
pub fn supervise(
    files: &[PathBuf],
    flags: &[String],
    timeout: Duration,
    one_at_a_time: bool,
) -> Result<Verdict> {
    let reports: Vec<OnceLock<Report>> = files.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_files = || {
        while let Some((index, file)) = files
            .iter()
            .enumerate()
            .nth(next.fetch_add(1, Ordering::Relaxed))
        {
            reports[index].get_or_init(|| check_file(file, flags, timeout));
        }
    };
    let workers = if one_at_a_time {
        1
    } else {
        thread::available_parallelism()?.get()
    };
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(take_files);
        }
        reports
            .iter()
            .try_for_each(|report| io::stdout().write_all(report.wait().text.as_bytes()))
    })?;

    let count = |verdict| {
        reports
            .iter()
            .filter(|report| report.wait().verdict == verdict)
            .count()
    };
    let [passed, failed, skipped] = Verdict::ALL.map(count);
    writeln!(
        io::stdout(),
        "{passed} passed, {failed} failed, {skipped} skipped"
    )?;
    ensure!(
        passed + failed > 0,
        "every file was skipped, so nothing was checked"
    );
    Ok(if failed == 0 {
        Verdict::Passed
    } else {
        Verdict::Failed
    })
}

fn check_file(file: &Path, flags: &[String], timeout: Duration) -> Report {
    let failure = |reason: String| format!("FAIL {}: {reason}\n", file.display());
    let (status, output) = match run_worker(file, flags, timeout) {
        Ok(finished) => finished,
        Err(error) => {
            return Report {
                text: failure(format!("{error:#}")),
                verdict: Verdict::Failed,
            };
        }
    };
    let stage = output
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix(STAGE_MARK))
        .unwrap_or("starting");
    let mut text: String = output
        .split_inclusive('\n')
        .filter(|line| !line.starts_with(STAGE_MARK))
        .collect();
    let verdict = Verdict::ALL
        .into_iter()
        .find(|&verdict| status.and_then(|s| s.code()) == Some(verdict as i32));
    match (status, verdict) {
        (None, _) => {
            text += &failure(format!(
                "timed out after {} s while {stage}",
                timeout.as_secs()
            ))
        }
        (Some(status), None) => text += &failure(format!("crashed while {stage} ({status})")),
        _ => {}
    }
    Report {
        text,
        verdict: verdict.unwrap_or(Verdict::Failed),
    }
}

/// Returns no status after a timeout, and all that the worker printed.
fn run_worker(
    file: &Path,
    flags: &[String],
    timeout: Duration,
) -> Result<(Option<ExitStatus>, String)> {
    let log = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(env::current_exe()?);
    command
        .arg("check-one")
        .args(flags)
        .arg("--")
        .arg(file)
        .envs(installation::driver_variable());
    command
        .stdout(log.as_file().try_clone()?)
        .stderr(log.as_file().try_clone()?);
    let mut worker = command.spawn().context("cannot start a worker")?;
    let status = worker.wait_timeout(timeout)?;
    if status.is_none() {
        worker.kill()?;
        worker.wait()?;
    }
    Ok((
        status,
        String::from_utf8_lossy(&fs::read(log.path())?).into_owned(),
    ))
}
