//! Files as items of the browser's `localStorage`, in Base64. An item is replaced whole or not at all.
//!
//! No other storage of a page can be read without waiting, as loading a save does.

use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use web_sys::Storage;

use super::busy;

type Contents = Cursor<Vec<u8>>;

/// The keys of the items that recordings are being written to.
static CLAIMED: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn claimed() -> MutexGuard<'static, Vec<String>> {
    CLAIMED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn storage() -> io::Result<Storage> {
    let storage = web_sys::window().and_then(|window| window.local_storage().ok()?);
    storage.ok_or_else(|| {
        io::Error::new(ErrorKind::Unsupported, "the browser gives this page no storage")
    })
}

/// The key of a file's item. It is part of the stored format.
fn key(path: &Path) -> String {
    let path = path.strip_prefix(".").unwrap_or(path);
    format!("orrery:{}", PathBuf::from_iter(path.components()).display())
}

fn store(key: &str, contents: &Contents) -> io::Result<()> {
    let stored = storage()?.set_item(key, &BASE64_STANDARD.encode(contents.get_ref()));
    stored.map_err(|_| {
        io::Error::new(ErrorKind::StorageFull, "the browser's storage for this site is full")
    })
}

pub(crate) fn check_unclaimed(path: &Path) -> io::Result<()> {
    if claimed().contains(&key(path)) { Err(busy::error()) } else { Ok(()) }
}

pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    Ok(path.into())
}

pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut Contents) -> io::Result<()>,
) -> io::Result<()> {
    check_unclaimed(path)?;
    let mut contents = Contents::default();
    write(&mut contents)?;
    store(&key(path), &contents)
}

pub(crate) fn open(path: &Path) -> io::Result<(impl Read + use<>, Option<u64>)> {
    let missing = || io::Error::new(ErrorKind::NotFound, "the browser's storage has no such file");
    let text = storage()?.get_item(&key(path)).ok().flatten().ok_or_else(missing)?;
    let bytes = BASE64_STANDARD
        .decode(text)
        .map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
    let size = bytes.len() as u64;
    Ok((Cursor::new(bytes), Some(size)))
}

#[cfg(feature = "inspector")]
pub(crate) fn exists(path: &Path) -> bool {
    storage().is_ok_and(|storage| matches!(storage.get_item(&key(path)), Ok(Some(_))))
}

#[cfg(feature = "inspector")]
pub(crate) fn describe(path: &Path) -> String {
    format!("{} in the browser's storage", path.display())
}

/// A file that is written bit by bit. Its old contents stay until [`Self::commit`].
pub(crate) struct GrowingFile {
    pub contents: Contents,
    key: String,
    is_committed: bool,
}

impl GrowingFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        storage()?;
        claimed().push(key(path));
        Ok(Self { contents: Contents::default(), key: key(path), is_committed: false })
    }

    pub fn commit(&mut self) -> io::Result<()> {
        self.is_committed = true;
        self.sync()
    }

    pub fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.contents.get_mut().truncate(length as usize);
        Ok(())
    }

    pub fn sync(&mut self) -> io::Result<()> {
        if self.is_committed { store(&self.key, &self.contents) } else { Ok(()) }
    }
}

impl Drop for GrowingFile {
    fn drop(&mut self) {
        let mut claimed = claimed();
        if let Some(at) = claimed.iter().position(|key| *key == self.key) {
            claimed.swap_remove(at);
        }
    }
}
