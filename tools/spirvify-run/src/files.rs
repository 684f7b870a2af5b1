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
    if is_stream(path) {
        "<stdin>".into()
    } else {
        path.display().to_string()
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if is_stream(path) {
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    read.with_context(|| format!("cannot read {}", name_of(path)))
}

/// A file gets all of the bytes, or stays as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_all(&[(path, bytes)])
}

/// No file is replaced until the new contents of all are on the disk.
pub fn write_all(outputs: &[(&Path, impl AsRef<[u8]>)]) -> Result<()> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let drafts = outputs
        .iter()
        .map(|(path, bytes)| draft(path, bytes.as_ref()).with_context(|| failure(path)));
    for (draft, (path, bytes)) in drafts.collect::<Result<Vec<_>>>()?.into_iter().zip(outputs) {
        let written = match draft {
            Some(file) => file.persist(path).map(drop).map_err(io::Error::from),
            None if is_stream(path) => io::stdout()
                .write_all(bytes.as_ref())
                .and_then(|()| io::stdout().flush()),
            None => fs::write(path, bytes),
        };
        written.with_context(|| failure(path))?;
    }
    Ok(())
}

/// `None` for a stream, a device, a pipe or a link, which must not be replaced by a file.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<Option<tempfile::NamedTempFile>> {
    if is_stream(path) || fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Ok(None);
    }
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(Some(file))
}
