//! Streaming's `KeyFieldBasedComparator`, on the keys where it is a total order: those that have
//! every part, and whose numbers are plain decimals without leading zeros.

use std::ops::Range;

use super::sort_key::{invert, push_string};

/// The length of a number's whole part shares a byte with its sign.
const MAX_WHOLE_DIGITS: usize = 126;

/// One `-k` option. Fields and bytes count from 0.
pub struct Part {
    pub first_field: usize,
    pub first_byte: usize,
    /// `None` reaches to the end of the key.
    pub last_field: Option<usize>,
    /// `None` reaches to the end of `last_field`.
    pub last_byte: Option<usize>,
    pub numeric: bool,
    pub descending: bool,
}

pub struct Delimited {
    separator: Vec<u8>,
    parts: Vec<Part>,
}

impl Delimited {
    pub fn new(separator: Vec<u8>, parts: Vec<Part>) -> Option<Self> {
        (!separator.is_empty()).then_some(Self { separator, parts })
    }

    pub fn parts(&self) -> usize {
        self.parts.len()
    }

    pub fn encode(&self, text: &[u8], out: &mut Vec<u8>) -> Option<()> {
        for part in &self.parts {
            let (bytes, start) = (self.select(text, part)?, out.len());
            if part.numeric {
                push_decimal(bytes, out)?;
            } else {
                push_string(bytes, out);
            }
            if part.descending {
                invert(&mut out[start..]);
            }
        }
        Some(())
    }

    fn select<'a>(&self, text: &'a [u8], part: &Part) -> Option<&'a [u8]> {
        let first = self.field(text, part.first_field)?;
        let start = first.start + part.first_byte;
        let last = part.last_field.and_then(|field| {
            if field == part.first_field { Some(first) } else { self.field(text, field) }
        });
        let end = last.map_or(text.len(), |last| {
            part.last_byte.map_or(last.end, |byte| last.start + byte + 1).min(text.len())
        });
        text.get(start..end).filter(|_| start < text.len())
    }

    /// Where Hadoop takes a field to be. It resumes its search one byte into a separator and yet
    /// adds the whole separator's length, so longer separators shift each later field.
    fn field(&self, text: &[u8], index: usize) -> Option<Range<usize>> {
        let mut start = 0;
        for _ in 0..index {
            start = self.find_separator(text, start)? + 1;
        }
        let end = self.find_separator(text, start).unwrap_or(text.len());
        let shift = index * (self.separator.len() - 1);
        Some(start + shift..end + shift)
    }

    fn find_separator(&self, text: &[u8], from: usize) -> Option<usize> {
        let found = match self.separator[..] {
            [byte] => memchr::memchr(byte, &text[from..]),
            _ => memchr::memmem::find(&text[from..], &self.separator),
        };
        found.map(|at| from + at)
    }
}

fn push_decimal(number: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let unsigned = number.strip_prefix(b"-").unwrap_or(number);
    let digits = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, rest) = unsigned.split_at(digits);
    let whole = match whole {
        [b'0'] => &[],
        [b'1'..=b'9', ..] if digits <= MAX_WHOLE_DIGITS => whole,
        _ => return None,
    };
    let fraction = match rest {
        [] => rest,
        [b'.', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
            &digits[..digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)]
        }
        _ => return None,
    };
    let start = out.len();
    out.push(0x80 + whole.len() as u8);
    out.extend_from_slice(whole);
    out.extend_from_slice(fraction);
    out.push(0);
    if unsigned.len() < number.len() && whole.len() + fraction.len() > 0 {
        invert(&mut out[start..]);
    }
    Some(())
}
