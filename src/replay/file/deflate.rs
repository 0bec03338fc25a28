//! The compression of blocks and codes.

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use crate::replay::ReplayError;
use crate::replay::limits::Allowance;

pub(super) fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 6)
}

/// Decompresses within the allowance, which is charged when the result is read.
pub(super) fn inflate(compressed: &[u8], allowance: &Allowance) -> Result<Vec<u8>, ReplayError> {
    let limit = allowance.for_block(compressed.len());
    let most = usize::try_from(limit).unwrap_or(usize::MAX);
    decompress_to_vec_with_limit(compressed, most).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => {
            ReplayError::OverLimit { what: "bytes once decompressed", limit }
        }
        _ => ReplayError::damaged("it does not decompress"),
    })
}
