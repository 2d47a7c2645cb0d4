//! Sorts by a guessed order, and has the host's comparator check each partition. From the first that
//! it rejects on, the host sorts.

use super::hosted::HostSorter;
use super::{Sorter, prefetch_ahead, record_of};
use crate::buffer::SortKeyPlace;
use crate::error::Result;
use crate::order::prefix::{self, Prefix};
use crate::order::{Check, Direct, are_same};

pub struct CheckedSorter<'a> {
    /// Until the guess fails, only the native sorter inside it works, and by the guess.
    host: HostSorter<'a>,
    guess: SortKeyPlace,
    /// Gone once the guess has failed.
    check: Option<Check>,
}

impl<'a> CheckedSorter<'a> {
    pub fn new(host: HostSorter<'a>, check: Check) -> Self {
        Self { guess: host.native.keys, host, check: Some(check) }
    }

    fn sort_by_guess(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<bool> {
        let Some(check) = &mut self.check else { return Ok(false) };
        self.host.native.sort(bytes, entries)?;
        let mut previous = None;
        for (index, &entry) in entries.iter().enumerate() {
            prefetch_ahead(bytes, entries, index);
            let record = record_of(bytes, entry);
            let sort_key = &bytes[self.guess.locate(bytes, record)];
            // A grouped buffer mixes the values of keys that the guess finds equal.
            let must_tie =
                previous.replace(sort_key).is_some_and(|previous| are_same(previous, sort_key));
            check.push(&bytes[record.key..], record.key_len(), must_tie)?;
        }
        check.finish()
    }
}

impl<'a> Sorter<'a> for CheckedSorter<'a> {
    fn another(&self) -> Result<Box<dyn Sorter<'a> + 'a>> {
        let (host, check) = (self.host.sibling()?, self.check.as_ref().map(Check::sibling));
        Ok(Box::new(Self { host, guess: self.guess, check }))
    }

    fn sort(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        if self.sort_by_guess(bytes, entries)? {
            return Ok(());
        }
        if self.check.take().is_some() {
            self.host.native.keys = SortKeyPlace::InKey(Direct::BYTES);
            // The host's sort keeps equal keys in the order in which it gets them.
            entries.sort_unstable_by_key(|&entry| prefix::tag(entry));
        }
        self.host.native.load_prefixes(bytes, entries, 0);
        self.host.sort(bytes, entries)
    }

    fn rank(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        match self.check {
            Some(_) => self.host.native.rank(bytes, entries),
            None => self.host.rank(bytes, entries),
        }
    }
}
