//! Pig's comparators of keys that hold a tuple. A key is a byte that is 1 for null, the tuple unless
//! it is null, and an index byte. Maps, bags, big numbers and other odd types do not fit.

use super::sort_key::{
    invert, order_as_utf16, push_double, push_float, push_integer, push_short_string, push_string,
};

/// The index's bit for a job of several queries.
const MULTI_QUERY: u8 = 0x80;

/// Encoding recurses through tuples, so their nesting is bounded.
const MAX_DEPTH: usize = 32;

/// The bytes that `BinInterSedes` writes before each item.
mod tag {
    pub const TRUE: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const BYTE: u8 = 2;
    pub const INT: u8 = 3;
    pub const INT_0: u8 = 4;
    pub const INT_1: u8 = 5;
    pub const INT_IN_SHORT: u8 = 6;
    pub const INT_IN_BYTE: u8 = 7;
    pub const LONG: u8 = 8;
    pub const FLOAT: u8 = 9;
    pub const DOUBLE: u8 = 10;
    pub const BYTES: u8 = 11;
    pub const SMALL_BYTES: u8 = 12;
    pub const TINY_BYTES: u8 = 13;
    pub const STRING: u8 = 14;
    pub const SMALL_STRING: u8 = 15;
    pub const TUPLE: u8 = 19;
    pub const SMALL_TUPLE: u8 = 20;
    pub const TINY_TUPLE: u8 = 21;
    pub const NULL: u8 = 27;
    pub const LONG_IN_BYTE: u8 = 31;
    pub const LONG_IN_SHORT: u8 = 32;
    pub const LONG_IN_INT: u8 = 33;
    pub const LONG_0: u8 = 34;
    pub const LONG_1: u8 = 35;
    pub const TUPLE_0: u8 = 36;
    pub const TUPLE_1: u8 = 37;
    pub const TUPLE_9: u8 = 45;
    pub const DATE_TIME: u8 = 48;
}

