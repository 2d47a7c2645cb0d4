//! The spills' own encryption: AES in counter mode.

use aes::Aes256;
use aes::cipher::{KeyIvInit, StreamCipher};
use ctr::Ctr128BE;

use crate::error::{Error, Result};

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::system("get random bytes")(std::io::Error::other(cause)))?;
    Ok(bytes)
}

/// A key that never leaves this task's memory, so a spill is unreadable once the task is gone.
pub struct SpillKey([u8; 32]);

impl SpillKey {
    pub fn random() -> Result<Self> {
        random().map(Self)
    }

    /// Encrypts or decrypts a frame. A frame has under 2^32 blocks, so no counter is used twice.
    pub fn apply(&self, run: usize, frame: u64, bytes: &mut [u8]) {
        let iv = (run as u128) << 96 | u128::from(frame) << 32;
        Ctr128BE::<Aes256>::new(&self.0.into(), &iv.to_be_bytes().into()).apply_keystream(bytes);
    }
}
