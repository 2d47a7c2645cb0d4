//! A loser tree over the code of each input's current key. A code's tag is its input.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::code::{self, Code};
use super::input::Input;
use super::keys::SortKeys;
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::stream::{Chunk, Cursor, Source};
use crate::task::Monitor;
use crate::task::Phase;

pub struct NativeMerge<'a, K> {
    inputs: Vec<Input<'a, K>>,
    partition: u32,
    winner: Code,
    /// Node `n` has the children `2n` and `2n + 1`, and input `i` is the leaf `leaves + i`. With a fixed
    /// length, no index needs a check.
    losers: Box<[Code; code::TAGS]>,
    /// A power of two, so that every replay takes the same, predictable number of steps.
    leaves: usize,
    last_key: ByteBuf,
    monitor: Monitor,
}

impl<'a, K: SortKeys> NativeMerge<'a, K> {
    pub fn new(cursors: Vec<Cursor<'a>>, keys: &K, monitor: Monitor) -> Self {
        let (losers, leaves) = (Box::new([0; _]), cursors.len().next_power_of_two());
        let inputs = cursors
            .into_iter()
            .enumerate()
            .map(|(tag, cursor)| Input::new(cursor, keys.clone(), tag));
        let last_key = ByteBuf::default();
        Self {
            inputs: inputs.collect(),
            partition: 0,
            winner: code::LAST,
            losers,
            leaves,
            last_key,
            monitor,
        }
    }

    /// Moves to the next partition that has records, if there is one.
    fn begin_partition(&mut self) -> Result<bool> {
        let Some(partition) = self.inputs.iter().filter_map(Input::partition).min() else {
            return Ok(false);
        };
        self.partition = partition;
        self.winner = self.play(1)?;
        Ok(true)
    }

    fn play(&mut self, node: usize) -> Result<Code> {
        if let Some(leaf) = node.checked_sub(self.leaves) {
            let input = self.inputs.get_mut(leaf);
            return input.map_or(Ok(code::LAST), |input| input.begin(Some(self.partition), None));
        }
        let (left, right) = (self.play(2 * node)?, self.play(2 * node + 1)?);
        let winner;
        (winner, self.losers[node]) = play_match(&self.inputs, left, right);
        Ok(winner)
    }

    /// Where each input's next record is.
    pub fn cursors(&self) -> impl Iterator<Item = &Cursor<'a>> {
        self.inputs.iter().map(|input| &input.cursor)
    }

    pub fn into_cursors(self) -> Vec<Cursor<'a>> {
        self.inputs.into_iter().map(|input| input.cursor).collect()
    }

    /// Like `fill`. It tells `note` the input of each stretch of records, and its end in the chunk.
    pub fn fill_noting(
        &mut self,
        chunk: &mut Chunk,
        mut note: impl FnMut(usize, usize),
    ) -> Result<()> {
        let _timer = self.monitor.time(Phase::Merging);
        while !chunk.is_full() && (self.winner != code::LAST || self.begin_partition()?) {
            self.merge_partition(chunk, &mut note)?;
        }
        self.monitor.tick()
    }

    /// Merges at least one head, and then until the partition ends or the chunk is full or must grow.
    fn merge_partition(
        &mut self,
        chunk: &mut Chunk,
        mut note: impl FnMut(usize, usize),
    ) -> Result<()> {
        let (inputs, losers, leaves) = (&mut self.inputs[..], &mut *self.losers, self.leaves);
        let (start, limit, mut winner) = (chunk.data.len(), chunk.limit(), self.winner);
        let mut out = chunk.data.spare(inputs[code::tag(winner)].room_for_head())?;
        let (room, mut records) = (out.len(), 0);
        let room_when_full = room.saturating_sub(limit - start);
        while winner != code::LAST && out.len() > room_when_full {
            let index = code::tag(winner);
            let input = &mut inputs[index];
            let Some((size, count)) = input.move_head(out) else { break };
            (out, records) = (&mut out[size..], records + count);
            note(index, start + room - out.len());
            winner = input.advance(&mut self.last_key)?;
            let mut node = (leaves + index) / 2 % code::TAGS;
            while node > 0 {
                (winner, losers[node]) = play_match(inputs, winner, losers[node]);
                node /= 2;
            }
        }
        let filled = room - out.len();
        self.winner = winner;
        chunk.data.advance(filled);
        chunk.mark(self.partition, records);
        Ok(())
    }
}

/// The winner, and the loser with the winner as its base.
#[inline(always)]
fn play_match(inputs: &[Input<'_, impl SortKeys>], a: Code, b: Code) -> (Code, Code) {
    if code::tie(a, b) {
        return break_tie(inputs, a.min(b), a.max(b));
    }
    (select_unpredictable(a < b, a, b), select_unpredictable(a < b, b, a))
}

#[cold]
#[inline(never)]
fn break_tie(inputs: &[Input<'_, impl SortKeys>], earlier: Code, later: Code) -> (Code, Code) {
    if later == code::LAST {
        return (earlier, later);
    }
    let (earlier_tag, later_tag) = (code::tag(earlier), code::tag(later));
    if !code::goes_on(earlier) {
        return (earlier, code::equal(later_tag));
    }
    let (first, second) = (&inputs[earlier_tag], &inputs[later_tag]);
    let (order, greater) =
        first.key().compare(second.key(), code::next_number(earlier), first.flip());
    let winner = select_unpredictable(order == Ordering::Greater, later, earlier);
    let loser = greater | code::tag(earlier ^ later ^ winner) as Code;
    (winner, select_unpredictable(order == Ordering::Equal, code::equal(later_tag), loser))
}

impl<K: SortKeys> Source for NativeMerge<'_, K> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.fill_noting(chunk, |_, _| {})
    }
}
