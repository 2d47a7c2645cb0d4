//! Hadoop's framing, written apart from the product's so that each checks the other.

use spillway::testing::{ByteBuf, Result};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    pub partition: u32,
    pub key: Vec<u8>,
    pub value: Vec<u8>,
}

impl Record {
    /// Whether it crosses alone. The shim's threshold is higher, and this one makes for quicker tests.
    pub fn is_large(&self) -> bool {
        self.key.len() + self.value.len() > 128 << 10
    }

    pub fn append_unframed(&self, storage: &mut ByteBuf) -> Result<()> {
        storage.extend(&self.key)?;
        storage.extend(&self.value)
    }
}

pub fn push_vlong(out: &mut Vec<u8>, value: i64) {
    if (-112..=127).contains(&value) {
        return out.push(value as u8);
    }
    let (magnitude, marker) = if value < 0 { (!value, -120) } else { (value, -112) };
    let digits: Vec<u8> = magnitude.to_be_bytes().into_iter().skip_while(|&b| b == 0).collect();
    out.push((marker - digits.len() as i8) as u8);
    out.extend(digits);
}

pub fn take<'a>(bytes: &mut &'a [u8], len: usize) -> &'a [u8] {
    bytes.split_off(..len).expect("enough bytes")
}

pub fn take_vlong(bytes: &mut &[u8]) -> i64 {
    let first = i64::from(take(bytes, 1)[0] as i8);
    if first >= -112 {
        return first;
    }
    let len = if first < -120 { -120 - first } else { -112 - first };
    let magnitude = take(bytes, len as usize).iter().fold(0, |sum, &b| sum << 8 | i64::from(b));
    if first < -120 { !magnitude } else { magnitude }
}

pub fn text(payload: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    push_vlong(&mut out, payload.len() as i64);
    out.extend(payload);
    out
}

pub fn take_text<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let len = take_vlong(bytes);
    take(bytes, len as usize)
}

pub fn push_record(out: &mut Vec<u8>, record: &Record) {
    push_vlong(out, record.key.len() as i64);
    push_vlong(out, record.value.len() as i64);
    out.extend(&record.key);
    out.extend(&record.value);
}

pub fn parse_records(partition: u32, mut bytes: &[u8]) -> Vec<Record> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        let lengths = [take_vlong(&mut bytes), take_vlong(&mut bytes)];
        let [key, value] = lengths.map(|len| take(&mut bytes, len as usize).to_vec());
        records.push(Record { partition, key, value });
    }
    records
}

pub fn batch(records: &[Record]) -> Vec<u8> {
    let mut out = Vec::new();
    for record in records {
        out.extend(record.partition.to_le_bytes());
        push_record(&mut out, record);
    }
    out
}

/// The length of the records at the start of `bytes` that are complete.
pub fn whole_records(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while !rest.is_empty() {
        let mut body = rest;
        let len = take_vlong(&mut body) + take_vlong(&mut body);
        let Some(after) = body.get(len as usize..) else { break };
        rest = after;
    }
    bytes.len() - rest.len()
}
