//! A reduce task's segments, and the ways to run it.

use std::fs;
use std::sync::Arc;

use byteorder::{BE, ByteOrder};
use spillway::testing::{
    Cipher, Codec, Combine, Config, Result, Segment, SegmentInput, Shuffle, ShuffleConfig,
};

use super::java::{FILTER_MASK, FileKind, TestJava};
use super::job::Job;
use super::model;
use super::wire::{Record, parse_records, push_record};

#[derive(Clone)]
pub struct MapOutput {
    pub stored: Vec<u8>,
    pub raw_len: u64,
}

impl MapOutput {
    /// What the collector makes of `records`, as a fetcher has it after decrypting.
    pub fn collected(like: &Job, records: &[Record]) -> Self {
        let mut job = Job::new(like.java.order, 1, records.to_vec());
        (job.config.codec, job.config.memory) = (like.config.codec, 32 << 20);
        job.run().unwrap();
        let [stored, index] =
            [FileKind::Output, FileKind::Index].map(|file| fs::read(job.java.path(file)).unwrap());
        Self { stored, raw_len: BE::read_u64(&index[8..]) }
    }

    /// The records in the order given, without a codec.
    pub fn unsorted(records: &[Record]) -> Self {
        let mut stored = Vec::new();
        records.iter().for_each(|record| push_record(&mut stored, record));
        stored.extend([0xff, 0xff, 0, 0, 0, 0]);
        let mut output = Self { raw_len: stored.len() as u64 - 4, stored };
        output.seal();
        output
    }

    /// Gives it a valid checksum.
    pub fn seal(&mut self) {
        let (bytes, checksum) = self.stored.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(bytes).to_be_bytes();
    }
}

/// It gives a few bytes less than it is asked for, as a socket would.
struct Input<'a>(&'a [u8]);

impl SegmentInput for Input<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let len = (bytes.len() - bytes.len() / 3).min(self.0.len());
        bytes[..len].copy_from_slice(self.0.split_off(..len).unwrap());
        Ok(len)
    }
}

pub struct Reduce {
    pub config: Config,
    pub java: Arc<TestJava>,
    pub outputs: Vec<MapOutput>,
    /// Those of all maps, in the order of the maps.
    pub records: Vec<Record>,
    /// Its heap is 0 at first, so that all segments go to disk.
    pub stock: ShuffleConfig,
}

impl Reduce {
    /// Cuts the job's records into `maps` outputs of one partition.
    pub fn of(mut job: Job, maps: usize) -> Self {
        job.records.iter_mut().for_each(|record| record.partition = 0);
        let part = |map: usize| {
            &job.records[map * job.records.len() / maps..(map + 1) * job.records.len() / maps]
        };
        let outputs = (0..maps).map(|map| MapOutput::collected(&job, part(map))).collect();
        let Job { mut config, java, records, .. } = job;
        (config.partitions, config.combine) = (1, Combine::None);
        if matches!(config.cipher, Cipher::Aes { .. }) {
            config.cipher = Cipher::Java;
        }
        let stock = ShuffleConfig {
            maps,
            heap: 0,
            input_share: 0.7,
            segment_share: 0.25,
            merge_share: 0.66,
            kept_share: 0.0,
            stores_segments: false,
        };
        Self { config, java, outputs, records, stock }
    }

    /// Has the reducer keep all segments of up to `size` bytes in memory.
    pub fn hold_up_to(&mut self, size: u64) {
        let ShuffleConfig { heap, input_share, segment_share, kept_share, .. } = &mut self.stock;
        (*heap, *input_share, *kept_share) = (1 << 40, 1.0, 1.0);
        *segment_share = size as f32 / *heap as f32;
    }

    pub fn open(&self) -> Result<Shuffle> {
        self.open_for(self.outputs.len())
    }

    pub fn open_for(&self, maps: usize) -> Result<Shuffle> {
        let stock = ShuffleConfig { maps, ..self.stock };
        Shuffle::new(&self.config, &stock, self.java.clone())
    }

    pub fn fetch(&self, shuffle: &Shuffle, map: usize, output: &MapOutput) -> Result<u64> {
        let MapOutput { stored, raw_len } = output;
        let segment =
            Segment { map: map as u32, stored_len: stored.len() as u64, raw_len: *raw_len };
        let number = loop {
            match shuffle.reserve(*raw_len)? {
                Some(number) => break number,
                None => while !shuffle.await_room() {},
            }
        };
        if self.config.codec == Codec::Java {
            let decoded: Vec<_> =
                stored[..stored.len() - 4].iter().map(|byte| byte ^ FILTER_MASK).collect();
            return shuffle.fetch(number, segment, &mut Input(&decoded)).map(|()| number);
        }
        // The next segment follows on the same connection.
        let connection = [stored, &b"next"[..]].concat();
        let mut input = Input(&connection);
        shuffle.fetch(number, segment, &mut input)?;
        assert_eq!(input.0, b"next");
        Ok(number)
    }

    /// Fetches the last map first, and every third one twice.
    pub fn fetch_all(&self, shuffle: &Shuffle) -> Result<()> {
        for (map, output) in self.outputs.iter().enumerate().rev() {
            let number = self.fetch(shuffle, map, output)?;
            if map % 3 == 2 {
                shuffle.abort(self.fetch(shuffle, map, output)?);
            }
            shuffle.commit(number)?;
        }
        Ok(())
    }

    pub fn merge(&self, shuffle: &Shuffle) -> Result<Vec<Record>> {
        shuffle.begin_merge().and_then(|_| self.read(shuffle))
    }

    /// Reads the merge that has begun to its end, and closes it.
    pub fn read(&self, shuffle: &Shuffle) -> Result<Vec<Record>> {
        let mut bytes = Vec::new();
        let mut read_all = || -> Result<()> {
            while shuffle.next(|part| {
                bytes.extend(part);
                Ok(!part.is_empty())
            })? {}
            Ok(())
        };
        let result = read_all();
        self.close(shuffle);
        result?;
        Ok(parse_records(0, &bytes))
    }

    pub fn run(&self) -> Result<Vec<Record>> {
        let shuffle = self.open()?;
        let result = self.fetch_all(&shuffle).and_then(|()| self.merge(&shuffle));
        self.close(&shuffle);
        result
    }

    /// Closes the task, and shows that it holds nothing.
    pub fn close(&self, shuffle: &Shuffle) {
        shuffle.close();
        self.java.assert_released(&shuffle.task().account);
        assert_eq!(self.java.files(), [] as [&std::path::Path; 0]);
    }

    /// Holds `actual` to the model, except for the order of equal keys.
    pub fn check(&self, mut actual: Vec<Record>) {
        let order = self.java.order;
        assert!(actual.is_sorted_by(|a, b| order.compare(&a.key, &b.key).is_le()));
        let mut expected = self.records.clone();
        expected.sort();
        actual.sort();
        model::assert_same(&actual, &expected);
    }
}
