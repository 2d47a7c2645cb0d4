//! A loser tree over the code of each input's current key. A code's tag is its input.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::code::{self, Code};
use super::input::{Input, SortKeys};
use crate::error::Result;
use crate::host::Phase;
use crate::memory::ByteBuf;
use crate::monitor::Monitor;
use crate::stream::{Chunk, Cursor, Source};

pub struct NativeMerge<'a> {
    inputs: Vec<Input<'a>>,
    partition: u32,
    winner: Code,
    /// Node `n` has the children `2n` and `2n + 1`; input `i` is the leaf `losers.len() + i`. The
    /// length is a power of two, so that every replay takes the same, predictable number of steps.
    losers: Vec<Code>,
    last_key: ByteBuf,
    monitor: Monitor,
}

impl<'a> NativeMerge<'a> {
    pub fn new(cursors: Vec<Cursor<'a>>, keys: &SortKeys, monitor: Monitor) -> Self {
        let losers = vec![code::LAST; cursors.len().next_power_of_two()];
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
        if let Some(leaf) = node.checked_sub(self.losers.len()) {
            let input = self.inputs.get_mut(leaf);
            return input
                .map_or(Ok(code::LAST), |input| input.read_ahead(Some(self.partition), None));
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

    fn merge_partition(
        &mut self,
        chunk: &mut Chunk,
        mut note: impl FnMut(usize, usize),
    ) -> Result<()> {
        let (inputs, losers) = (&mut self.inputs[..], &mut self.losers[..]);
        let (limit, mut winner, mut records) = (chunk.limit(), self.winner, 0);
        while winner != code::LAST && chunk.data.len() < limit {
            let index = code::tag(winner);
            winner =
                inputs[index].move_records(&mut chunk.data, &mut records, &mut self.last_key)?;
            note(index, chunk.data.len());
            let mut node = (losers.len() + index) / 2;
            while node > 0 {
                (winner, losers[node]) = play_match(inputs, winner, losers[node]);
                node /= 2;
            }
        }
        self.winner = winner;
        chunk.mark(self.partition, records);
        Ok(())
    }
}

/// The winner, and the loser with the winner as its base.
#[inline(always)]
fn play_match(inputs: &[Input<'_>], a: Code, b: Code) -> (Code, Code) {
    let winner = select_unpredictable(a < b, a, b);
    let loser = a ^ b ^ winner;
    if code::tie(a, b) { break_tie(inputs, winner, loser) } else { (winner, loser) }
}

#[inline(never)]
fn break_tie(inputs: &[Input<'_>], earlier: Code, later: Code) -> (Code, Code) {
    if later == code::LAST {
        return (earlier, later);
    }
    let (earlier_tag, later_tag) = (code::tag(earlier), code::tag(later));
    if !code::goes_on(earlier) {
        return (earlier, code::equal(later_tag));
    }
    let (first, second) = (&inputs[earlier_tag], &inputs[later_tag]);
    let (order, greater) = first.key().compare(second.key(), code::offset(earlier), first.flip());
    let winner = select_unpredictable(order == Ordering::Greater, later, earlier);
    let loser = greater | code::tag(earlier ^ later ^ winner) as Code;
    (winner, select_unpredictable(order == Ordering::Equal, code::equal(later_tag), loser))
}

impl Source for NativeMerge<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.fill_noting(chunk, |_, _| {})
    }
}
