//! Builds the sort key of the commonest keys, a row of integers and short strings and perhaps a tail, a
//! word at a time and without walking a tree of fields. The result is what `encode.rs` builds.

use byteorder::{ByteOrder, LE};

use super::field::{Field, Kind};
use super::sort_key::{HIGH_BITS, STRING_MASKS, below_two};
use crate::memory::push_first;

pub struct FlatKey {
    steps: Vec<Step>,
    /// Whether the rest of the key follows them as it is.
    has_tail: bool,
}

struct Step {
    is_string: bool,
    /// The size of a number, or of the length before a string.
    width: usize,
    /// How much of a number counts: all of it, or nothing.
    kept: usize,
    /// The bits to invert in each word.
    flip: u64,
    /// `HIGH_BITS` for a string that must be ASCII; else 0.
    refused_bits: u64,
}

impl FlatKey {
    /// `None` if the key has other fields.
    pub fn of(field: &Field) -> Option<Self> {
        let mut key = Self { steps: Vec::new(), has_tail: false };
        key.add(field).map(|()| key)
    }

    fn add(&mut self, field: &Field) -> Option<()> {
        let (is_string, width, sign) = match field.kind {
            _ if field.condition.is_some() => return None,
            Kind::Signed(width) if field.skipped => (false, width, 0),
            _ if field.skipped => return None,
            Kind::Text => (true, 1, 0),
            Kind::Utf => (true, 2, 0),
            Kind::Bytes => (true, 4, 0),
            _ if field.is_utf16 => return None,
            Kind::Signed(width) => (false, width, 0x80),
            Kind::Fixed(width @ ..=8) => (false, width, 0),
            Kind::LastTail => {
                self.has_tail = true;
                return Some(());
            }
            Kind::Record(ref fields) if !field.descending => {
                return fields.iter().try_for_each(|field| self.add(field));
            }
            _ => return None,
        };
        let flip = if field.descending { !sign } else { sign };
        let is_java_string = field.is_utf16 || matches!(field.kind, Kind::Utf);
        let refused_bits = if is_java_string { HIGH_BITS } else { 0 };
        let kept = if field.skipped { 0 } else { width };
        self.steps.push(Step { is_string, width, kept, flip, refused_bits });
        Some(())
    }

    /// Appends the sort key of the first `len` of `bytes`, or nothing if it declines. It needs a few
    /// bytes beyond the key.
    #[inline(always)]
    pub fn encode(&self, bytes: &[u8], len: usize, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        let tail =
            self.rest_after(bytes, out).and_then(|rest| bytes.get(bytes.len() - rest.len()..len));
        match tail {
            Some(tail) if self.has_tail => out.extend_from_slice(tail),
            Some(_) => {}
            None => out.truncate(start),
        }
        tail.is_some()
    }

    #[inline(always)]
    fn rest_after<'a>(&self, mut rest: &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
        for step in &self.steps {
            let first = u64::from_le_bytes(*rest.first_chunk()?);
            rest = rest.get(step.width..)?;
            if step.is_string {
                let len = (first.swap_bytes() >> (64 - 8 * step.width)) as usize;
                step.push_string(rest.first_chunk()?, len, out)?;
                rest = &rest[len..];
            } else {
                push_first(step.kept, (first ^ step.flip).to_le_bytes(), out);
            }
        }
        Some(rest)
    }
}

impl Step {
    /// Declines a long string, and one that needs escapes or another order than its bytes'.
    #[inline(always)]
    fn push_string(&self, ahead: &[u8; 16], len: usize, out: &mut Vec<u8>) -> Option<()> {
        let (masks, words) =
            (STRING_MASKS.get(len)?, [LE::read_u64(ahead), LE::read_u64(&ahead[8..])]);
        let refused =
            |at: usize| (below_two(words[at]) | words[at] & self.refused_bits) & masks[at];
        let encoded = |at: usize| u128::from(words[at] & masks[at] ^ self.flip);
        push_first(len + 1, (encoded(1) << 64 | encoded(0)).to_le_bytes(), out);
        (refused(0) | refused(1) == 0).then_some(())
    }
}
