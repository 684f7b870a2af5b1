//! Reading and writing the files named on the command line, where `-` is a standard stream.

use anyhow::{Context, Result};
use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What diagnostics call an input.
pub fn name_of(path: &Path) -> String {
    if is_stream(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if is_stream(path) { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    read.with_context(|| format!("cannot read {}", name_of(path)))
}

/// A file gets all of the bytes, or stays as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = if is_stream(path) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        // A device, a pipe or a link must not be replaced by a file.
        fs::write(path, bytes)
    } else {
        replace(path, bytes)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
