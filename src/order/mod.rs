//! Native key orders. Each maps a key to a *sort key*, whose plain byte order is the job's order.

mod check;
mod delimited;
mod encode;
mod field;
pub mod prefix;
mod sort_key;
mod winners;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::config::{Config, OrderSource};
use crate::error::{Error, Result};
use crate::host::Comparator;
use crate::record::{Record, vint};
pub use check::LayoutCheck;
pub use field::Field;
use field::Kind;
pub use winners::Winners;

/// An order whose sort key lies in the key itself, so nothing is built or stored. Under it, only
/// identical keys are equal.
#[derive(Clone, Copy)]
pub struct Direct {
    /// The bytes to pass over; `None` for a vint.
    header: Option<usize>,
    /// Bits to invert in the first 8 bytes, which hold the whole of any number.
    pub flip: u64,
}

impl Direct {
    /// The byte order of whole keys.
    pub const BYTES: Self = Self { header: Some(0), flip: 0 };

    fn of(field: &Field) -> Option<Self> {
        let (header, flip) = match (&field.kind, field.descending) {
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
    field: Option<Arc<Field>>,
    comparator: Arc<dyn Comparator>,
    handed_to_host: AtomicBool,
}

impl KeyOrder {
    pub fn new(config: &Config, comparator: Arc<dyn Comparator>) -> Result<Self> {
        let field = match config.order_source {
            OrderSource::Host => None,
            _ => Some(Arc::new(
                Field::parse(&config.key_fields).ok_or(Error::Malformed("key description"))?,
            )),
        };
        Ok(Self {
            source: config.order_source,
            field,
            comparator,
            handed_to_host: AtomicBool::new(false),
        })
    }

    /// How to order now. What was sorted natively before a hand-over is in the host's order too.
    pub fn method(&self) -> Method<'_> {
        match &self.field {
            Some(field) if !self.handed_to_host.load(Ordering::Relaxed) => Direct::of(field)
                .filter(|_| self.source == OrderSource::Exact)
                .map_or(Method::Encoded(field), Method::Direct),
            _ => Method::Host,
        }
    }

    /// The job's own comparator.
    pub fn comparator(&self) -> &Arc<dyn Comparator> {
        &self.comparator
    }

    /// A declared layout, with the comparator that must check it.
    pub fn declared_layout(&self) -> Option<(Arc<Field>, Arc<dyn Comparator>)> {
        let layout = self.field.clone().filter(|_| self.source == OrderSource::Declared);
        layout.map(|layout| (layout, self.comparator.clone()))
    }

    /// Whether records carry a sort key in the buffer. It is empty after a hand-over.
    pub fn stores_sort_keys(&self) -> bool {
        self.field.is_some() && !matches!(self.method(), Method::Direct(_))
    }

    /// Sees a key before any sort does, and builds its sort key. A key that does not fit its fields
    /// hands the task to the host's comparator, or fails a declared layout.
    #[inline]
    pub fn admit(&self, key: &[u8], sort_key: &mut Vec<u8>) -> Result<()> {
        sort_key.clear();
        match &self.field {
            Some(field) if !self.handed_to_host.load(Ordering::Relaxed) => {
                if !field.encode(key, sort_key)? {
                    sort_key.clear();
                    return self.reject(key);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn reject(&self, key: &[u8]) -> Result<()> {
        if self.source == OrderSource::Declared {
            let key = self.comparator.describe(key)?;
            return Err(Error::Layout(format!("this key is too short for it: {key}")));
        }
        if self.handed_to_host.swap(true, Ordering::Relaxed) {
            Ok(())
        } else {
            self.comparator.take_over()
        }
    }
}
