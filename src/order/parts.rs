//! The lengths that a key has written ahead of its parts. Each part takes the earliest that is left.

/// A key with more parts does not fit its layout, and so is left to the job's comparator.
const MOST_PARTS: usize = 16;

#[derive(Default)]
pub struct PartLengths {
    lengths: [u32; MOST_PARTS],
    given: usize,
    taken: usize,
    /// Where the last part ends, counted from the start of the first.
    end: u32,
}

impl PartLengths {
    /// Takes the length of a part, or if `is_end`, that of the part and all parts before it.
    #[inline(always)]
    pub fn give(&mut self, number: i64, is_end: bool) -> Option<()> {
        let number = u32::try_from(number).ok()?;
        let length = if is_end { number.checked_sub(self.end)? } else { number };
        *self.lengths.get_mut(self.given)? = length;
        (self.given, self.end) = (self.given + 1, self.end.checked_add(length)?);
        Some(())
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<u32> {
        let length = *self.lengths[..self.given].get(self.taken)?;
        self.taken += 1;
        Some(length)
    }
}