/// Items of different types are in this order.
#[derive(Clone, Copy)]
enum Rank {
    Null,
    Boolean,
    Byte,
    Int,
    Long,
    Float,
    Double,
    DateTime,
    Bytes,
    String,
    Tuple,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PigComparator {
    /// `PigBytesRawComparator`, with one direction and no secondary key.
    Bytes,
    /// `PigTupleSortComparator`.
    Tuple,
    /// `PigSecondaryKeyComparator`.
    SecondaryKey,
}

pub struct PigKey {
    pub comparator: PigComparator,
    /// One flag for each field, or a single one for all.
    pub descending: Vec<bool>,
    /// If there are such flags too, the tuple is a main and a secondary key.
    pub secondary: Option<Vec<bool>>,
}

impl PigKey {
    pub fn encode(&self, key: &[u8], out: &mut Vec<u8>) -> Option<()> {
        let (is_null, index) = (*key.first()? != 0, *key[1..].last()?);
        let mut items = Items { rest: &key[1..], out };
        if self.comparator == PigComparator::SecondaryKey {
            let query = if index & MULTI_QUERY != 0 { index } else { 0 };
            items.out.extend([query, u8::from(!is_null)]);
            if is_null || self.push_tuple(&mut items)? {
                items.out.push(index & !MULTI_QUERY);
            }
            return Some(());
        }
        let flip = if self.descending == [true] { u8::MAX } else { 0 };
        items.out.push(u8::from(!is_null) ^ flip);
        match *items.rest {
            [first, ..] if is_null => items.out.push(first ^ 0x80 ^ flip),
            _ if self.comparator == PigComparator::Tuple => drop(self.push_tuple(&mut items)?),
            [tag::TUPLE_1, ref item @ ..] => {
                items.rest = item;
                items.reversed_if(flip != 0, Items::bytes_with_index)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Returns whether one of the tuple's own fields is null.
    fn push_tuple(&self, items: &mut Items<'_>) -> Option<bool> {
        let (count, mut has_null) = (items.count()?, false);
        push_integer(count as i64, items.out);
        for field in 0..count {
            has_null |= items.rest.first() == Some(&tag::NULL);
            match &self.secondary {
                Some(secondary) if count == 2 => {
                    items.sub_key([&self.descending, secondary][field])?
                }
                Some(_) => return None,
                None => items.reversed_if(flag(&self.descending, field)?, |items| items.item(0))?,
            }
        }
        Some(has_null)
    }
}

/// Pig throws for a field that has no flag.
fn flag(descending: &[bool], field: usize) -> Option<bool> {
    descending.get(if descending.len() == 1 { 0 } else { field }).copied()
}

struct Items<'a> {
    /// Ends with the index byte.
    rest: &'a [u8],
    out: &'a mut Vec<u8>,
}

impl<'a> Items<'a> {
    #[inline(always)]
    fn reversed_if(
        &mut self,
        is_reversed: bool,
        push: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let start = self.out.len();
        push(self)?;
        if is_reversed {
            invert(&mut self.out[start..]);
        }
        Some(())
    }

    /// A main or a secondary key. A single flag reverses all of it but a tuple's count.
    fn sub_key(&mut self, descending: &[bool]) -> Option<()> {
        let is_reversed = descending == [true];
        if !matches!(self.rest.first()?, tag::TUPLE..=tag::TINY_TUPLE | tag::TUPLE_0..=tag::TUPLE_9)
        {
            return self.reversed_if(is_reversed, |items| items.item(0));
        }
        let count = self.count()?;
        self.out.push(if is_reversed { !(Rank::Tuple as u8) } else { Rank::Tuple as u8 });
        push_integer(count as i64, self.out);
        (0..count)
            .try_for_each(|field| self.reversed_if(flag(descending, field)?, |items| items.item(0)))
    }

    /// Pig compares a lone byte array together with the index byte after it.
    fn bytes_with_index(&mut self) -> Option<()> {
        let header = match *self.rest.first()? {
            tag::TINY_BYTES => 2,
            tag::SMALL_BYTES => 3,
            tag::BYTES => 5,
            _ => return self.item(0),
        };
        self.out.push(Rank::Bytes as u8);
        push_string(self.rest.get(header..)?, self.out);
        Some(())
    }

    fn item(&mut self, depth: usize) -> Option<()> {
        let tag = *self.rest.first()?;
        if let tag::TUPLE..=tag::TINY_TUPLE | tag::TUPLE_0..=tag::TUPLE_9 = tag {
            let count = self.count().filter(|_| depth < MAX_DEPTH)?;
            self.integer(Rank::Tuple, count as i64);
            return (0..count).try_for_each(|_| self.item(depth + 1));
        }
        self.rest = &self.rest[1..];
        match tag {
            tag::NULL => self.out.push(Rank::Null as u8),
            tag::TRUE | tag::FALSE => self.integer(Rank::Boolean, (tag == tag::TRUE).into()),
            tag::INT_0 | tag::INT_1 => self.integer(Rank::Int, (tag == tag::INT_1).into()),
            tag::LONG_0 | tag::LONG_1 => self.integer(Rank::Long, (tag == tag::LONG_1).into()),
            tag::BYTE => self.signed::<1>(Rank::Byte)?,
            tag::INT_IN_BYTE => self.signed::<1>(Rank::Int)?,
            tag::INT_IN_SHORT => self.signed::<2>(Rank::Int)?,
            tag::INT => self.signed::<4>(Rank::Int)?,
            tag::LONG_IN_BYTE => self.signed::<1>(Rank::Long)?,
            tag::LONG_IN_SHORT => self.signed::<2>(Rank::Long)?,
            tag::LONG_IN_INT => self.signed::<4>(Rank::Long)?,
            tag::LONG => self.signed::<8>(Rank::Long)?,
            tag::DATE_TIME => {
                self.signed::<8>(Rank::DateTime)?;
                // The time zone does not count.
                self.array::<2>()?;
            }
            tag::FLOAT => {
                self.out.push(Rank::Float as u8);
                push_float(f32::from_be_bytes(self.array()?), self.out);
            }
            tag::DOUBLE => {
                self.out.push(Rank::Double as u8);
                push_double(f64::from_be_bytes(self.array()?), self.out);
            }
            tag::TINY_BYTES => drop(self.bytes::<1>(Rank::Bytes)?),
            tag::SMALL_BYTES => drop(self.bytes::<2>(Rank::Bytes)?),
            tag::BYTES => drop(self.bytes::<4>(Rank::Bytes)?),
            tag::SMALL_STRING => self.string::<2>()?,
            tag::STRING => self.string::<4>()?,
            _ => return None,
        }
        Some(())
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    /// The next `N` bytes, at the top of a word.
    fn word<const N: usize>(&mut self) -> Option<[u8; 8]> {
        let mut word = [0; 8];
        word[..N].copy_from_slice(&self.array::<N>()?);
        Some(word)
    }

    fn size<const N: usize>(&mut self) -> Option<usize> {
        Some((u64::from_be_bytes(self.word::<N>()?) >> (64 - 8 * N)) as usize)
    }

    /// A tuple's tag and count. Pig may order equal tuples by their tags, so only the shortest form fits.
    fn count(&mut self) -> Option<usize> {
        match self.array()? {
            [tag @ tag::TUPLE_0..=tag::TUPLE_9] => Some((tag - tag::TUPLE_0).into()),
            [tag::TINY_TUPLE] => self.size::<1>().filter(|&count| count > 9),
            [tag::SMALL_TUPLE] => self.size::<2>().filter(|&count| count >= 0xff),
            [tag::TUPLE] => self.size::<4>().filter(|&count| count >= 0xffff),
            _ => None,
        }
    }

    fn integer(&mut self, rank: Rank, value: i64) {
        self.out.push(rank as u8);
        push_integer(value, self.out);
    }

    fn signed<const N: usize>(&mut self, rank: Rank) -> Option<()> {
        let value = i64::from_be_bytes(self.word::<N>()?) >> (64 - 8 * N);
        self.integer(rank, value);
        Some(())
    }

    /// Bytes after their length in `N` bytes.
    fn bytes<const N: usize>(&mut self, rank: Rank) -> Option<&'a [u8]> {
        let (len, ahead) = (self.size::<N>()?, self.rest);
        let bytes = self.rest.split_off(..len)?;
        self.out.push(rank as u8);
        if !push_short_string(ahead, len, self.out) {
            push_string(bytes, self.out);
        }
        Some(bytes)
    }

    fn string<const N: usize>(&mut self) -> Option<()> {
        let start = self.out.len();
        let bytes = self.bytes::<N>(Rank::String)?;
        if !bytes.is_ascii() {
            // Java would decode malformed bytes to characters of its own.
            str::from_utf8(bytes).ok()?;
            order_as_utf16(&mut self.out[start..]);
        }
        Some(())
    }
}
