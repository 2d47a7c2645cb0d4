//! Keys on their way to Java.

use crate::error::Result;
use crate::memory::{ByteBuf, reserve};

/// Serialized keys, end to end.
#[derive(Default)]
pub struct Keys {
    bytes: ByteBuf,
    ends: Vec<i32>,
}

impl Keys {
    /// What Java may spend on each key beyond copies of its bytes: indexes, and an object.
    const OVERHEAD: usize = 96;

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn ends(&self) -> &[i32] {
        &self.ends
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }

    /// What `count` keys of `bytes` in all take, both halves together.
    pub(crate) fn memory(count: usize, bytes: usize) -> usize {
        4 * bytes + Self::OVERHEAD * count
    }

    pub(crate) fn is_within(&self, memory: usize) -> bool {
        self.is_empty() || Self::memory(self.len(), self.bytes.len()) < memory
    }

    pub(crate) fn push(&mut self, key: &[u8]) -> Result<()> {
        self.push_prefix(key, key.len())
    }

    /// Adds the first `len` of `bytes`. It is faster when they go on.
    #[inline(always)]
    pub(crate) fn push_prefix(&mut self, bytes: &[u8], len: usize) -> Result<()> {
        self.bytes.extend_prefix(bytes, len)?;
        reserve(&mut self.ends, 1)?;
        self.ends.push(self.bytes.len() as i32);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn last(&self) -> Option<&[u8]> {
        self.len().checked_sub(1).map(|last| self.get(last))
    }

    pub(crate) fn keep_last(&mut self) {
        let (end, len) = (self.bytes.len(), self.get(self.len() - 1).len());
        self.bytes.copy_within(end - len..end, 0);
        self.clear();
        self.bytes.advance(len);
        self.ends.push(len as i32);
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }
}
