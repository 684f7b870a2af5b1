//! Turns a panic into its report, since unwinding into C++ would abort the host.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// `Some` inside [`catch`]. The panic hook leaves its report here.
    static REPORT: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn catch<R>(run: impl FnOnce() -> R) -> Result<R, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = REPORT.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    let report = REPORT.replace(outer).unwrap_or_default();
    outcome.map_err(|_| report)
}

fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if REPORT.take().is_none() {
            return previous(panic);
        }
        let mut report = panic.to_string().replacen('\n', " ", 1);
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            report += &format!("\n{backtrace}");
        }
        REPORT.set(Some(report));
    }));
}
