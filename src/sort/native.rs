//! Sorts by each key's first prefix, then settles ties with the next prefix that can differ.

use std::ops::Range;

use super::radix::Radix;
use super::{LOOK_AHEAD, Sorter, prefetch_ahead, record_of};
use crate::buffer::SortKeyPlace;
use crate::error::Result;
use crate::memory::{common_prefix, prefetch};
use crate::order::prefix::{self, Prefix};
use crate::task::Monitor;

/// Sorting this many entries takes long enough to report.
const WORTH_REPORTING: usize = 1 << 16;

/// Skipping fewer shared bytes than this does not pay for looking.
const WORTH_SKIPPING: usize = 4;

pub struct NativeSorter<'a> {
    pub keys: SortKeyPlace,
    radix: Radix,
    /// Ranges whose ties are still to be settled. It stands in for recursion on key length.
    open: Vec<Level>,
    monitor: &'a Monitor,
}

struct Level {
    entries: Range<usize>,
    /// Where in the sort keys the entries' prefixes start.
    depth: usize,
}

impl<'a> NativeSorter<'a> {
    pub fn new(keys: SortKeyPlace, scratch_len: usize, monitor: &'a Monitor) -> Result<Self> {
        Ok(Self { keys, radix: Radix::new(scratch_len)?, open: Vec::new(), monitor })
    }

    #[inline(always)]
    fn locate(&self, bytes: &[u8], entry: Prefix) -> Range<usize> {
        self.keys.locate(bytes, record_of(bytes, entry))
    }

    pub fn sort_prefixes(&mut self, entries: &mut [Prefix]) -> Result<()> {
        self.radix.sort(entries);
        if entries.len() >= WORTH_REPORTING { self.monitor.tick() } else { Ok(()) }
    }

    /// Moves `depth` past the bytes that all of `tied` share. Its window doubles, so that it never
    /// reads much further than that.
    fn skip_shared(&self, bytes: &[u8], tied: &[Prefix], mut depth: usize) -> usize {
        let first = self.locate(bytes, tied[0]);
        let mut window = 64;
        loop {
            let (start, mut shared) =
                (&bytes[first.start + depth..], window.min(first.len() - depth));
            for (index, &entry) in tied.iter().enumerate().skip(1) {
                prefetch_ahead(bytes, tied, index);
                let key = self.locate(bytes, entry);
                shared = common_prefix(
                    start,
                    &bytes[key.start + depth..],
                    shared.min(key.len() - depth),
                );
                if shared < WORTH_SKIPPING {
                    return depth;
                }
            }
            depth += shared;
            if shared < window {
                return depth;
            }
            window *= 2;
        }
    }

    pub fn load_prefixes(&self, bytes: &[u8], tied: &mut [Prefix], depth: usize) {
        for index in 0..tied.len() {
            prefetch_ahead(bytes, tied, index);
            let key = self.locate(bytes, tied[index]);
            let tag = prefix::tag(tied[index]) as u32;
            tied[index] = prefix::of(&bytes[key.start + depth..], key.len() - depth, tag);
        }
    }
}

impl Sorter for NativeSorter<'_> {
    fn sort(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        self.sort_prefixes(entries)?;
        self.open.push(Level { entries: 0..entries.len(), depth: 0 });
        while let Some(level) = self.open.last_mut() {
            let Some(tied) = next_tie(entries, level.entries.clone()) else {
                self.open.pop();
                continue;
            };
            level.entries.start = tied.end;
            let depth = level.depth + prefix::WIDTH;
            // Small groups are common, so this reaches into the next ones.
            for &entry in entries[tied.start..].iter().take(LOOK_AHEAD) {
                prefetch(bytes, prefix::tag(entry));
                prefetch(bytes, prefix::tag(entry) + 63);
            }
            let group = &mut entries[tied.clone()];
            let depth = self.skip_shared(bytes, group, depth);
            self.load_prefixes(bytes, group, depth);
            self.sort_prefixes(group)?;
            self.open.push(Level { entries: tied, depth });
        }
        Ok(())
    }

    fn rank(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()> {
        let (mut rank, mut previous) = (0, None);
        for index in 0..entries.len() {
            prefetch_ahead(bytes, entries, index);
            let key = Some(&bytes[self.locate(bytes, entries[index])]);
            rank += usize::from(std::mem::replace(&mut previous, key) != key);
            entries[index] = prefix::ranked(rank, prefix::tag(entries[index]) as u32);
        }
        Ok(())
    }
}

/// The first entries in `range` that have the same prefix and keys that go on.
fn next_tie(entries: &[Prefix], range: Range<usize>) -> Option<Range<usize>> {
    let is_tie = |pair: &[Prefix]| prefix::same_bytes(pair[0], pair[1]) && prefix::goes_on(pair[0]);
    let start = range.start + entries[range.clone()].windows(2).position(is_tie)?;
    let group = entries[start..range.end].iter();
    Some(
        start
            ..start + group.take_while(|&&entry| prefix::same_bytes(entry, entries[start])).count(),
    )
}
