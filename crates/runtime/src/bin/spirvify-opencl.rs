//! Runs one OpenCL job from standard input, and writes its outcome to standard output.
//!
//! It is a process of its own because a driver's LLVM would bind to the symbols of MLIR's.

use anyhow::Result;
use spirvify_runtime::opencl::Job;
use std::io::{self, Write};
use std::{process, thread};

fn main() -> Result<()> {
    let job: Job = rmp_serde::from_read(io::stdin().lock())?;
    // The input ends when the caller does, which must not leave an endless kernel behind.
    thread::spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        process::exit(1);
    });
    let outcome = job.run().map_err(|error| format!("{error:#}"));
    io::stdout().write_all(&rmp_serde::to_vec(&outcome)?)?;
    Ok(io::stdout().flush()?)
}
