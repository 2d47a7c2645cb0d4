//! Keys of the job's own, and what its comparator has said of them. An order is guessed from nothing else.

use super::Method;
use crate::error::Result;
use crate::task::{Answer, Keys};

/// Java keeps all evidence until the task ends, and so takes no more than this at a time.
const MOST_BYTES: usize = 512 << 10;

#[derive(Default)]
pub struct Evidence {
    pub keys: Keys,
    pub answers: Vec<Answer>,
}

impl Evidence {
    pub fn is_small(&self) -> bool {
        self.keys.bytes().len() <= MOST_BYTES
    }

    /// Adds `key`, and the comparison of the last key with it if there has been one.
    pub fn push(&mut self, key: &[u8], sign: Option<i32>) -> Result<()> {
        let second = self.keys.len() as i32;
        self.answers.extend(sign.map(|sign| [second - 1, second, sign.signum()]));
        self.keys.push(key)
    }

    pub fn agrees_with(&self, guess: &Method) -> Result<bool> {
        let mut sort_keys = Default::default();
        for &[first, second, sign] in &self.answers {
            let keys = [first, second].map(|index| self.keys.get(index as usize));
            if guess.compare_as_guess(keys, &mut sort_keys)? as i32 != sign {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
