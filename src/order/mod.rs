//! Native key orders. Each maps a key to a *sort key*, whose plain byte order is the job's order.

mod cell;
mod check;
mod delimited;
mod encode;
mod evidence;
mod field;
mod flat;
mod method;
mod parts;
mod pig;
pub mod prefix;
mod sample;
mod sort_key;
mod winners;

use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::record::Record;
use crate::task::lock;
use crate::task::{Comparator, Keys};
use crate::task::{OrderSource, Settings};
pub use check::{Check, Verdict, are_same};
use evidence::Evidence;
pub use field::Field;
pub use flat::FlatKey;
pub use method::{Direct, Method};
pub use sample::{Sample, WORTH_A_GUESS};
use winners::MergeNumbers;
pub use winners::Winners;

/// Each revision settles a field's type, direction or rank, and Java keeps the keys that led to it.
const MOST_REVISIONS: usize = 32;

/// A task's order. Whatever has been sorted is in the comparator's order, so the method may change at any time.
pub struct KeyOrder {
    source: OrderSource,
    /// The fields of a known order that builds sort keys. A key may fail to fit them.
    screened: Option<Arc<Field>>,
    current: Mutex<Current>,
    comparator: Arc<dyn Comparator>,
    merge_numbers: MergeNumbers,
}

struct Current {
    /// `None` until Java has seen a sample, if it wants one.
    method: Option<Method>,
    revisions_left: usize,
}

impl KeyOrder {
    pub fn new(settings: &Settings, comparator: Arc<dyn Comparator>) -> Result<Self> {
        let source = settings.order_source;
        let current = if source == OrderSource::Inferred {
            Current { method: None, revisions_left: MOST_REVISIONS }
        } else {
            let method = Method::parse(&settings.key_fields, source == OrderSource::Exact)?;
            Current { method: Some(method), revisions_left: 0 }
        };
        let screened = match &current.method {
            Some(Method::Encoded(field)) if source != OrderSource::Declared => Some(field.clone()),
            _ => None,
        };
        let (current, merge_numbers) = (Mutex::new(current), MergeNumbers::default());
        Ok(Self { source, screened, current, comparator, merge_numbers })
    }

    /// Whether `infer` is still to come. Until then Java orders.
    pub fn awaits_sample(&self) -> bool {
        lock(&self.current).method.is_none()
    }

    /// Lets Java guess the key's fields, unless that has been settled. This runs the job's code.
    pub fn infer(&self, sample: &Sample) -> Result<()> {
        if !self.awaits_sample() {
            return Ok(());
        }
        let evidence = sample.examine(&*self.comparator)?;
        let mut current = lock(&self.current);
        if current.method.is_none() {
            current.method = Some(self.guess_from(&evidence)?);
        }
        Ok(())
    }

    fn guess_from(&self, evidence: &Evidence) -> Result<Method> {
        Method::parse(&self.comparator.infer(&evidence.keys, &evidence.answers)?, false)
    }

    /// How to order a buffer or a merge that begins now.
    pub fn method(&self) -> Method {
        lock(&self.current).method.clone().unwrap_or(Method::Java)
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

    /// Whether records carry a sort key in a buffer that begins to fill now.
    pub fn stores_sort_keys(&self) -> bool {
        matches!(self.method(), Method::Encoded(_))
    }

    /// Whether `admit` must see each key before a merge does, unless a buffer has.
    pub fn screens_keys(&self) -> bool {
        self.screened.is_some() && self.stores_sort_keys()
    }

    /// Hands the task to the job's comparator if the key of `record` does not fit a known order. It
    /// appends to `scratch`.
    #[inline(always)]
    pub fn admit(&self, bytes: &[u8], record: Record, scratch: &mut Vec<u8>) -> Result<()> {
        match &self.screened {
            Some(field) if !field.encode_record(bytes, record, scratch)? => {
                self.leave_known_order()
            }
            _ => Ok(()),
        }
    }

    /// Hands the task to the job's comparator, because a key does not fit.
    #[cold]
    pub fn leave_known_order(&self) -> Result<()> {
        self.hand_over(&mut lock(&self.current), &Keys::default())
    }

    /// Takes the comparator's answers that `failed` did not expect. Afterwards the task has a guess that
    /// explains them and has not failed on them, or none.
    #[cold]
    fn revise(&self, failed: &Method, evidence: &Evidence) -> Result<()> {
        let mut current = lock(&self.current);
        let Some(guess @ (Method::Direct(_) | Method::Encoded(_))) = &current.method else {
            return Ok(());
        };
        if evidence.agrees_with(guess)? {
            // If the guess that has failed agrees, the records were out of order to begin with.
            if !guess.is_same_guess(failed) {
                return Ok(());
            }
        } else if current.revisions_left > 0 && evidence.is_small() {
            current.revisions_left -= 1;
            let revised = self.guess_from(evidence)?;
            if !matches!(revised, Method::Java) && evidence.agrees_with(&revised)? {
                current.method = Some(revised);
                return Ok(());
            }
        }
        self.hand_over(&mut current, &evidence.keys)
    }

    fn hand_over(&self, current: &mut Current, because_of: &Keys) -> Result<()> {
        match current.method.replace(Method::Java) {
            Some(Method::Java) => Ok(()),
            _ => self.comparator.take_over(because_of),
        }
    }
}
