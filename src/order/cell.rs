//! HBase's cells, as its jobs shuffle them: the lengths of the cell, its key and its value, and then
//! that key.

use byteorder::{BE, ByteOrder};

use super::sort_key::push_string;

/// The type of a marker for searches, which goes last in its row.
const MINIMUM_TYPE: u8 = 0;

/// Orders by row, family and qualifier, and then by falling timestamp, type and sequence id.
pub fn encode(key: &[u8], has_sequence_id: bool, out: &mut Vec<u8>) -> Option<()> {
    let (cell_len, rest) = key.split_at_checked(4)?;
    let (cell, after) = rest.split_at_checked(BE::read_u32(cell_len) as usize)?;
    let (lengths, rest) = cell.split_at_checked(8)?;
    let (row_len, rest) = rest.get(..BE::read_u32(lengths) as usize)?.split_at_checked(2)?;
    let (row, rest) = rest.split_at_checked(usize::try_from(BE::read_i16(row_len)).ok()?)?;
    let (&family_len, rest) = rest.split_first()?;
    let (family, rest) = rest.split_at_checked(usize::try_from(family_len as i8).ok()?)?;
    let (qualifier, [timestamp @ .., cell_type]) = rest.split_last_chunk::<9>()?;
    if *cell_type == MINIMUM_TYPE {
        return None;
    }
    for part in [row, family, qualifier] {
        push_string(part, out);
    }
    push_falling(timestamp, out);
    out.push(!cell_type);
    if has_sequence_id {
        push_falling(after.first_chunk()?, out);
    }
    Some(())
}

fn push_falling(number: &[u8; 8], out: &mut Vec<u8>) {
    out.extend((i64::from_be_bytes(*number) ^ i64::MAX).to_be_bytes());
}
