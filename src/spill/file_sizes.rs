//! Decides where one file of a spill ends and the next begins.
//!
//! A merge reads all spills at about the same pace. If their files were cut alike, it would free none for
//! a long while and then one of each spill at once. So the first files of large spills differ in size,
//! and the output takes over cached pages and disk space steadily. The upper half of the partitions may
//! have a merge of its own, and so has a first file of its own.

/// A spill is cut into about this many files.
const FILES_PER_SPILL: u64 = 8;

/// The first files of this many spills in a row all differ in size.
const STAGGER_STEPS: u64 = 8;

/// All sizes are from before compression.
#[derive(Clone)]
pub struct FileSizes {
    usual: u64,
    /// The size of the first file of each half, if the spill is large.
    first: Option<u64>,
    /// What the current file may still take.
    room: u64,
    /// The size of the file after it.
    next: u64,
}

impl FileSizes {
    pub fn one_file() -> Self {
        Self::of(u64::MAX, None)
    }

    /// For the task's spill `number`, of about `size` bytes. The usual file has at least `least`.
    pub fn new(number: usize, size: u64, least: u64) -> Self {
        let share = size / FILES_PER_SPILL;
        let first = share - share / STAGGER_STEPS * (number as u64 % STAGGER_STEPS);
        Self::of(share.max(least), (share >= least).then_some(first))
    }

    fn of(usual: u64, first: Option<u64>) -> Self {
        Self { usual, first, room: first.unwrap_or(usual), next: usual }
    }

    /// Notes that the upper half begins with the next frame.
    pub fn cut(&mut self) {
        if let Some(first) = self.first {
            (self.room, self.next) = (0, first);
        }
    }

    /// Counts a frame of `len` bytes, and returns whether it needs a new file.
    pub fn begins_file(&mut self, len: u64) -> bool {
        let is_full = self.room == 0;
        if is_full {
            (self.room, self.next) = (self.next, self.usual);
        }
        self.room = self.room.saturating_sub(len);
        is_full
    }
}
