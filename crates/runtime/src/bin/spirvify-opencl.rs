//! Runs one OpenCL job from its standard input, which is a socket, and writes the outcome back there.
//!
//! It is a process of its own because a driver's LLVM would bind to the symbols of MLIR's.

use anyhow::Result;
use spirvify_runtime::opencl::Job;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::{process, thread};

fn main() -> Result<()> {
    let job: Job = rmp_serde::from_read(io::stdin().lock())?;
    // The input ends when the caller does, which must not leave an endless kernel behind.
    thread::spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        process::exit(1);
    });
    let outcome = job.run().map_err(|error| format!("{error:#}"));
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    Ok(socket.write_all(&rmp_serde::to_vec(&outcome)?)?)
}
