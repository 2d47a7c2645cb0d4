//! Holds a guessed order to the job's comparator, on each key and the one before it. At the first
//! disagreement it hands the task to that comparator.

use std::sync::Arc;

use super::{Field, KeyOrder, Method};
use crate::error::Result;
use crate::host::Keys;

/// Keys go to the host in windows that stay in the processor's cache.
const WINDOW_MEMORY: usize = 512 << 10;

/// What the comparator must find of a key and the one before it.
#[derive(Clone, Copy)]
enum Expected {
    /// It is greater, or else equal under the guess too.
    NotLess,
    Equal,
    Anything,
}

pub struct Check {
    order: Arc<KeyOrder>,
    /// `None` if the guess tells all different keys apart.
    field: Option<Arc<Field>>,
    memory: usize,
    /// Starts with the last key that was checked, if the next must follow it.
    keys: Keys,
    /// For each key but the first.
    expected: Vec<Expected>,
    signs: Vec<i32>,
    sort_keys: [Vec<u8>; 2],
    has_failed: bool,
}

impl Check {
    /// `guess` is how the keys have been ordered, even if the task has been handed over since.
    pub fn new(order: &Arc<KeyOrder>, guess: Method<'_>, memory: usize) -> Self {
        let field = if let Method::Encoded(field) = guess { Some(field.clone()) } else { None };
        let (keys, expected, signs, sort_keys, has_failed) = Default::default();
        let memory = memory.min(WINDOW_MEMORY);
        Self { order: order.clone(), field, memory, keys, expected, signs, sort_keys, has_failed }
    }

    /// One more, for another thread.
    pub fn sibling(&self) -> Self {
        Self::new(
            &self.order,
            self.field.as_ref().map_or(Method::Host, Method::Encoded),
            self.memory,
        )
    }

    /// Takes the next key of one partition, which is the first `len` of `bytes`. If `must_tie`, it
    /// must equal the one before.
    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8], len: usize, must_tie: bool) -> Result<()> {
        self.expect(bytes, len, if must_tie { Expected::Equal } else { Expected::NotLess })
    }

    /// Takes two keys of the same partition, whatever came before them.
    pub fn push_pair(&mut self, first: &[u8], second: &[u8]) -> Result<()> {
        self.expect(first, first.len(), Expected::Anything)?;
        self.expect(second, second.len(), Expected::NotLess)
    }

    #[inline(always)]
    fn expect(&mut self, bytes: &[u8], len: usize, expected: Expected) -> Result<()> {
        match self.keys.last() {
            Some(last) if are_same(last, &bytes[..len]) => return Ok(()),
            Some(_) => self.expected.push(expected),
            None => {}
        }
        self.keys.push_prefix(bytes, len)?;
        if self.keys.is_within(self.memory) { Ok(()) } else { self.ask_host() }
    }

    /// Ends a row of keys, and returns whether all rows so far were in the comparator's order.
    pub fn finish(&mut self) -> Result<bool> {
        self.ask_host()?;
        self.keys.clear();
        Ok(!self.has_failed)
    }

    #[inline(never)]
    fn ask_host(&mut self) -> Result<()> {
        if self.expected.is_empty() {
            return Ok(());
        }
        if !self.has_failed {
            self.signs.resize(self.expected.len(), 0);
            self.order.comparator.compare_neighbours(&self.keys, &mut self.signs)?;
            if let Some(index) = self.first_disagreement()? {
                self.has_failed = true;
                self.order.hand_over(&[self.keys.get(index), self.keys.get(index + 1)])?;
            }
        }
        self.expected.clear();
        self.keys.keep_last();
        Ok(())
    }

    fn first_disagreement(&mut self) -> Result<Option<usize>> {
        for index in 0..self.expected.len() {
            let agrees = match (self.expected[index], self.signs[index]) {
                (Expected::Anything, _) | (Expected::Equal, 0) | (Expected::NotLess, ..0) => true,
                // Telling equal keys apart would take them out of their collected order.
                (Expected::NotLess, 0) => self.guess_ties(index)?,
                _ => false,
            };
            if !agrees {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn guess_ties(&mut self, index: usize) -> Result<bool> {
        let Some(field) = &self.field else { return Ok(false) };
        for (offset, sort_key) in self.sort_keys.iter_mut().enumerate() {
            sort_key.clear();
            field.encode(self.keys.get(index + offset), sort_key)?;
        }
        Ok(self.sort_keys[0] == self.sort_keys[1])
    }
}

/// Sorted neighbours mostly differ near their ends, which takes no call to see.
#[inline(always)]
pub fn are_same(a: &[u8], b: &[u8]) -> bool {
    a.last_chunk::<8>() == b.last_chunk() && a == b
}
