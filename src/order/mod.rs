//! Native key orders. Each maps a key to a *sort key*, whose plain byte order is the job's order.

mod cell;
mod check;
mod delimited;
mod encode;
mod field;
mod flat;
mod pig;
pub mod prefix;
mod sample;
mod sort_key;
mod winners;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::config::{Config, OrderSource};
use crate::error::{Error, Result};
use crate::host::{Comparator, Keys};
use crate::record::{Record, vint};
pub use check::{Check, are_same};
pub use field::Field;
use field::Kind;
pub use flat::FlatKey;
pub use sample::{Sample, WORTH_A_GUESS};
use winners::MergeNumbers;
pub use winners::Winners;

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

#[derive(Clone, Copy)]
pub enum Method<'a> {
    Direct(Direct),
    Encoded(&'a Arc<Field>),
    Host,
}

pub struct KeyOrder {
    source: OrderSource,
    /// Not set until the host has seen a sample, if it wants one.
    field: OnceLock<Option<Arc<Field>>>,
    comparator: Arc<dyn Comparator>,
    handed_to_host: AtomicBool,
    merge_numbers: MergeNumbers,
}

impl KeyOrder {
    pub fn new(config: &Config, comparator: Arc<dyn Comparator>) -> Result<Self> {
        let field = match config.order_source {
            OrderSource::Inferred => OnceLock::new(),
            _ => parse(&config.key_fields)?.into(),
        };
        let (handed_to_host, merge_numbers) = Default::default();
        Ok(Self { source: config.order_source, field, comparator, handed_to_host, merge_numbers })
    }

    /// Whether `infer` must come before the first sort or merge.
    pub fn awaits_sample(&self) -> bool {
        self.field.get().is_none()
    }

    /// Lets the host guess the key's fields, unless that has been settled.
    pub fn infer(&self, sample: &Sample) -> Result<()> {
        if self.awaits_sample() {
            let field = parse(&self.comparator.infer(sample.keys())?)?;
            self.field.get_or_init(|| field);
        }
        Ok(())
    }

    #[inline(always)]
    fn native_field(&self) -> Option<&Arc<Field>> {
        self.field.get()?.as_ref().filter(|_| !self.handed_to_host.load(Ordering::Relaxed))
    }

    /// How to order now. What was sorted natively before a hand-over is in the host's order too.
    pub fn method(&self) -> Method<'_> {
        if self.handed_to_host.load(Ordering::Relaxed) { Method::Host } else { self.first_method() }
    }

    /// How to order before any hand-over.
    pub fn first_method(&self) -> Method<'_> {
        self.field.get().and_then(Option::as_ref).map_or(Method::Host, |field| {
            Direct::of(field, self.source == OrderSource::Exact)
                .map_or(Method::Encoded(field), Method::Direct)
        })
    }

    /// The job's own comparator.
    pub fn comparator(&self) -> &Arc<dyn Comparator> {
        &self.comparator
    }

    /// Whether the comparator must check each native sort and merge.
    pub fn is_guess(&self) -> bool {
        matches!(self.source, OrderSource::Declared | OrderSource::Inferred)
    }

    /// Whether keys with different bytes may be equal, now or after a hand-over.
    pub fn keys_may_tie(&self) -> bool {
        self.is_guess() || !matches!(self.method(), Method::Direct(_))
    }

    /// Whether records carry a sort key in a new buffer. In an older one it is empty after a hand-over.
    pub fn stores_sort_keys(&self) -> bool {
        matches!(self.method(), Method::Encoded(_))
    }

    /// Whether `admit` must see each key before a merge does.
    pub fn screens_keys(&self) -> bool {
        self.stores_sort_keys() && !self.is_guess()
    }

    /// Appends the sort key of `record`. A key that does not fit a known order hands the task to the host's
    /// comparator. Under a guess it keeps what fits, and the check decides.
    #[inline(always)]
    pub fn admit(&self, bytes: &[u8], record: Record, sort_key: &mut Vec<u8>) -> Result<()> {
        match self.native_field() {
            Some(field) if !field.encode_record(bytes, record, sort_key)? && !self.is_guess() => {
                self.hand_over(&[record.key_in(bytes)])
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn hand_over(&self, because_of: &[&[u8]]) -> Result<()> {
        if self.handed_to_host.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        self.comparator.take_over(&Keys::of(because_of)?)
    }
}

fn parse(description: &[i32]) -> Result<Option<Arc<Field>>> {
    let field = || Field::parse(description).ok_or(Error::Malformed("key description"));
    Ok((!description.is_empty()).then(field).transpose()?.map(Arc::new))
}
