//! A batch on its way into the store, which takes it partition by partition.
//!
//! A partition's records then lie in a few long stretches, so that sorting and gathering them reads
//! each cache line once and touches few pages.

use std::ops::Range;

use crate::error::Result;
use crate::memory::{SHORT, append, copy_short};
use crate::order::Field;
use crate::record::{Record, vint};

/// With more partitions than this, a batch has too few records of each to form a stretch.
const MAX_CLUSTERED: usize = 1024;

/// Room for more sort keys than this was made for a large key, and is not kept.
const KEPT_SORT_KEYS: usize = 512 << 10;

#[derive(Clone, Copy, Default)]
struct Item {
    partition: u32,
    start: u32,
    len: u32,
    sort_key_start: u32,
    sort_key_len: u32,
}

#[derive(Default)]
pub struct Staging {
    items: Vec<Item>,
    order: Vec<u32>,
    next_place: Vec<u32>,
    sort_keys: Vec<u8>,
}

impl Staging {
    /// Builds the sort key of `record`, and returns its place for `push` and whether the key fits.
    #[inline(always)]
    pub fn add_sort_key(
        &mut self,
        batch: &[u8],
        record: Record,
        field: &Field,
    ) -> Result<(Range<usize>, bool)> {
        let start = self.sort_keys.len();
        let fits = field.encode_record(batch, record, &mut self.sort_keys)?;
        Ok((start..self.sort_keys.len(), fits))
    }

    /// Stages the record at `place` in the batch.
    #[inline(always)]
    pub fn push(&mut self, partition: u32, place: Range<usize>, sort_key: Range<usize>) {
        self.items.push(Item {
            partition,
            start: place.start as u32,
            len: (place.end - place.start) as u32,
            sort_key_start: sort_key.start as u32,
            sort_key_len: (sort_key.end - sort_key.start) as u32,
        });
    }

    /// Moves what is staged to the start of `to`, and returns its length.
    pub fn drain(
        &mut self,
        batch: &[u8],
        partitions: usize,
        has_sort_keys: bool,
        to: &mut [u8],
    ) -> Result<usize> {
        append(&mut self.sort_keys, &[0; SHORT])?;
        self.order.clear();
        self.order.extend(0..self.items.len() as u32);
        if (2..=MAX_CLUSTERED).contains(&partitions) {
            self.cluster(partitions);
        }
        let mut len = 0;
        for &index in &self.order {
            let item = self.items[index as usize];
            copy_short(&mut to[len..], &batch[item.start as usize..], item.len as usize);
            len += item.len as usize;
            if has_sort_keys {
                let sort_key = &self.sort_keys[item.sort_key_start as usize..];
                len = vint::write_length(to, len, item.sort_key_len as usize);
                copy_short(&mut to[len..], sort_key, item.sort_key_len as usize);
                len += item.sort_key_len as usize;
            }
        }
        self.items.clear();
        self.sort_keys.clear();
        self.sort_keys.shrink_to(KEPT_SORT_KEYS);
        Ok(len)
    }

    fn cluster(&mut self, partitions: usize) {
        self.next_place.clear();
        self.next_place.resize(partitions, 0);
        self.items.iter().for_each(|item| self.next_place[item.partition as usize] += 1);
        counts_to_starts(&mut self.next_place);
        for (index, item) in self.items.iter().enumerate() {
            let place = &mut self.next_place[item.partition as usize];
            self.order[*place as usize] = index as u32;
            *place += 1;
        }
    }
}

/// The middle step of a counting sort.
#[inline]
pub fn counts_to_starts(counts: &mut [u32]) {
    let mut start = 0;
    for count in counts {
        start += std::mem::replace(count, start);
    }
}
