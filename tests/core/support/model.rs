//! What a task must put out: its records in a stably sorted list.

use byteorder::{BE, ByteOrder};

use super::order::Order;
use super::wire::Record;

pub fn sorted(order: Order, records: &[Record]) -> Vec<Record> {
    let mut sorted = records.to_vec();
    sorted
        .sort_by(|a, b| a.partition.cmp(&b.partition).then_with(|| order.compare(&a.key, &b.key)));
    sorted
}

/// Reduces each stretch of equal keys to its first key and the wrapping sum of its values.
pub fn summed(order: Order, records: Vec<Record>) -> Vec<Record> {
    let same = |a: &Record, b: &Record| {
        a.partition == b.partition && order.compare(&a.key, &b.key).is_eq()
    };
    let sum = |group: &[Record]| {
        let width = group[0].value.len();
        let values = group.iter().map(|record| BE::read_uint(&record.value, width));
        let value = values.fold(0, u64::wrapping_add).to_be_bytes()[8 - width..].to_vec();
        Record { value, ..group[0].clone() }
    };
    records.chunk_by(same).map(sum).collect()
}

/// Like `assert_eq!`, but shows only the first difference.
pub fn assert_same(actual: &[Record], expected: &[Record]) {
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert_eq!(actual, expected, "record {index}");
    }
    assert_eq!(actual.len(), expected.len(), "the number of records");
}
