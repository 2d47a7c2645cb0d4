//! One description for every native order: the key's fields, as they are serialized.
//!
//! Java sends it as integers: `kind, flags, arguments`, a container's fields after it.
//! `scripts/build` makes the shim's `KeyCodes` from all the constants of this file.

use super::delimited::{Delimited, Part};
use super::flat::FlatKey;
use super::pig::{PigComparator, PigKey};

const DESCENDING: i32 = 1;
const SKIPPED: i32 = 2;
const IF_SET: i32 = 4;
const IF_CLEAR: i32 = 8;
const UTF16: i32 = 16;

/// The number of each `Kind`.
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
    pub const FLAG: usize = 18;
    pub const RANKED: usize = 19;
    pub const PIG: usize = 20;
    pub const CELL: usize = 21;
    pub const PIG_DOUBLE: usize = 22;
    pub const PART_LENGTH: usize = 23;
    pub const PART: usize = 24;
}

/// The number of each `PigComparator`.
const PIG_BYTES: usize = 0;
const PIG_TUPLE: usize = 1;
const PIG_SECONDARY_KEY: usize = 2;

/// Encoding recurses through containers, so their nesting is bounded.
const MAX_DEPTH: usize = 64;

/// The most fields that may have ranks.
pub(super) const MAX_RANKED: usize = 64;

pub struct Field {
    pub(super) kind: Kind,
    pub(super) descending: bool,
    pub(super) skipped: bool,
    /// Whether its UTF-8 is ordered as Java orders strings.
    pub(super) is_utf16: bool,
    /// The field is there only if the last flag has this value.
    pub(super) condition: Option<bool>,
    /// Only a whole key may have this shortcut.
    pub(super) flat: Option<FlatKey>,
}

pub(super) enum Kind {
    Fixed(usize),
    /// A byte on which the presence of later fields may depend.
    Flag,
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
    /// A tail that ascends and counts last. Nothing follows its sort key, so that needs no escapes.
    LastTail,
    /// The length of a later part, or where it ends. It does not count itself.
    PartLength {
        /// The bytes of an unsigned integer; `None` for a vint.
        width: Option<usize>,
        is_end: bool,
    },
    /// Bytes whose length an earlier field has given.
    Part,
    AvroLong,
    AvroFloat,
    AvroDouble,
    AvroBytes,
    Record(Vec<Field>),
    /// Fields, and their indexes in the order in which they count.
    Ranked(Vec<Field>, Vec<usize>),
    AvroUnion(Vec<Field>),
    AvroArray(Box<Field>),
    Delimited(Delimited),
    Pig(PigKey),
    /// As `<` compares: -0.0 equals 0.0, and NaN has no place.
    PigDouble,
    Cell {
        has_sequence_id: bool,
    },
}

impl Field {
    pub fn parse(description: &[i32]) -> Option<Self> {
        let mut words = Words(description.iter());
        let mut field = words.field(0)?;
        field.find_last_tail();
        words.0.next().is_none().then(|| Self { flat: FlatKey::of(&field), ..field })
    }

    fn find_last_tail(&mut self) {
        if let (Kind::Record(fields), false) = (&mut self.kind, self.descending)
            && let [_, .., last] = &mut fields[..]
            && matches!(last.kind, Kind::Tail(0))
            && !last.descending
        {
            last.kind = Kind::LastTail;
        }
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
            code::PART_LENGTH => Kind::PartLength {
                width: Some(self.number().filter(|&width| width <= 8)?).filter(|&width| width > 0),
                is_end: self.number()? != 0,
            },
            code::PART => Kind::Part,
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
            code::FLAG => Kind::Flag,
            code::RANKED => {
                let (fields, ranking) =
                    (self.list(|words| words.field(depth + 1))?, self.list(Self::number)?);
                let is_permutation = ranking.len() == fields.len()
                    && (0..fields.len()).all(|index| ranking.contains(&index));
                (is_permutation && fields.len() <= MAX_RANKED)
                    .then_some(Kind::Ranked(fields, ranking))?
            }
            code::CELL => Kind::Cell { has_sequence_id: self.number()? != 0 },
            code::PIG_DOUBLE => Kind::PigDouble,
            code::PIG => Kind::Pig(self.pig_key()?),
            _ => return None,
        };
        let has = |flag: i32| flags & flag != 0;
        Some(Field {
            kind,
            descending: has(DESCENDING),
            skipped: has(SKIPPED),
            is_utf16: has(UTF16),
            condition: has(IF_SET | IF_CLEAR).then(|| has(IF_SET)),
            flat: None,
        })
    }

    fn pig_key(&mut self) -> Option<PigKey> {
        let comparator = match self.number()? {
            PIG_BYTES => PigComparator::Bytes,
            PIG_TUPLE => PigComparator::Tuple,
            PIG_SECONDARY_KEY => PigComparator::SecondaryKey,
            _ => return None,
        };
        let has_secondary = self.number()? != 0;
        let mut directions = || self.list(|words| Some(words.number()? != 0));
        let (descending, secondary) = (directions()?, directions()?);
        Some(PigKey { comparator, descending, secondary: has_secondary.then_some(secondary) })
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
