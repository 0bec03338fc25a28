//! The framing of a file: a signature, then checksummed blocks, then an end mark.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;

use super::deflate::{deflate, inflate};
use crate::replay::ReplayError;
use crate::replay::format::{Interval, Origin, Reader, Timeline, put};
use crate::replay::limits::{self, Trust};

/// The high byte and the line ends show when a file was passed on as text.
pub const SIGNATURE: &[u8] = b"\x89ORRERY\r\n\x1a\n";
/// A block of no length, which no interval has.
pub(super) const END: &[u8] = b"\0\0\0\0END\n";
/// What the checksum of the first block goes on from. It does not depend on the format version,
/// so that a file which is being recorded can change its version and keep its blocks.
const FIRST_SUM: u32 = 1;

/// A block, and its checksum. Each checksum covers the one before it, so that a block cannot be
/// moved or left out.
fn block(bytes: &[u8], previous_sum: u32) -> io::Result<(Vec<u8>, u32)> {
    let payload = deflate(bytes);
    let sum = checksum(&payload, previous_sum);
    let too_large = |_| io::Error::new(ErrorKind::FileTooLarge, "a snapshot takes over 4 GiB");
    let length = u32::try_from(payload.len()).map_err(too_large)?;
    Ok(([&length.to_le_bytes(), &sum.to_le_bytes(), &payload[..]].concat(), sum))
}

fn checksum(payload: &[u8], previous_sum: u32) -> u32 {
    let mut sum = crc32fast::Hasher::new_with_initial(previous_sum);
    sum.update(payload);
    sum.finalize()
}

/// The start of a file, and the checksum for the next block to go on from.
pub(super) fn opening(origin: &Origin, version: u16) -> io::Result<(Vec<u8>, u32)> {
    let mut bytes = Vec::new();
    put(&mut bytes, origin);
    let (block, sum) = block(&bytes, FIRST_SUM)?;
    Ok(([SIGNATURE, &version.to_le_bytes(), &block].concat(), sum))
}

pub(super) fn interval(
    interval: &Interval,
    previous: Option<&Arc<Interval>>,
    sum: u32,
) -> io::Result<(Vec<u8>, u32)> {
    let mut bytes = Vec::new();
    interval.write(&mut bytes, previous, false);
    block(&bytes, sum)
}

pub fn write(timeline: &Timeline, out: &mut impl Write) -> io::Result<()> {
    let (bytes, mut sum) = opening(&timeline.origin, timeline.version())?;
    out.write_all(&bytes)?;
    for (previous, next) in timeline.pairs() {
        let block;
        (block, sum) = interval(next, previous, sum)?;
        out.write_all(&block)?;
    }
    out.write_all(END)
}

/// The length and the checksum that come before a payload.
const BLOCK_HEAD: usize = 8;

/// The payload of a block and its checksum, if the block is whole.
fn payload(block: &[u8], previous_sum: u32) -> Option<(&[u8], u32)> {
    let (length, rest) = block.split_first_chunk()?;
    let (sum, payload) = rest.split_first_chunk()?;
    let (length, sum) = (u32::from_le_bytes(*length) as usize, u32::from_le_bytes(*sum));
    let is_whole = length > 0 && payload.len() == length && checksum(payload, previous_sum) == sum;
    is_whole.then_some((payload, sum))
}

/// The format version that the first bytes of a file state.
fn version(header: &[u8]) -> Result<u16, ReplayError> {
    let Some(rest) = header.strip_prefix(SIGNATURE) else {
        return Err(match header {
            [_, ..] if SIGNATURE.starts_with(header) => ReplayError::Cut,
            _ if header.windows(6).take(4).any(|word| word == b"ORRERY") => {
                ReplayError::damaged("it was passed on as text, which changes its bytes")
            }
            _ => ReplayError::NotAReplay,
        });
    };
    Ok(u16::from_le_bytes(*rest.first_chunk().ok_or(ReplayError::Cut)?))
}

/// Reads a file of about `size` bytes, a block at a time, so that it can be of any length.
pub fn read(
    mut source: impl Read,
    size: u64,
    trust: Trust,
    failed: impl Fn(io::Error) -> ReplayError,
) -> Result<Timeline, ReplayError> {
    let most = trust.limit(limits::UNCHECKED_BYTES);
    let mut append = |bytes: &mut Vec<u8>, count: u64| {
        source.by_ref().take(count.min(most)).read_to_end(bytes).map_err(&failed)
    };
    let mut bytes = Vec::new();
    let mut offset = append(&mut bytes, SIGNATURE.len() as u64 + 2)? as u64;
    let mut reader = Reader::new(size, version(&bytes)?, trust)?;
    let mut sum = FIRST_SUM;
    loop {
        bytes.clear();
        append(&mut bytes, BLOCK_HEAD as u64)?;
        let length = bytes.first_chunk().map_or(0, |length| u32::from_le_bytes(*length));
        append(&mut bytes, length.into())?;
        let Some((payload, next_sum)) = payload(&bytes, sum) else { break };
        reader.read(&inflate(payload, &reader.allowance)?)?;
        (offset, sum) = (offset + bytes.len() as u64, next_sum);
    }
    limits::check(size.saturating_sub(offset), most, "bytes in a file outside whole blocks")?;
    append(&mut bytes, u64::MAX)?;
    // A crash leaves no end mark. Where there is one, a bad block has some other cause.
    if bytes != END && bytes.ends_with(END) {
        return Err(ReplayError::damaged(format!("the block at byte {offset} fails its checksum")));
    }
    reader.finish(bytes != END)
}
