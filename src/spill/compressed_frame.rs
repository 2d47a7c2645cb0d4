//! The bytes of a compressed frame: a block, and the raw bytes that come before and after the block's.
//! So a block of a map's output, which may start and end within records, can be stored as it arrived.

use byteorder::{ByteOrder, LE};

use crate::codec::{RawCodec, started};
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::stream::ReceivedBlock;
use crate::task::Codec;

/// A received block is stored if no more than this part of its size must be stored raw beside it.
const RAW_BESIDE_BLOCK: usize = 8;

/// The lengths of the bytes before, of what the block decompresses to, and of the bytes after.
type Trailer = [u8; 12];

struct Parts<'a> {
    block: &'a [u8],
    before: &'a [u8],
    block_len: usize,
    after: &'a [u8],
}

/// Completes a frame whose `block` decompresses to `len` bytes.
pub fn append_around(before: &[u8], len: usize, after: &[u8], block: &mut ByteBuf) -> Result<()> {
    let mut trailer = Trailer::default();
    LE::write_u32_into(&[before.len(), len, after.len()].map(|len| len as u32), &mut trailer);
    [before, after, &trailer].into_iter().try_for_each(|part| block.extend(part))
}

fn split(compressed: &[u8]) -> Option<Parts<'_>> {
    let (mut block, trailer): (_, &Trailer) = compressed.split_last_chunk()?;
    let [before, block_len, after] = [0, 4, 8].map(|at| LE::read_u32(&trailer[at..]) as usize);
    let after = block.split_off(block.len().checked_sub(after)?..)?;
    let before = block.split_off(block.len().checked_sub(before)?..)?;
    Some(Parts { block, before, block_len, after })
}

/// Makes the frame for `raw` out of `block`, if that holds nearly all of the first `records` bytes and
/// little else. Returns whether to store `compressed`, which is then shorter than `raw`.
pub fn reuse(
    block: &ReceivedBlock,
    raw: &[u8],
    records: usize,
    compressed: &mut ByteBuf,
) -> Result<bool> {
    let place = &block.place;
    let beside = place.start + place.end.abs_diff(records);
    if place.is_empty() || beside > place.len() / RAW_BESIDE_BLOCK {
        return Ok(false);
    }
    compressed.clear();
    compressed.extend(&block.bytes)?;
    append_around(&raw[..place.start], place.len(), &raw[records.min(place.end)..], compressed)?;
    Ok(compressed.len() < raw.len())
}

/// Whether a frame of a job with the output codec `codec` decompresses to `len` bytes in `raw`.
pub fn decompress(codec: Codec, compressed: &[u8], len: usize, raw: &mut ByteBuf) -> Result<bool> {
    let parts = split(compressed).filter(|parts| parts.block_len <= 2 * len);
    let Some(Parts { block, before, block_len, after }) = parts else { return Ok(false) };
    raw.clear();
    raw.extend(before)?;
    let room = &mut raw.spare(block_len + after.len())?[..block_len];
    let filled = match RawCodec::of(codec) {
        Some(fast) => fast.decompress(block, room),
        None => started(zstd::zstd_safe::DCtx::create)?.decompress(room, block).ok(),
    };
    // The block's last bytes may belong to the next frame's first record.
    raw.advance(len.saturating_sub(before.len() + after.len()).min(block_len));
    raw.extend(after)?;
    Ok(filled == Some(block_len) && raw.len() == len)
}
