//! A batch on its way into the store, which takes it partition by partition.
//!
//! A partition's records then lie in a few long stretches, so that sorting and gathering them reads
//! each cache line once and touches few pages.

use crate::error::Result;
use crate::memory::{ByteBuf, copy_short};
use crate::record::vint;

/// With more partitions than this, a batch has too few records of each to form a stretch.
const MAX_CLUSTERED: usize = 1024;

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
    /// Each after its length.
    sort_keys: ByteBuf,
}

impl Staging {
    /// Stages `len` bytes from `start` in the batch.
    #[inline(always)]
    pub fn push(
        &mut self,
        partition: u32,
        start: usize,
        len: usize,
        sort_key: Option<&[u8]>,
    ) -> Result<()> {
        let sort_key_start = self.sort_keys.len();
        if let Some(sort_key) = sort_key {
            let header =
                vint::write_length(self.sort_keys.spare(vint::MAX_LENGTH_SIZE)?, 0, sort_key.len());
            self.sort_keys.advance(header);
            self.sort_keys.extend(sort_key)?;
        }
        self.items.push(Item {
            partition,
            start: start as u32,
            len: len as u32,
            sort_key_start: sort_key_start as u32,
            sort_key_len: (self.sort_keys.len() - sort_key_start) as u32,
        });
        Ok(())
    }

    /// Moves what is staged to the start of `to`, and returns its length.
    pub fn drain(&mut self, batch: &[u8], partitions: usize, to: &mut [u8]) -> usize {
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
            if item.sort_key_len > 0 {
                let sort_key = &self.sort_keys.padded()[item.sort_key_start as usize..];
                copy_short(&mut to[len..], sort_key, item.sort_key_len as usize);
                len += item.sort_key_len as usize;
            }
        }
        self.items.clear();
        self.sort_keys.reset(4 * batch.len().min(1 << 18));
        len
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
