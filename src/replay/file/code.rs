//! A recording as a line of text.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use super::deflate::{deflate, inflate};
use crate::replay::ReplayError;
use crate::replay::format::{Reader, Timeline, put};
use crate::replay::limits::{self, Trust};

const PREFIX: &str = "orrery";

/// How much of a recording a code holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeKind {
    /// Every snapshot, as a file does.
    Full,
    /// The first snapshot, the journal, and checksums of the other snapshots. Where the
    /// arithmetic or the game differs, playback reports the drift but cannot correct it.
    Short,
}

pub fn write(timeline: &Timeline, kind: CodeKind) -> String {
    let mut bytes = Vec::new();
    put(&mut bytes, &timeline.origin);
    for (previous, interval) in timeline.pairs() {
        interval.write(&mut bytes, previous, kind == CodeKind::Short && previous.is_some());
    }
    let mut payload = deflate(&bytes);
    payload.extend(crc32fast::hash(&payload).to_le_bytes());
    // The standard alphabet, since chats take the underscores of the URL-safe one for italics.
    let text = STANDARD_NO_PAD.encode(payload);
    format!("{PREFIX}{}:{text}.", timeline.version())
}

pub fn read(pasted: &str, trust: Trust) -> Result<Timeline, ReplayError> {
    trust.check(pasted.len() as u64, limits::UNCHECKED_BYTES, "bytes in a text")?;
    // Chats break long words with soft hyphens and zero-width characters, and mail quotes
    // each line with `>`.
    let unseen = |c: char| {
        c.is_whitespace()
            || matches!(c, '>' | '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}')
    };
    let text = pasted.replace(unseen, "");
    let mut starts = text.match_indices(PREFIX).filter_map(|(at, _)| {
        let rest = &text[at + PREFIX.len()..];
        let (version, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        Some((version.parse::<u16>().ok()?, rest.strip_prefix(':')?))
    });
    let (version, rest) = starts.next().ok_or(ReplayError::NotAReplay)?;
    let mut reader = Reader::new(pasted.len() as u64, version, trust)?;
    let (code, _) = rest
        .split_once('.')
        .filter(|(_, after)| !after.starts_with(".."))
        .ok_or(ReplayError::Cut)?;
    let altered = || ReplayError::damaged("the code fails its checksum");
    let payload = STANDARD_NO_PAD.decode(code).map_err(|_| altered())?;
    let (payload, sum) = payload.split_last_chunk().ok_or_else(altered)?;
    if crc32fast::hash(payload) != u32::from_le_bytes(*sum) {
        return Err(altered());
    }
    reader.read(&inflate(payload, &reader.allowance)?)?;
    reader.finish(false)
}
