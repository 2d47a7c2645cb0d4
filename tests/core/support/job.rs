//! A task's settings, Java and records, and the ways to run it.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use spillway::testing::{Cipher, Codec, Collector, Combine, Config, Result};

use super::java::{FileKind, TestJava};
use super::order::Order;
use super::wire::{Record, batch};
use super::{model, output};

pub fn collect(collector: &Collector, records: &[Record]) -> Result<()> {
    for part in records.chunk_by(|a, b| !a.is_large() && !b.is_large()) {
        match part {
            [large] if large.is_large() => {
                let mut record = collector.large_record()?;
                large.append_unframed(record.grow(large.key.len() + large.value.len())?)?;
                collector.collect_large(large.partition, record, large.key.len())?;
            }
            _ => collector.collect(&batch(part))?,
        }
    }
    Ok(())
}

pub struct Job {
    pub config: Config,
    pub java: Arc<TestJava>,
    pub records: Vec<Record>,
    pub batch_records: usize,
    /// Whether the combiner, if there is one, sums. Otherwise it must change nothing.
    pub combiner_sums: bool,
}

impl Job {
    /// Its memory is small, so that a few thousand records make several spills.
    pub fn new(order: Order, partitions: u32, records: Vec<Record>) -> Self {
        let (order_source, key_fields) = order.description();
        let config = Config {
            partitions,
            memory: 256 << 10,
            beside_heap: None,
            workers: 1,
            stock_memory: None,
            spill_share: 0.8,
            spills_aside: true,
            spill_limit: None,
            merge_factor: 10,
            min_spills_for_combine: 3,
            order_source,
            key_fields,
            combine: Combine::None,
            codec: Codec::None,
            cipher: Cipher::None,
            dialect: Default::default(),
            spill_permissions: 0o600,
            output_permissions: 0o640,
        };
        Self {
            config,
            java: Arc::new(TestJava::new(order)),
            records,
            batch_records: 500,
            combiner_sums: true,
        }
    }

    pub fn java_mut(&mut self) -> &mut TestJava {
        Arc::get_mut(&mut self.java).unwrap()
    }

    pub fn spills(&self) -> usize {
        self.java.spills.load(SeqCst)
    }

    /// Gives `task` an open collector. Afterwards it closes that, and shows that nothing is held.
    pub fn drive<T>(&self, task: impl FnOnce(&Collector) -> Result<T>) -> Result<T> {
        struct Closing<'a>(&'a Collector);
        impl Drop for Closing<'_> {
            fn drop(&mut self) {
                self.0.close();
            }
        }
        let collector = Collector::new(self.config.clone(), self.java.clone())?;
        let result = task(Closing(&collector).0);
        self.java.assert_released(&collector.task().account);
        result
    }

    pub fn collect(&self, collector: &Collector) -> Result<()> {
        self.records.chunks(self.batch_records).try_for_each(|records| collect(collector, records))
    }

    pub fn run(&self) -> Result<u64> {
        self.drive(|collector| self.collect(collector).and_then(|()| collector.flush()))
    }

    /// Runs the task, and holds it to the model.
    pub fn check(&self) {
        let size = self.run().unwrap();
        assert_eq!(size, self.java.path(FileKind::Output).metadata().unwrap().len());
        self.check_output();
    }

    pub fn check_output(&self) {
        let (java, order) = (&*self.java, self.java.order);
        assert_eq!(java.files(), [FileKind::Index, FileKind::Output].map(|file| java.path(file)));
        let (actual, expected) = (self.output(), model::sorted(order, &self.records));
        let work = *java.work.lock().unwrap();
        if let Combine::Sum { .. } = self.config.combine {
            let removed = work.combine_input - work.combine_output;
            assert_eq!(removed as usize, expected.len() - actual.len(), "combine counters");
        }
        let kept: u64 = java.files().iter().map(|file| file.metadata().unwrap().len()).sum();
        assert_eq!(work.bytes_written, work.bytes_read + kept, "each spill is read once");
        if self.config.combine == Combine::None || !self.combiner_sums {
            model::assert_same(&actual, &expected);
        } else {
            model::assert_same(&model::summed(order, actual), &model::summed(order, expected));
        }
    }

    pub fn output(&self) -> Vec<Record> {
        output::read(&self.config, &self.java)
    }
}
