//! Replacing a file whole or not at all, and never one that a recording is being written to.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use same_file::Handle;
use tempfile::TempPath;

use super::busy;

/// The links in a row that are followed. The system refuses a loop before that.
const MOST_LINKS: usize = 64;

/// The files that recordings in this process are being written to.
static CLAIMED: Mutex<Vec<Weak<Handle>>> = Mutex::new(Vec::new());

/// While this lives, [`replace`] refuses its file under any name.
struct Claim {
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
        return Err(busy::error());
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
struct Draft {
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

/// Opens a file for reading, and gives its size unless it is a pipe or a device.
pub(crate) fn open(path: &Path) -> io::Result<(impl Read + use<>, Option<u64>)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    Ok((file, metadata.is_file().then_some(metadata.len())))
}

#[cfg(feature = "inspector")]
pub(crate) fn exists(path: &Path) -> bool {
    path.exists()
}

/// Where a file is, for a message.
#[cfg(feature = "inspector")]
pub(crate) fn describe(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}

/// A file that is written bit by bit. Its old contents stay until [`Self::commit`].
pub(crate) struct GrowingFile {
    pub contents: File,
    /// What `contents` is until it replaces the old file, with a claim on that. A pipe has none.
    draft: Option<(Draft, Claim)>,
    _claim: Option<Claim>,
}

impl GrowingFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let old = File::options().write(true).create(true).truncate(false).open(path)?;
        if !old.metadata()?.is_file() {
            return Ok(Self { contents: old, draft: None, _claim: None });
        }
        let (contents, draft) = Draft::create(path)?;
        let (draft, _claim) = (Some((draft, Claim::new(&old)?)), Some(Claim::new(&contents)?));
        Ok(Self { contents, draft, _claim })
    }

    pub fn commit(&mut self) -> io::Result<()> {
        self.draft.take().map_or(Ok(()), |(draft, _claim)| draft.commit(&self.contents))
    }

    pub fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.contents.set_len(length)
    }

    /// Waits until what has been written would outlast a crash.
    pub fn sync(&mut self) -> io::Result<()> {
        // A pipe cannot be synced, which is no fault.
        self.contents.sync_data().ok();
        Ok(())
    }
}
