//! One description for every native order: the key's fields, as they are serialized.
//!
//! The host sends it as integers: `kind, flags, arguments`, a container's fields after it. The
//! kinds' numbers are those of `KeyField.Kind` in the shim.

use super::delimited::{Delimited, Part};

const DESCENDING: i32 = 1;
const SKIPPED: i32 = 2;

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
            0 => Kind::Fixed(self.number()?),
            1 => Kind::Signed(self.number().filter(|width| (1..=8).contains(width))?),
            2 => Kind::Float,
            3 => Kind::Double,
            4 => Kind::Vint,
            5 => Kind::Text,
            6 => Kind::Bytes,
            7 => Kind::Utf,
            8 => Kind::Tail(self.number()?),
            9 => Kind::TailAfterVint,
            10 => Kind::AvroLong,
            11 => Kind::AvroFloat,
            12 => Kind::AvroDouble,
            13 => Kind::AvroBytes,
            14 => Kind::Record(self.list(|words| words.field(depth + 1))?),
            15 => Kind::AvroUnion(self.list(|words| words.field(depth + 1))?),
            16 => Kind::AvroArray(Box::new(self.field(depth + 1)?)),
            17 => {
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
