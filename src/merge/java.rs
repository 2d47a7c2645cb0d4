//! Merges in the order that the job's comparator names.

use crate::error::Result;
use crate::order::Winners;
use crate::record::Record;
use crate::stream::{Chunk, Cursor, Source};
use crate::task::Monitor;
use crate::task::{Keys, Phase};

pub struct JavaMerge<'a> {
    cursors: Vec<Cursor<'a>>,
    /// The partition being merged, and the cursors that have records of it.
    partition: Option<u32>,
    members: Vec<usize>,
    winners: Winners,
    monitor: Monitor,
}

impl<'a> JavaMerge<'a> {
    pub fn new(cursors: Vec<Cursor<'a>>, winners: Winners, monitor: Monitor) -> Self {
        Self { cursors, partition: None, members: Vec::new(), winners, monitor }
    }

    fn begin_partition(&mut self) -> Result<()> {
        self.partition = self.cursors.iter().filter_map(Cursor::partition).min();
        let has_records = |&index: &usize| self.cursors[index].partition() == self.partition;
        self.members = (0..self.cursors.len()).filter(has_records).collect();
        if self.partition.is_some() { self.winners.begin(self.members.len()) } else { Ok(()) }
    }

    fn merge_partition(&mut self, partition: u32, chunk: &mut Chunk) -> Result<()> {
        let (limit, mut records) = (chunk.limit(), 0);
        while chunk.data.len() < limit {
            let winner = self.winners.next(|member, window, memory| {
                load_window(&self.cursors[self.members[member]], partition, window, memory)
            })?;
            let Some(member) = winner else {
                self.partition = None;
                break;
            };
            let cursor = &mut self.cursors[self.members[member]];
            cursor.move_record(cursor.record()?, &mut chunk.data)?;
            records += 1;
        }
        chunk.mark(partition, records);
        Ok(())
    }
}

fn load_window(
    cursor: &Cursor<'_>,
    partition: u32,
    window: &mut Keys,
    memory: usize,
) -> Result<()> {
    let records =
        if cursor.partition() == Some(partition) { cursor.rest_of_section() } else { &[] };
    let mut at = 0;
    while at < records.len() && window.is_within(memory) {
        let record = Record::read(records, at)?;
        window.push(record.key_in(records))?;
        at = record.end;
    }
    Ok(())
}

impl Source for JavaMerge<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.monitor.time(Phase::Merging);
        while !chunk.is_full() {
            if self.partition.is_none() {
                self.begin_partition()?;
            }
            let Some(partition) = self.partition else { break };
            self.merge_partition(partition, chunk)?;
        }
        self.monitor.tick()
    }
}
