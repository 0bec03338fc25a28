//! Replacing a file whole or not at all.

use std::{fs::File, io, io::Write, path::Path};

/// Writes beside `path` and renames, so that a crash or a full disk leaves the old file whole.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // `create_new` gives the permissions of any new file; `tempfile`'s own are for the owner alone.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
