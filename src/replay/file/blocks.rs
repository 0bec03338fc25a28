//! The framing of a file: a signature, then checksummed blocks, then an end mark.

use std::sync::Arc;

use super::deflate::{deflate, inflate};
use crate::replay::format::{Interval, Origin, Reader, Timeline, put};
use crate::replay::{ReplayError, limits};

/// The high byte and the line ends show when a file was passed on as text.
pub const SIGNATURE: &[u8] = b"\x89ORRERY\r\n\x1a\n";
/// A block of no length, which no interval has.
pub(super) const END: &[u8] = b"\0\0\0\0END\n";
/// What the checksum of the first block goes on from. It does not depend on the format version,
/// so that a file which is being recorded can change its version and keep its blocks.
const FIRST_SUM: u32 = 1;

/// A block, and its checksum. Each checksum covers the one before it, so that a block cannot be
/// moved or left out.
fn block(bytes: &[u8], previous_sum: u32) -> (Vec<u8>, u32) {
    let payload = deflate(bytes);
    let sum = checksum(&payload, previous_sum);
    let length = u32::try_from(payload.len()).unwrap_or(u32::MAX);
    ([&length.to_le_bytes(), &sum.to_le_bytes(), &payload[..]].concat(), sum)
}

fn checksum(payload: &[u8], previous_sum: u32) -> u32 {
    let mut sum = crc32fast::Hasher::new_with_initial(previous_sum);
    sum.update(payload);
    sum.finalize()
}

/// The start of a file, and the checksum for the next block to go on from.
pub(super) fn opening(origin: &Origin, version: u16) -> (Vec<u8>, u32) {
    let mut bytes = Vec::new();
    put(&mut bytes, origin);
    let (block, sum) = block(&bytes, FIRST_SUM);
    ([SIGNATURE, &version.to_le_bytes(), &block].concat(), sum)
}

pub(super) fn interval(
    interval: &Interval,
    previous: Option<&Arc<Interval>>,
    sum: u32,
) -> (Vec<u8>, u32) {
    let mut bytes = Vec::new();
    interval.write(&mut bytes, previous, false);
    block(&bytes, sum)
}

/// Takes the next block's payload off `bytes`, if it is whole.
fn next_block<'a>(bytes: &mut &'a [u8], sum: &mut u32) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (stored_sum, rest) = rest.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let stored_sum = u32::from_le_bytes(*stored_sum);
    (!payload.is_empty() && checksum(payload, *sum) == stored_sum).then(|| {
        (*bytes, *sum) = (rest, stored_sum);
        payload
    })
}

pub fn write(timeline: &Timeline) -> Vec<u8> {
    let (mut bytes, mut sum) = opening(&timeline.origin, timeline.version());
    for (previous, next) in timeline.pairs() {
        let block;
        (block, sum) = interval(next, previous, sum);
        bytes.extend(block);
    }
    bytes.extend(END);
    bytes
}

pub fn read(bytes: &[u8]) -> Result<Timeline, ReplayError> {
    limits::check_size(bytes.len())?;
    let Some(rest) = bytes.strip_prefix(SIGNATURE) else {
        return Err(match bytes {
            [_, ..] if SIGNATURE.starts_with(bytes) => ReplayError::Cut,
            _ if bytes.windows(6).take(4).any(|word| word == b"ORRERY") => {
                ReplayError::damaged("it was passed on as text, which changes its bytes")
            }
            _ => ReplayError::NotAReplay,
        });
    };
    let (version, mut rest) = rest.split_first_chunk().ok_or(ReplayError::Cut)?;
    let mut reader = Reader::new(bytes.len(), u16::from_le_bytes(*version))?;
    let mut sum = FIRST_SUM;
    while let Some(payload) = next_block(&mut rest, &mut sum) {
        reader.read(&inflate(payload, &reader.allowance)?)?;
    }
    // A crash leaves no end mark. Where there is one, a bad block has some other cause.
    if rest != END && rest.ends_with(END) {
        let offset = bytes.len() - rest.len();
        return Err(ReplayError::damaged(format!("the block at byte {offset} fails its checksum")));
    }
    reader.finish(rest != END)
}
