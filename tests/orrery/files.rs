//! The files that the pinned runs read and write, by their paths from the project's root.

use std::{fs, path::Path};

pub fn read(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

pub fn write(path: &str, contents: &[u8]) {
    fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(path), contents).unwrap();
}
