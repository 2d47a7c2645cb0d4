//! Writes one short key before each of its short values, with copies of a fixed size.

use crate::error::Result;
use crate::memory::ByteBuf;
use crate::record::Record;

const MAX_KEY: usize = 32;
const MAX_VALUE: usize = 16;
const HEADER: usize = 2;
const MAX_RECORD: usize = HEADER + MAX_KEY + MAX_VALUE;

pub struct ShortKey {
    padded: [u8; MAX_KEY],
    len: usize,
}

impl ShortKey {
    #[inline(always)]
    pub fn of(keys: &[u8], key: Record) -> Option<Self> {
        let padded = *keys[key.key..].first_chunk()?;
        (key.key_len() <= MAX_KEY).then_some(Self { padded, len: key.key_len() })
    }

    /// Appends a record for up to `most` values from `at`, each after its length, and returns how many.
    /// It stops at a long value, and once `out` has reached `limit`.
    #[inline(always)]
    pub fn repeat(
        &self,
        values: &[u8],
        at: &mut usize,
        most: u32,
        out: &mut ByteBuf,
        limit: usize,
    ) -> Result<u32> {
        let room = (limit - out.len()).min(most as usize * MAX_RECORD);
        let (to, mut len, mut count) = (out.spare(room + MAX_RECORD)?, 0, 0);
        while count < most
            && len < room
            && let Some([value_len, value @ ..]) = values[*at..].first_chunk::<{ 1 + MAX_VALUE }>()
            && usize::from(*value_len) <= MAX_VALUE
        {
            let record = &mut to[len..][..MAX_RECORD];
            record[..HEADER].copy_from_slice(&[self.len as u8, *value_len]);
            record[HEADER..][..MAX_KEY].copy_from_slice(&self.padded);
            record[HEADER + self.len..][..MAX_VALUE].copy_from_slice(value);
            *at += 1 + usize::from(*value_len);
            (len, count) = (len + HEADER + self.len + usize::from(*value_len), count + 1);
        }
        out.advance(len);
        Ok(count)
    }
}
