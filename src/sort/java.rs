//! Sorts with the job's comparator: in slices that bound its memory, which it then merges.
//!
//! A slice goes to Java in byte order. Most comparators keep or reverse long stretches of that
//! order, and Java's sort makes use of them.

use std::ops::Range;
use std::sync::Arc;

use super::native::NativeSorter;
use super::{Sorter, prefetch_ahead, record_of};
use crate::error::{Error, Result};
use crate::order::prefix::{self, Prefix};
use crate::order::{KeyOrder, Winners};
use crate::task::Keys;

/// It leaves each entry with a rank. Entries of the same rank have equal keys, so Java sees
/// only the first of them from then on.
pub struct JavaSorter<'a> {
    /// Sorts by the keys' bytes.
    pub native: NativeSorter<'a>,
    memory: usize,
    keys: Keys,
    answers: Vec<i32>,
    order: Arc<KeyOrder>,
    /// Whether the last sort merged slices, after which equal keys may have different ranks.
    has_merged: bool,
}

impl<'a> JavaSorter<'a> {
    pub fn new(native: NativeSorter<'a>, memory: usize, order: Arc<KeyOrder>) -> Self {
        let (keys, answers) = Default::default();
        Self { native, memory, keys, answers, order, has_merged: false }
    }

    /// Sorts as many of the first entries as fit the memory, and returns how many.
    fn sort_slice(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<usize> {
        let len = fitting_keys(bytes, entries, self.memory);
        let entries = &mut entries[..len];
        self.native.sort(bytes, entries)?;
        self.keys.clear();
        for (index, &entry) in entries.iter().enumerate() {
            prefetch_ahead(bytes, entries, index);
            self.keys.push(record_of(bytes, entry).key_in(bytes))?;
        }
        self.answers.resize(len, 0);
        self.order.comparator().sort(&self.keys, &mut self.answers)?;
        for answer in &mut self.answers {
            let tie = *answer >> 31;
            let entry =
                entries.get((*answer ^ tie) as usize).ok_or(Error::Malformed("permutation"))?;
            *answer = prefix::tag(*entry) as i32 ^ tie;
        }
        let mut rank = 0;
        for (entry, &answer) in entries.iter_mut().zip(&self.answers) {
            rank += usize::from(answer >= 0);
            *entry = prefix::ranked(rank, (answer ^ answer >> 31) as u32);
        }
        // Tags rise in collected order.
        entries.chunk_by_mut(|&a, &b| prefix::same_bytes(a, b)).for_each(<[_]>::sort_unstable);
        Ok(len)
    }

    fn merge_slices(
        &mut self,
        bytes: &[u8],
        entries: &mut [Prefix],
        mut slices: Vec<Range<usize>>,
    ) -> Result<()> {
        let mut winners = Winners::new(self.order.clone(), self.memory);
        winners.begin(slices.len())?;
        let mut rank = 0;
        while let Some(slice) = winners.next(|slice, window, memory| {
            gather_ranks(bytes, &entries[slices[slice].clone()], window, memory)
        })? {
            let len = set_first_rank(&mut entries[slices[slice].clone()], rank);
            slices[slice].start += len;
            rank += 1;
        }
        self.native.sort_prefixes(entries)
    }

    /// Gives neighbours of different ranks the same one if their keys are equal.
    pub fn join_equal_ranks(&mut self, bytes: &[u8], mut entries: &mut [Prefix]) -> Result<()> {
        let Some(&first) = entries.first() else { return Ok(()) };
        let mut rank = 0;
        self.keys.clear();
        self.keys.push(record_of(bytes, first).key_in(bytes))?;
        let len = set_first_rank(entries, rank);
        entries = &mut entries[len..];
        while !entries.is_empty() {
            gather_ranks(bytes, entries, &mut self.keys, self.memory)?;
            self.answers.resize(self.keys.len() - 1, 0);
            self.order.comparator().compare_neighbours(&self.keys, &mut self.answers)?;
            for &sign in &self.answers {
                rank += usize::from(sign != 0);
                let len = set_first_rank(entries, rank);
                entries = &mut entries[len..];
            }
            self.keys.keep_last();
        }
        Ok(())
    }
}

impl Sorter for JavaSorter<'_> {
    fn sort(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        let (mut slices, mut start) = (Vec::new(), 0);
        while start < entries.len() && entries.len() > 1 {
            let end = start + self.sort_slice(bytes, &mut entries[start..])?;
            slices.push(start..end);
            start = end;
        }
        self.has_merged = slices.len() > 1;
        if self.has_merged {
            (self.keys, self.answers) = Default::default();
            self.merge_slices(bytes, entries, slices)?;
        }
        Ok(())
    }

    fn rank(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        if self.has_merged { self.join_equal_ranks(bytes, entries) } else { Ok(()) }
    }
}

/// Gives the entries that share the first one's rank a new one, and returns how many there are.
fn set_first_rank(entries: &mut [Prefix], rank: usize) -> usize {
    let len = entries.iter().take_while(|&&entry| prefix::same_bytes(entry, entries[0])).count();
    entries[..len]
        .iter_mut()
        .for_each(|entry| *entry = prefix::ranked(rank, prefix::tag(*entry) as u32));
    len
}

/// How many of the first entries have keys that fit `memory`; at least one.
fn fitting_keys(bytes: &[u8], entries: &[Prefix], memory: usize) -> usize {
    let (mut len, mut key_bytes) = (0, 0);
    while len < entries.len() && (len == 0 || Keys::memory(len, key_bytes) < memory) {
        prefetch_ahead(bytes, entries, len);
        (len, key_bytes) = (len + 1, key_bytes + record_of(bytes, entries[len]).key_len());
    }
    len
}

/// Appends one key for the first rank, and for more while they fit `memory`.
fn gather_ranks(bytes: &[u8], entries: &[Prefix], keys: &mut Keys, memory: usize) -> Result<()> {
    for (index, &entry) in entries.iter().enumerate() {
        if index > 0 && prefix::same_bytes(entries[index - 1], entry) {
            continue;
        }
        if index > 0 && !keys.is_within(memory) {
            break;
        }
        prefetch_ahead(bytes, entries, index);
        keys.push(record_of(bytes, entry).key_in(bytes))?;
    }
    Ok(())
}
