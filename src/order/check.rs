//! Holds a guessed order to the job's comparator, on each key and the one before it. Where they disagree,
//! the keys go to the task's order, which is revised or given up.

use std::mem;
use std::sync::Arc;

use super::{Evidence, KeyOrder, Method};
use crate::error::Result;
use crate::task::Keys;

/// Keys go to Java in windows that stay in the processor's cache.
const WINDOW_MEMORY: usize = 512 << 10;

/// One failure yields up to so many disagreements, and beyond the first only of keys up to this long.
const REPORTED_PAIRS: usize = 64;
const REPORTED_PAIR_BYTES: usize = 2 << 10;

/// What the comparator has made of a row of keys, up to the first window in which it disagrees.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord)]
pub enum Verdict {
    #[default]
    Agreed,
    /// It has only told keys apart that had to tie.
    OpenTies,
    Wrong,
}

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
    guess: Method,
    memory: usize,
    /// Starts with the last key that was checked, if the next must follow it.
    keys: Keys,
    /// For each key but the first.
    expected: Vec<Expected>,
    signs: Vec<i32>,
    sort_keys: [Vec<u8>; 2],
    verdict: Verdict,
}

impl Check {
    /// `guess` is how the keys have been ordered, whatever the task's order is by now.
    pub fn new(order: &Arc<KeyOrder>, guess: Method, memory: usize) -> Self {
        let (keys, expected, signs, sort_keys, verdict) = Default::default();
        let memory = memory.min(WINDOW_MEMORY);
        Self { order: order.clone(), guess, memory, keys, expected, signs, sort_keys, verdict }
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
        if self.keys.is_within(self.memory) { Ok(()) } else { self.ask_java() }
    }

    /// Ends a row of keys.
    pub fn finish(&mut self) -> Result<Verdict> {
        self.ask_java()?;
        self.keys.clear();
        Ok(mem::take(&mut self.verdict))
    }

    #[inline(never)]
    fn ask_java(&mut self) -> Result<()> {
        if self.expected.is_empty() {
            return Ok(());
        }
        if self.verdict == Verdict::Agreed {
            self.signs.resize(self.expected.len(), 0);
            self.order.comparator.compare_neighbours(&self.keys, &mut self.signs)?;
            if let Some(index) = self.next_disagreement(0)? {
                self.report(index)?;
            }
        }
        self.expected.clear();
        self.keys.keep_last();
        Ok(())
    }

    fn next_disagreement(&mut self, start: usize) -> Result<Option<usize>> {
        for index in start..self.expected.len() {
            let agrees = match (self.expected[index], self.signs[index]) {
                (Expected::Anything, _) | (Expected::Equal, 0) | (Expected::NotLess, ..0) => true,
                // Telling equal keys apart would take them out of their collected order.
                (Expected::NotLess, 0) => {
                    let pair = [self.keys.get(index), self.keys.get(index + 1)];
                    self.guess.compare_as_guess(pair, &mut self.sort_keys)?.is_eq()
                }
                _ => false,
            };
            if !agrees {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Gives the task's order the window's disagreements, from the `first` on.
    #[cold]
    fn report(&mut self, first: usize) -> Result<()> {
        let (mut evidence, mut next) = (Evidence::default(), Some(first));
        while let Some(index) = next {
            let is_tie = matches!(self.expected[index], Expected::Equal);
            self.verdict =
                self.verdict.max(if is_tie { Verdict::OpenTies } else { Verdict::Wrong });
            let (key, following) = (self.keys.get(index), self.keys.get(index + 1));
            let is_short = key.len() + following.len() <= REPORTED_PAIR_BYTES;
            if index == first || is_short && evidence.answers.len() < REPORTED_PAIRS {
                evidence.push(key, None)?;
                evidence.push(following, Some(self.signs[index]))?;
            }
            next = self.next_disagreement(index + 1)?;
        }
        self.order.revise(&self.guess, &evidence)
    }
}

/// Sorted neighbours mostly differ near their ends, which takes no call to see.
#[inline(always)]
pub fn are_same(a: &[u8], b: &[u8]) -> bool {
    a.last_chunk::<8>() == b.last_chunk() && a == b
}
