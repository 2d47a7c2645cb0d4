//! Hadoop's encryption of a map's output: AES in counter mode.

use aes::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use aes::{Aes128, Aes192, Aes256};
use ctr::Ctr128BE;

use crate::codec::{Filter, random};
use crate::error::{Error, Result};
use crate::memory::append;

type Iv = [u8; 16];
type Keystream = Box<dyn FnMut(&mut [u8]) + Send>;

/// Each segment is its file offset, a fresh IV, and bytes whose counter follows the file offset.
pub struct AesSegments<'a> {
    key: &'a [u8],
    keystream: Option<Keystream>,
}

impl<'a> AesSegments<'a> {
    pub fn new(key: &'a [u8]) -> Self {
        Self { key, keystream: None }
    }

    fn keystream<C>(&self, iv: &Iv, position: u64) -> Result<Keystream>
    where
        C: KeyIvInit + StreamCipher + StreamCipherSeek + Send + 'static,
    {
        let mut cipher =
            C::new_from_slices(self.key, iv).map_err(|_| Error::Malformed("AES key"))?;
        cipher.seek(position);
        Ok(Box::new(move |bytes| cipher.apply_keystream(bytes)))
    }
}

impl Filter for AesSegments<'_> {
    fn begin(&mut self, offset: u64, out: &mut Vec<u8>) -> Result<()> {
        let iv: Iv = random()?;
        out.extend(offset.to_be_bytes());
        out.extend(iv);
        let position = offset + (size_of_val(&offset) + iv.len()) as u64;
        self.keystream = Some(match self.key.len() {
            16 => self.keystream::<Ctr128BE<Aes128>>(&iv, position),
            24 => self.keystream::<Ctr128BE<Aes192>>(&iv, position),
            _ => self.keystream::<Ctr128BE<Aes256>>(&iv, position),
        }?);
        Ok(())
    }

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let keystream = self.keystream.as_mut().expect("a segment has begun");
        let start = out.len();
        append(out, input)?;
        keystream(&mut out[start..]);
        Ok(())
    }

    fn finish(&mut self, _out: &mut Vec<u8>) -> Result<()> {
        self.keystream = None;
        Ok(())
    }
}
