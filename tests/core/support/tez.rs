//! Tez's segments, a plain reader of them, and an input that gets them as Tez's fetchers would give them.

use std::fs;

use byteorder::{BE, ByteOrder};
use spillway::testing::{
    Cipher, Codec, OwnedPath, Piece, Place, Result, SegmentFile, Shuffle, TezInput, tez_dialect,
};

use super::java::FileKind;
use super::job::Job;
use super::reduce::Reduce;
use super::wire::{Record, take, take_vlong};

const HEADER: usize = 4;
const CHECKSUM: usize = 4;

/// Runs the job as an output of Tez, and returns each partition's segment.
pub fn segments(job: &mut Job) -> Vec<Vec<u8>> {
    (job.config.cipher, job.config.dialect) = (Cipher::None, tez_dialect(job.config.codec, true));
    job.run().unwrap();
    let [data, index] =
        [FileKind::Output, FileKind::Index].map(|file| fs::read(job.java.path(file)).unwrap());
    let segment = |row: &[u8]| {
        data[BE::read_u64(row) as usize..][..BE::read_u64(&row[16..]) as usize].to_vec()
    };
    index.chunks_exact(24).map(segment).collect()
}

/// What an output with `codec` makes of `records`, in one partition.
pub fn segment(like: &Reduce, codec: Codec, records: &[Record]) -> Vec<u8> {
    let mut job = Job::new(like.java.order, 1, records.to_vec());
    (job.config.codec, job.config.memory) = (codec, 32 << 20);
    segments(&mut job).remove(0)
}

/// Reads a segment without a codec. Returns how many of its keys were left out too.
pub fn parse(partition: u32, segment: &[u8]) -> (Vec<Record>, usize) {
    let (mut records, mut folded) = (Vec::<Record>::new(), 0);
    let Some((mut bytes, checksum)) = segment.get(HEADER..).and_then(<[u8]>::split_last_chunk)
    else {
        return (records, 0);
    };
    assert_eq!(
        (&segment[..HEADER], *checksum),
        (&b"TIF\0"[..], crc32fast::hash(bytes).to_be_bytes())
    );
    loop {
        let (key_len, mut value_len) = (take_vlong(&mut bytes), take_vlong(&mut bytes));
        if key_len == -1 {
            assert_eq!((value_len, bytes.len()), (-1, 0));
            return (records, folded);
        }
        if key_len >= 0 {
            let key = take(&mut bytes, key_len as usize).to_vec();
            let value = take(&mut bytes, value_len as usize).to_vec();
            records.push(Record { partition, key, value });
            continue;
        }
        assert_eq!(key_len, -2);
        while value_len != -3 {
            let value = take(&mut bytes, value_len as usize).to_vec();
            records.push(Record { value, ..records.last().unwrap().clone() });
            (value_len, folded) = (take_vlong(&mut bytes), folded + 1);
        }
    }
}

struct Array(Vec<u8>);

impl Piece for Array {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn read(&self, at: usize, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(&self.0[at..][..bytes.len()]);
        Ok(())
    }

    fn write(&self, _: usize, _: &[u8]) -> Result<()> {
        panic!("a segment is only read")
    }

    fn vacate(&self) -> Result<()> {
        panic!("a segment is only read")
    }
}

/// Stores a segment where the input wants it: `plain` in an array, or `stored` in a file. Returns that place.
pub fn fetch(
    reduce: &Reduce,
    shuffle: &Shuffle,
    map: usize,
    plain: &[u8],
    stored: &[u8],
) -> Result<Place> {
    let array = [&plain[HEADER..plain.len() - CHECKSUM], &[0; HEADER]].concat();
    let place = loop {
        if let Some(place) = shuffle.expect(array.len() as u64)? {
            break place;
        }
    };
    if place == Place::Heap {
        return TezInput(shuffle).adopt_array(map as u32, Box::new(Array(array))).map(|()| place);
    }
    let path = reduce.java.folder.path().join(format!("fetched-{map}"));
    fs::write(&path, [b"before", stored, b"after"].concat()).unwrap();
    let file = SegmentFile { path: OwnedPath::new(path, false), bytes: 6..6 + stored.len() as u64 };
    TezInput(shuffle).adopt_file(map as u32, file).map(|()| place)
}
