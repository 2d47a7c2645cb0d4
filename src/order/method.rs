//! One way to order keys, as a value. A buffer or a merge keeps the one that it began with, whatever
//! becomes of the task's.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::field::{Field, Kind};
use crate::error::{Error, Result};
use crate::record::{Record, vint};

#[derive(Clone)]
pub enum Method {
    Direct(Direct),
    Encoded(Arc<Field>),
    Java,
}

impl Method {
    /// An empty `description` leaves the order to Java.
    pub(super) fn parse(description: &[i32], exact: bool) -> Result<Self> {
        if description.is_empty() {
            return Ok(Self::Java);
        }
        let field = Field::parse(description).ok_or(Error::Malformed("key description"))?;
        Ok(Direct::of(&field, exact).map_or_else(|| Self::Encoded(Arc::new(field)), Self::Direct))
    }

    /// Whether the two are copies of one guess.
    pub(super) fn is_same_guess(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Encoded(field), Self::Encoded(other)) => Arc::ptr_eq(field, other),
            (Self::Direct(_), Self::Direct(_)) => true,
            _ => false,
        }
    }

    /// How a guess orders two keys. The only direct order that is ever guessed is that of their bytes.
    pub(super) fn compare_as_guess(
        &self,
        keys: [&[u8]; 2],
        sort_keys: &mut [Vec<u8>; 2],
    ) -> Result<Ordering> {
        let Self::Encoded(field) = self else { return Ok(keys[0].cmp(keys[1])) };
        for (key, sort_key) in keys.into_iter().zip(&mut *sort_keys) {
            sort_key.clear();
            field.encode(key, sort_key)?;
        }
        Ok(sort_keys[0].cmp(&sort_keys[1]))
    }
}

/// An order whose sort key lies in the key itself, so nothing is built or stored.
#[derive(Clone, Copy)]
pub struct Direct {
    /// The bytes to pass over; `None` for a vint.
    pub header: Option<usize>,
    /// Bits to invert in the first 8 bytes, which hold the whole of any number.
    pub flip: u64,
}

impl Direct {
    /// The byte order of whole keys.
    pub const BYTES: Self = Self { header: Some(0), flip: 0 };

    /// Unless the fields are `exact`, a key may have more bytes than they describe, or fewer.
    fn of(field: &Field, exact: bool) -> Option<Self> {
        let (header, flip) = match (&field.kind, field.descending) {
            _ if field.skipped || field.is_utf16 || field.condition.is_some() => return None,
            (Kind::Record(fields), false) if fields.len() == 1 => {
                return Self::of(&fields[0], exact);
            }
            (Kind::Tail(0), false) => (Some(0), 0),
            _ if !exact => return None,
            (Kind::TailAfterVint, false) => (None, 0),
            (Kind::Tail(header), false) => (Some(*header), 0),
            (Kind::Fixed(_), false) => (Some(0), 0),
            (Kind::Signed(_), false) => (Some(0), 1 << 63),
            (Kind::Signed(_), true) => (Some(0), u64::MAX >> 1),
            _ => return None,
        };
        Some(Self { header, flip })
    }

    #[inline(always)]
    pub fn sort_key(self, bytes: &[u8], record: Record) -> Range<usize> {
        let header = match self.header {
            Some(header) => header,
            None => bytes.get(record.key).map_or(0, |&first| vint::size(first)),
        };
        (record.key + header).min(record.value)..record.value
    }
}
