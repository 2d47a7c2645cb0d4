//! Jobs drawn from a seed.

use fastrand::Rng;
use spillway::testing::{Cipher, Codec, Combine, OrderSource};

use super::job::Job;
use super::order::Order;
use super::wire::Record;

fn pick<T, const N: usize>(random: &mut Rng, choices: [T; N]) -> T {
    random.choice(choices).unwrap()
}

/// `count` records with keys of which few repeat, and their number as a value of four bytes.
pub fn plain_job(order: Order, count: u32) -> Job {
    let mut random = Rng::with_seed(1);
    let record = |number: u32| Record {
        partition: random.u32(..3),
        key: order.draw_key(&mut random, 20),
        value: number.to_be_bytes().to_vec(),
    };
    Job::new(order, 3, (0..count).map(record).collect())
}

pub fn random_job(seed: u64) -> Job {
    let random = &mut Rng::with_seed(seed);
    let order = pick(random, Order::ALL);
    let partitions = pick(random, [1, 1, 2, 3, 7, 16, 64, 257]);
    let mut job = Job::new(order, partitions, Vec::new());
    let config = &mut job.config;
    config.memory = pick(random, [128, 128, 256, 400, 1024, 4096, 8192]) << 10;
    config.spill_share = pick(random, [0.8, 0.8, 1.0, 0.1]);
    config.merge_factor = pick(random, [2, 10, 100]);
    config.min_spills_for_combine = random.usize(..5);
    let width = pick(random, [4, 8]);
    config.combine = match random.u8(..4) {
        0 if config.order_source == OrderSource::Exact => Combine::Sum { width },
        1 => Combine::Java,
        _ => Combine::None,
    };
    config.codec = random_codec(random);
    config.cipher = match random.u8(..8) {
        0 => Cipher::Aes { key: random.u128(..).to_le_bytes().to_vec() },
        1 => Cipher::Java,
        _ => Cipher::None,
    };
    let mut width = (config.combine != Combine::None).then_some(width);
    config.stock_memory = pick(random, [None, None, None, Some(100 << 10), Some(2 << 20)]);
    if config.combine == Combine::Java && random.bool() {
        // Values of any size pass a combiner that changes nothing.
        (job.java_mut().combine, job.combiner_sums, width) = (|_, records| records, false, None);
    }
    job.batch_records = pick(random, [1, 17, 100, 500, 5000]);
    job.records = random_records(random, order, partitions, width);
    if random.u8(..3) == 0 {
        job.config.beside_heap = Some(pick(random, [128, 200, 512]) << 10);
        job.java_mut().heap_size = pick(random, [0, 300_000, usize::MAX, usize::MAX]);
    }
    if width.is_none() && random.u8(..4) == 0 {
        enlarge_some(random, order, &mut job.records);
    }
    job
}

/// Gives some records any size up to a megabyte, in their keys or their values: the first, the last, or
/// any other.
fn enlarge_some(random: &mut Rng, order: Order, records: &mut [Record]) {
    for _ in 0..random.usize(1..4).min(records.len()) {
        let any = random.usize(..records.len());
        let record = &mut records[pick(random, [0, 0, any, any, records.len() - 1])];
        let size = random.usize(..1 << 20) >> random.u8(..8);
        if random.u8(..3) == 0 {
            record.key = order.draw_key(random, size);
        } else {
            record.value.resize(size, b'v');
        }
    }
}

fn random_codec(random: &mut Rng) -> Codec {
    let reader_buffer = pick(random, [64, 1000, 8 << 10, 256 << 10]);
    match random.u8(..24) {
        0 => Codec::Zlib { level: random.u32(..=9) },
        1 => Codec::Gzip { level: random.u32(..=9) },
        2 => Codec::Bzip2 { block_size: 1, work_factor: random.u32(..=250) },
        3 => Codec::Zstd { level: random.i32(-1..=3) },
        4 | 5 => Codec::Snappy { reader_buffer },
        6 | 7 => Codec::Lz4 { reader_buffer },
        8 => Codec::Java,
        _ => Codec::None,
    }
}

fn random_records(
    random: &mut Rng,
    order: Order,
    partitions: u32,
    value_width: Option<usize>,
) -> Vec<Record> {
    let shared = pick(random, [0, 0, 0, 7, 11, 30, 125, 600]);
    let usual_value = pick(random, [0, 4, 12, 12, 40, 200]);
    // A few jobs are large enough for the writer thread.
    let (most, bytes) = match random.u8(..50) {
        0 => (80_000, 8_000_000),
        _ => (pick(random, [3, 300, 6000, 6000, 12_000]), 800_000),
    };
    let most = most.min(bytes / (20 + shared + usual_value));
    let count = random.usize(..most);
    let distinct = pick(random, [1, 20, 500, count + 1, count + 1]);
    let keys: Vec<_> = (0..distinct).map(|_| order.draw_key(random, shared)).collect();
    let (has_hot_partition, has_large_values) = (random.u8(..4) == 0, random.u8(..6) == 0);
    let record = |_| {
        let is_large = has_large_values && random.usize(..count) < 2;
        let most = if is_large { 300_000 } else { usual_value };
        let mut value = vec![b'v'; value_width.unwrap_or_else(|| random.usize(..=most))];
        let random_len = value.len().min(8);
        random.fill(&mut value[..random_len]);
        let is_hot = has_hot_partition && random.u8(..10) > 0;
        let partition = if is_hot { partitions / 2 } else { random.u32(..partitions) };
        Record { partition, key: keys[random.usize(..distinct)].clone(), value }
    };
    let mut records: Vec<_> = (0..count).map(record).collect();
    match random.u8(..10) {
        0 => records.sort_by(|a, b| order.compare(&a.key, &b.key)),
        1 => records.sort_by(|a, b| order.compare(&b.key, &a.key)),
        _ => {}
    }
    records
}
