//! Sorts by a guessed order, and has the job's comparator check each partition. Where it only tells keys
//! apart that tie under the guess, it orders those. Any other partition that it rejects, it sorts whole.

use std::sync::Arc;

use super::java::JavaSorter;
use super::{Sorter, prefetch_ahead, record_of};
use crate::buffer::SortKeyPlace;
use crate::error::Result;
use crate::order::prefix::{self, Prefix};
use crate::order::{Check, Direct, KeyOrder, Method, Verdict, are_same};

/// Most ties are of few keys, so they go to Java together until they have this many.
const TIED_PER_CALL: usize = 1024;

#[derive(Clone, Copy)]
enum SortedBy {
    Guess,
    GuessAndJava,
    Java,
}

pub struct CheckedSorter<'a> {
    /// The native sorter inside it also sorts by the guess.
    java: JavaSorter<'a>,
    guess: SortKeyPlace,
    check: Check,
    order: Arc<KeyOrder>,
    /// Whether the comparator has told keys apart that tie under the guess.
    has_open_ties: bool,
    last_sort: SortedBy,
}

impl<'a> CheckedSorter<'a> {
    pub fn new(java: JavaSorter<'a>, check: Check, order: Arc<KeyOrder>) -> Self {
        let (guess, last_sort) = (java.native.keys, SortedBy::Guess);
        Self { java, guess, check, order, has_open_ties: false, last_sort }
    }

    fn sort_partition(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<SortedBy> {
        // Once the task has given up guessing, this guess is not worth another try either.
        if !matches!(self.order.method(), Method::Java) {
            self.java.native.sort(bytes, entries)?;
            if !self.has_open_ties {
                match self.verdict(bytes, entries)? {
                    Verdict::Agreed => return Ok(SortedBy::Guess),
                    Verdict::OpenTies => self.has_open_ties = true,
                    Verdict::Wrong => {}
                }
            }
            if self.has_open_ties {
                self.sort_ties(bytes, entries)?;
                if self.verdict(bytes, entries)? == Verdict::Agreed {
                    return Ok(SortedBy::GuessAndJava);
                }
            }
            // Java's sort keeps equal keys in the order in which it gets them.
            entries.sort_unstable_by_key(|&entry| prefix::tag(entry));
        }
        self.sort_in_java(bytes, entries).map(|()| SortedBy::Java)
    }

    fn verdict(&mut self, bytes: &[u8], entries: &[Prefix]) -> Result<Verdict> {
        // A grouped buffer mixes the values of keys that the guess finds equal, unless Java ranks them.
        let (mut previous, ties_are_equal) = (None, !self.has_open_ties);
        for (index, &entry) in entries.iter().enumerate() {
            prefetch_ahead(bytes, entries, index);
            let record = record_of(bytes, entry);
            let sort_key = &bytes[self.guess.locate(bytes, record)];
            let ties =
                previous.replace(sort_key).is_some_and(|previous| are_same(previous, sort_key));
            self.check.push(&bytes[record.key..], record.key_len(), ties & ties_are_equal)?;
        }
        self.check.finish()
    }

    /// Has Java order each tie whose keys differ in their bytes.
    fn sort_ties(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        let guess = self.guess;
        let sort_key = |entry| &bytes[guess.locate(bytes, record_of(bytes, entry))];
        let key = |entry| record_of(bytes, entry).key_in(bytes);
        let (mut ties, mut tied) = (Vec::new(), 0);
        for tie in entries.chunk_by_mut(|&a, &b| are_same(sort_key(a), sort_key(b))) {
            if tie[1..].iter().all(|&entry| are_same(key(entry), key(tie[0]))) {
                continue;
            }
            if tie.len() >= TIED_PER_CALL {
                self.sort_in_java(bytes, tie)?;
                continue;
            }
            tied += tie.len();
            ties.push(tie);
            if tied >= TIED_PER_CALL {
                self.sort_together(bytes, &mut ties)?;
                tied = 0;
            }
        }
        self.sort_together(bytes, &mut ties)
    }

    /// Sorts and forgets `ties`. If the guess is right between them, each gets its own entries back.
    fn sort_together(&mut self, bytes: &[u8], ties: &mut Vec<&mut [Prefix]>) -> Result<()> {
        let mut sorted: Vec<_> = ties.iter().flat_map(|tie| tie.iter().copied()).collect();
        self.sort_in_java(bytes, &mut sorted)?;
        ties.drain(..).flatten().zip(sorted).for_each(|(place, entry)| *place = entry);
        Ok(())
    }

    fn sort_in_java(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        self.java.native.keys = SortKeyPlace::InKey(Direct::BYTES);
        self.java.native.load_prefixes(bytes, entries, 0);
        let sorted = self.java.sort(bytes, entries);
        self.java.native.keys = self.guess;
        sorted
    }
}

impl Sorter for CheckedSorter<'_> {
    fn sort(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        self.last_sort = self.sort_partition(bytes, entries)?;
        Ok(())
    }

    fn rank(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        match self.last_sort {
            SortedBy::Guess => self.java.native.rank(bytes, entries),
            SortedBy::Java => self.java.rank(bytes, entries),
            SortedBy::GuessAndJava => {
                for (rank, entry) in entries.iter_mut().enumerate() {
                    *entry = prefix::ranked(rank, prefix::tag(*entry) as u32);
                }
                self.java.join_equal_ranks(bytes, entries)
            }
        }
    }
}
