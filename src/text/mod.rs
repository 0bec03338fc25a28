//! The contents of a text file, as people save it. Every reader of text starts here.

mod quote;

use std::borrow::Cow;

use std::io::{self, Read};
use std::path::Path;

pub use quote::{escaped, quoted};

/// The size of the largest text file. 100,000 bodies with every field take about a fifth of it.
pub const FILE_BYTES: u64 = 256 << 20;

/// Why the contents of a file are not read as text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    #[error("this is over the limit of {} MiB for a text file", FILE_BYTES >> 20)]
    TooLarge,
    /// The line and the column count from 1.
    #[error("this is not UTF-8 text; save it as UTF-8")]
    NotText { line: usize, column: usize },
}

/// The text of a file in UTF-8, or in the UTF-16 with a byte order mark that Windows tools write,
/// made [tidy].
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    check_size(bytes.len() as u64)?;
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            let valid = |length| String::from_utf8_lossy(&bytes[..length]);
            let text = str::from_utf8(bytes).map_err(|e| not_text(&valid(e.valid_up_to())))?;
            return tidy(text);
        }
    };
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
        text.push(character.map_err(|_| not_text(&text))?);
    }
    if !odd_byte.is_empty() {
        return Err(not_text(&text));
    }
    tidy(&text).map(|text| text.into_owned().into())
}

/// A text with no byte order mark, and with `\n` at the end of its lines.
pub fn tidy(text: &str) -> Result<Cow<'_, str>, TextError> {
    check_size(text.len() as u64)?;
    // UTF-16 with no mark passes for UTF-8 with a zero in every other byte.
    match text.split_once('\0') {
        Some((before, _)) => Err(not_text(before)),
        None => Ok(plain_lines(text)),
    }
}

fn plain_lines(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// The line and the column, counted from 1, of what follows `before`.
pub fn place_after(before: &str) -> (usize, usize) {
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}

fn not_text(before: &str) -> TextError {
    let (line, column) = place_after(&plain_lines(before));
    TextError::NotText { line, column }
}

pub fn check_size(bytes: u64) -> Result<(), TextError> {
    (bytes <= FILE_BYTES).then_some(()).ok_or(TextError::TooLarge)
}

/// The contents of a scenario file or of one to import. Unlike [`std::fs::read`], it refuses a file
/// that is over the limit on size without reading it, and stops at that limit in an endless stream.
/// In a browser it reads from the storage that saves go to.
pub fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let check =
        |size| check_size(size).map_err(|error| io::Error::new(io::ErrorKind::FileTooLarge, error));
    let (file, size) = crate::disk::open(path.as_ref())?;
    check(size.unwrap_or(0))?;
    let mut bytes = Vec::new();
    file.take(FILE_BYTES + 1).read_to_end(&mut bytes)?;
    check(bytes.len() as u64).map(|()| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let saved = "\u{feff}Луна\r\n月\r🛰\n";
        for bytes in [saved.into(), utf16(saved, u16::to_le_bytes), utf16(saved, u16::to_be_bytes)]
        {
            assert_eq!(decode(&bytes).unwrap(), "Луна\n月\n🛰\n");
        }
    }

    #[test]
    fn other_bytes_are_refused_at_their_place() {
        for (bytes, line, column) in [
            (&b"a\r\nb\xe9c"[..], 2, 2),
            (b"a\0b\0", 1, 2),
            (b"\xff\xfea\0\n\0\x00\xd8b\0", 2, 1),
            (b"\xff\xfea\0b", 1, 2),
        ] {
            assert_eq!(decode(bytes), Err(TextError::NotText { line, column }), "{bytes:?}");
        }
    }

    #[test]
    fn a_file_over_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(FILE_BYTES + 1).unwrap();
        assert_eq!(read_file(file.path()).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
        assert_eq!(decode(&vec![0; FILE_BYTES as usize + 1]), Err(TextError::TooLarge));
    }
}
