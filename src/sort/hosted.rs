//! Sorts with the host's comparator: in slices that bound its memory, which it then merges.
//!
//! A slice goes to the host in byte order. Most comparators keep or reverse long stretches of that
//! order, and the host's sort makes use of them.

use std::ops::Range;

use super::native::NativeSorter;
use super::{Sorter, prefetch_ahead, record_of};
use crate::error::{Error, Result};
use crate::host::Keys;
use crate::monitor::Monitor;
use crate::order::Winners;
use crate::order::piece::{self, Piece};

pub struct HostSorter<'a> {
    by_bytes: NativeSorter<'a>,
    memory: usize,
    keys: Keys,
    answers: Vec<i32>,
    monitor: &'a Monitor,
}

impl<'a> HostSorter<'a> {
    pub fn new(by_bytes: NativeSorter<'a>, memory: usize, monitor: &'a Monitor) -> Self {
        Self { by_bytes, memory, keys: Keys::default(), answers: Vec::new(), monitor }
    }

    /// Sorts as many of the first entries as fit the memory, and returns how many.
    fn sort_slice(&mut self, bytes: &[u8], entries: &mut [Piece]) -> Result<usize> {
        let len = fitting_keys(bytes, entries, self.memory);
        self.by_bytes.sort(bytes, &mut entries[..len])?;
        self.keys.clear();
        gather_keys(bytes, &entries[..len], &mut self.keys, usize::MAX)?;
        self.answers.clear();
        self.answers.extend(entries[..len].iter().map(|&entry| piece::tag(entry) as i32));
        self.monitor.host().sort(&self.keys, &mut self.answers)?;
        for answer in &mut self.answers {
            let entry =
                entries[..len].get(*answer as usize).ok_or(Error::Malformed("permutation"))?;
            *answer = piece::tag(*entry) as i32;
        }
        for (entry, &tag) in entries.iter_mut().zip(&self.answers) {
            *entry = piece::ranked(0, tag as u32);
        }
        Ok(len)
    }

    fn merge_slices(
        &self,
        bytes: &[u8],
        entries: &mut [Piece],
        mut slices: Vec<Range<usize>>,
    ) -> Result<()> {
        let mut winners = Winners::new(self.monitor, self.memory);
        winners.begin(slices.len())?;
        let mut rank = 0;
        while let Some(slice) = winners.next(|slice, window, memory| {
            gather_keys(bytes, &entries[slices[slice].clone()], window, memory).map(drop)
        })? {
            let entry =
                &mut entries[slices[slice].next().ok_or(Error::Malformed("merge order"))?];
            *entry = piece::ranked(rank, piece::tag(*entry) as u32);
            rank += 1;
        }
        entries.sort_unstable();
        Ok(())
    }
}

impl<'a> Sorter<'a> for HostSorter<'a> {
    fn another(&self) -> Result<Box<dyn Sorter<'a> + 'a>> {
        unreachable!("the host's comparator serves one thread")
    }

    fn sort(&mut self, bytes: &[u8], entries: &mut [Piece]) -> Result<()> {
        if entries.len() < 2 {
            return Ok(());
        }
        let (mut slices, mut start) = (Vec::new(), 0);
        while start < entries.len() {
            let end = start + self.sort_slice(bytes, &mut entries[start..])?;
            slices.push(start..end);
            start = end;
        }
        if slices.len() > 1 {
            (self.keys, self.answers) = Default::default();
            self.merge_slices(bytes, entries, slices)?;
        }
        Ok(())
    }

    fn rank(&mut self, bytes: &[u8], entries: &mut [Piece]) -> Result<()> {
        let (mut rank, mut last) = (0, 0);
        if let Some(first) = entries.first_mut() {
            *first = piece::ranked(rank, piece::tag(*first) as u32);
        }
        while last + 1 < entries.len() {
            self.keys.clear();
            self.keys.push(record_of(bytes, entries[last]).key_in(bytes))?;
            let len = gather_keys(bytes, &entries[last + 1..], &mut self.keys, self.memory)?;
            self.answers.resize(len, 0);
            self.monitor.host().compare_neighbours(&self.keys, &mut self.answers)?;
            for (entry, &sign) in entries[last + 1..].iter_mut().zip(&self.answers) {
                rank += usize::from(sign != 0);
                *entry = piece::ranked(rank, piece::tag(*entry) as u32);
            }
            last += len;
        }
        Ok(())
    }
}

/// How many of the first entries have keys that fit `memory`; at least one.
fn fitting_keys(bytes: &[u8], entries: &[Piece], memory: usize) -> usize {
    let (mut len, mut key_bytes) = (0, 0);
    while len < entries.len() && (len == 0 || Keys::memory(len, key_bytes) < memory) {
        prefetch_ahead(bytes, entries, len);
        (len, key_bytes) = (len + 1, key_bytes + record_of(bytes, entries[len]).key_len());
    }
    len
}

/// Appends the first entry's key, and more while they fit `memory`. Returns how many.
fn gather_keys(bytes: &[u8], entries: &[Piece], keys: &mut Keys, memory: usize) -> Result<usize> {
    let mut len = 0;
    while len < entries.len() && (len == 0 || keys.is_within(memory)) {
        prefetch_ahead(bytes, entries, len);
        keys.push(record_of(bytes, entries[len]).key_in(bytes))?;
        len += 1;
    }
    Ok(len)
}
