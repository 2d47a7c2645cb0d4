//! One description for every native order: the key's fields, as they are serialized.
//!
//! The host sends it as integers: `kind, flags, arguments`, a container's fields after it.

use super::delimited::{Delimited, Part};

const DESCENDING: i32 = 1;
const SKIPPED: i32 = 2;

/// The same as those of `KeyField.Kind` in the shim.
mod code {
    pub const FIXED: usize = 0;
    pub const SIGNED: usize = 1;
    pub const FLOAT: usize = 2;
    pub const DOUBLE: usize = 3;
    pub const VINT: usize = 4;
    pub const TEXT: usize = 5;
    pub const BYTES: usize = 6;
    pub const UTF: usize = 7;
    pub const TAIL: usize = 8;
    pub const TAIL_AFTER_VINT: usize = 9;
    pub const AVRO_LONG: usize = 10;
    pub const AVRO_FLOAT: usize = 11;
    pub const AVRO_DOUBLE: usize = 12;
    pub const AVRO_BYTES: usize = 13;
    pub const RECORD: usize = 14;
    pub const AVRO_UNION: usize = 15;
    pub const AVRO_ARRAY: usize = 16;
    pub const DELIMITED: usize = 17;
}

/// Encoding recurses through containers, so their nesting is bounded.
const MAX_DEPTH: usize = 64;

pub struct Field {
    pub(super) kind: Kind,
    pub(super) descending: bool,
    pub(super) skipped: bool,
}

pub(super) enum Kind {
    Fixed(usize),
    /// A big-endian integer of this many bytes.
    Signed(usize),
    Float,
    Double,
    Vint,
    /// Bytes after their length as a vint.
    Text,
    /// Bytes after their length as an int.
    Bytes,
    /// What `DataOutput.writeUTF` writes.
    Utf,
    /// The rest of the key, less a header of this many bytes.
    Tail(usize),
    TailAfterVint,
    AvroLong,
    AvroFloat,
    AvroDouble,
    AvroBytes,
    Record(Vec<Field>),
    AvroUnion(Vec<Field>),
    AvroArray(Box<Field>),
    Delimited(Delimited),
}

impl Field {
    pub fn parse(description: &[i32]) -> Option<Self> {
        let mut words = Words(description.iter());
        let field = words.field(0)?;
        words.0.next().is_none().then_some(field)
    }
}

struct Words<'a>(std::slice::Iter<'a, i32>);

impl Words<'_> {
    fn number(&mut self) -> Option<usize> {
        usize::try_from(*self.0.next()?).ok()
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn field(&mut self, depth: usize) -> Option<Field> {
        if depth > MAX_DEPTH {
            return None;
        }
        let (kind, flags) = (self.number()?, *self.0.next()?);
        let kind = match kind {
            code::FIXED => Kind::Fixed(self.number()?),
            code::SIGNED => Kind::Signed(self.number().filter(|width| (1..=8).contains(width))?),
            code::FLOAT => Kind::Float,
            code::DOUBLE => Kind::Double,
            code::VINT => Kind::Vint,
            code::TEXT => Kind::Text,
            code::BYTES => Kind::Bytes,
            code::UTF => Kind::Utf,
            code::TAIL => Kind::Tail(self.number()?),
            code::TAIL_AFTER_VINT => Kind::TailAfterVint,
            code::AVRO_LONG => Kind::AvroLong,
            code::AVRO_FLOAT => Kind::AvroFloat,
            code::AVRO_DOUBLE => Kind::AvroDouble,
            code::AVRO_BYTES => Kind::AvroBytes,
            code::RECORD => Kind::Record(self.list(|words| words.field(depth + 1))?),
            code::AVRO_UNION => Kind::AvroUnion(self.list(|words| words.field(depth + 1))?),
            code::AVRO_ARRAY => Kind::AvroArray(Box::new(self.field(depth + 1)?)),
            code::DELIMITED => {
                let separator = self.list(|words| u8::try_from(words.number()?).ok())?;
                Kind::Delimited(Delimited::new(separator, self.list(Self::part)?)?)
            }
            _ => return None,
        };
        Some(Field { kind, descending: flags & DESCENDING != 0, skipped: flags & SKIPPED != 0 })
    }

    fn part(&mut self) -> Option<Part> {
        Some(Part {
            first_field: self.number()?.checked_sub(1)?,
            first_byte: self.number()?.checked_sub(1)?,
            last_field: self.number()?.checked_sub(1),
            last_byte: self.number()?.checked_sub(1),
            numeric: self.number()? != 0,
            descending: self.number()? != 0,
        })
    }
}
