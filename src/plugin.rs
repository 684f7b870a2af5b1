//! The list of passes, and their way into MLIR.

use crate::{
    convert, distribute, finish, requirements, retarget, runner, select, serialize, to_llvm, unroll,
};
use spirvify_mlir::PassInfo;
use std::sync::Once;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

static PASSES: &[PassInfo] = &[
    select::PASS,
    retarget::PASS,
    distribute::PASS,
    convert::PASS,
    finish::PASS,
    serialize::PASS,
    unroll::PASS,
    runner::PASS,
    to_llvm::PASS,
    requirements::PASS,
];

/// Adds the passes to MLIR's registry. Later calls do nothing.
pub fn register_passes() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        install_logger();
        spirvify_mlir::register_passes(PASSES);
    });
}

/// With no subscriber, a span or an event costs one comparison.
fn install_logger() {
    let Ok(filter) = std::env::var("SPIRVIFY_LOG") else {
        return;
    };
    let Ok(filter) = filter.parse::<Targets>() else {
        return eprintln!("warning: SPIRVIFY_LOG={filter} is not a filter; try `info` or `debug`");
    };
    let output = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(tracing_subscriber::fmt::time::uptime());
    // A program that links us in may have a subscriber of its own, which then gets our spans.
    tracing_subscriber::registry()
        .with(output)
        .with(filter)
        .try_init()
        .ok();
}
