//! A loser tree over the first piece of each input's sort key. A piece's tag is its input.

use std::hint::select_unpredictable;

use crate::error::{Error, Result};
use crate::format::{Chunk, Cursor, Record, Source};
use crate::monitor::Monitor;
use crate::order::piece::{self, Piece};
use crate::order::{Direct, Field};

pub struct Input<'a> {
    cursor: Cursor<'a>,
    record: Record,
    encoded: Vec<u8>,
}

/// How an input's current record yields its sort key.
pub trait MergeKeys: Copy + Send {
    fn first_piece(self, input: &mut Input<'_>, tag: u32) -> Result<Piece>;

    /// Valid after `first_piece`.
    fn sort_key<'i>(self, input: &'i Input<'_>) -> &'i [u8];
}

impl MergeKeys for Direct {
    #[inline(always)]
    fn first_piece(self, input: &mut Input<'_>, tag: u32) -> Result<Piece> {
        let bytes = input.cursor.bytes();
        let key = Direct::sort_key(self, bytes, input.record);
        Ok(piece::of(&bytes[key.start..], key.len(), tag) ^ self.flip)
    }

    #[inline(always)]
    fn sort_key<'i>(self, input: &'i Input<'_>) -> &'i [u8] {
        &input.cursor.bytes()[Direct::sort_key(self, input.cursor.bytes(), input.record)]
    }
}

impl MergeKeys for &Field {
    #[inline(always)]
    fn first_piece(self, input: &mut Input<'_>, tag: u32) -> Result<Piece> {
        input.encoded.clear();
        let key = input.record.key_in(input.cursor.bytes());
        self.encode(key, &mut input.encoded).ok_or(Error::Malformed("key in a spill"))?;
        let len = input.encoded.len();
        input.encoded.extend_from_slice(&[0; size_of::<Piece>()]);
        let piece = piece::of(&input.encoded, len, tag);
        input.encoded.truncate(len);
        Ok(piece)
    }

    #[inline(always)]
    fn sort_key<'i>(self, input: &'i Input<'_>) -> &'i [u8] {
        &input.encoded
    }
}

pub struct NativeMerge<'a, K> {
    inputs: Vec<Input<'a>>,
    keys: K,
    partition: u32,
    winner: Piece,
    /// Node `n` has the children `2n` and `2n + 1`; input `i` is the leaf `inputs.len() + i`.
    losers: Vec<Piece>,
    monitor: &'a Monitor,
}

impl<'a, K: MergeKeys> NativeMerge<'a, K> {
    pub fn new(cursors: Vec<Cursor<'a>>, keys: K, monitor: &'a Monitor) -> Self {
        let input = |cursor| Input { cursor, record: Record::default(), encoded: Vec::new() };
        let inputs: Vec<_> = cursors.into_iter().map(input).collect();
        let losers = vec![piece::LAST; inputs.len()];
        Self { inputs, keys, partition: 0, winner: piece::LAST, losers, monitor }
    }

    /// Moves to the next partition that has records, if there is one.
    fn begin_partition(&mut self) -> Result<bool> {
        let partitions = self.inputs.iter().filter_map(|input| input.cursor.partition());
        let Some(partition) = partitions.min() else { return Ok(false) };
        self.partition = partition;
        self.winner = self.play(1)?;
        Ok(true)
    }

    fn play(&mut self, node: usize) -> Result<Piece> {
        if let Some(index) = node.checked_sub(self.inputs.len()) {
            return Self::load(self.keys, &mut self.inputs[index], index, self.partition);
        }
        let (left, right) = (self.play(2 * node)?, self.play(2 * node + 1)?);
        let winner;
        (winner, self.losers[node]) = self.in_order(left, right);
        Ok(winner)
    }

    #[inline(always)]
    fn load(keys: K, input: &mut Input<'_>, index: usize, partition: u32) -> Result<Piece> {
        if input.cursor.partition() != Some(partition) {
            return Ok(piece::LAST);
        }
        input.record = input.cursor.record()?;
        keys.first_piece(input, index as u32)
    }

    #[inline(always)]
    fn in_order(&self, a: Piece, b: Piece) -> (Piece, Piece) {
        let a_first = if piece::same_bytes(a, b) && piece::goes_on(a) {
            self.first_by_whole_key(piece::tag(a), piece::tag(b))
        } else {
            a < b
        };
        (select_unpredictable(a_first, a, b), select_unpredictable(a_first, b, a))
    }

    #[inline(never)]
    fn first_by_whole_key(&self, a: usize, b: usize) -> bool {
        let rest = |index: usize| &self.keys.sort_key(&self.inputs[index])[piece::WIDTH..];
        (rest(a), a) < (rest(b), b)
    }

    fn merge_partition(&mut self, chunk: &mut Chunk) -> Result<()> {
        let (limit, mut winner, mut records) = (chunk.limit(), self.winner, 0);
        while winner != piece::LAST && chunk.data.len() < limit {
            let index = piece::tag(winner);
            let input = &mut self.inputs[index];
            let moved = input.record;
            input.cursor.move_record(moved, &mut chunk.data)?;
            records += 1;

            let next = Self::load(self.keys, input, index, self.partition)?;
            let moved_key =
                || &chunk.data[chunk.data.len() - (moved.end - moved.key)..][..moved.key_len()];
            // The same key from the same input would win every match again.
            if next == winner
                && (!piece::goes_on(next)
                    || input.record.key_in(input.cursor.bytes()) == moved_key())
            {
                continue;
            }
            winner = next;
            let mut node = (self.inputs.len() + index) / 2;
            while node > 0 {
                (winner, self.losers[node]) = self.in_order(winner, self.losers[node]);
                node /= 2;
            }
        }
        self.winner = winner;
        chunk.mark(self.partition, records);
        Ok(())
    }
}

impl<K: MergeKeys> Source for NativeMerge<'_, K> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        while !chunk.is_full() && (self.winner != piece::LAST || self.begin_partition()?) {
            self.merge_partition(chunk)?;
        }
        self.monitor.tick()
    }
}
