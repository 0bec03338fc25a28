//! Replacing a file whole or not at all, and never one that a recording is being written to.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use same_file::Handle;
use tempfile::TempPath;

/// The links in a row that are followed. The system refuses a loop before that.
const MOST_LINKS: usize = 64;

/// The files that recordings in this process are being written to.
static CLAIMED: Mutex<Vec<Weak<Handle>>> = Mutex::new(Vec::new());

/// While this lives, [`replace`] refuses its file under any name.
pub(crate) struct Claim {
    _handle: Arc<Handle>,
}

impl Claim {
    pub fn new(file: &File) -> io::Result<Self> {
        let handle = Arc::new(Handle::from_file(file.try_clone()?)?);
        let mut claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
        claimed.retain(|other| other.strong_count() > 0);
        claimed.push(Arc::downgrade(&handle));
        Ok(Self { _handle: handle })
    }
}

pub(crate) fn check_unclaimed(path: &Path) -> io::Result<()> {
    // Opening a pipe would wait for its other end.
    let Some(Ok(handle)) = path.is_file().then(|| Handle::from_path(path)) else { return Ok(()) };
    let claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
    if claimed.iter().filter_map(Weak::upgrade).any(|other| *other == handle) {
        let cause = "a recording is being written to this file; stop it, or save to another";
        return Err(io::Error::new(ErrorKind::ResourceBusy, cause));
    }
    Ok(())
}

/// The full path of the file that writing to `path` would reach, which need not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        match fs::canonicalize(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            result => return result,
        }
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(fs::canonicalize(folder)?.join(name)),
        }
    }
    Err(ErrorKind::NotFound.into())
}

/// A file under a name of its own, which is to replace another. Dropping it deletes it.
pub(crate) struct Draft {
    name: TempPath,
    target: PathBuf,
}

impl Draft {
    /// An empty draft beside the file that `path` leads to, with that file's permissions.
    pub fn create(path: &Path) -> io::Result<(File, Self)> {
        let target = resolve(path)?;
        let folder = target.parent().unwrap_or(&target);
        // `create_new` gives the permissions of any new file; `tempfile`'s own are for the owner alone.
        let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        let (file, name) = draft.into_parts();
        if let Ok(old) = target.metadata() {
            // Some file systems have no permissions to set.
            file.set_permissions(old.permissions()).ok();
        }
        Ok((file, Self { name, target }))
    }

    /// Puts the draft, which `file` has open, in the other file's place, and waits for the disk.
    pub fn commit(self, file: &File) -> io::Result<()> {
        file.sync_all()?;
        self.name.persist(&self.target)?;
        // The name is stored in the folder. Windows cannot open a folder as a file, and some file
        // systems cannot sync one.
        let Some(Ok(folder)) = self.target.parent().map(File::open) else { return Ok(()) };
        folder.sync_all().or_else(|error| match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        })
    }
}

/// Has `write` fill a draft and renames that, so that a crash or a full disk leaves the old file
/// whole. A link stays, and its target is replaced. A pipe or a device is written to as it is.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    if path.metadata().is_ok_and(|old| !old.is_file()) {
        return write(&mut File::options().write(true).open(path)?);
    }
    check_unclaimed(path)?;
    let (mut file, draft) = Draft::create(path)?;
    write(&mut file)?;
    draft.commit(&file)
}

/// As [`replace`], with these bytes.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, |file| file.write_all(bytes))
}
