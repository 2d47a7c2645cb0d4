//! The codecs whose segment is one stream in the library's own format.

use std::io::ErrorKind;

use zstd::stream::raw::{InBuffer, Operation, OutBuffer};

use super::Filter;
use super::failure;
use crate::error::{Error, Result, catching};
use crate::memory::reserve;

/// The room that a compressor gets for each step.
const STEP: usize = 64 << 10;

/// These libraries panic where they get no memory for their state.
pub fn started<T>(start: impl FnOnce() -> T) -> Result<T> {
    catching(|| Ok(start()))
        .map_err(|_| Error::system("allocate the codec's memory")(ErrorKind::OutOfMemory.into()))
}

pub struct Deflate {
    compressor: flate2::Compress,
}

impl Deflate {
    const WINDOW_BITS: u8 = 15;

    pub fn zlib(level: u32) -> Result<Self> {
        started(|| Self {
            compressor: flate2::Compress::new(flate2::Compression::new(level), true),
        })
    }

    pub fn gzip(level: u32) -> Result<Self> {
        let level = flate2::Compression::new(level);
        started(|| Self { compressor: flate2::Compress::new_gzip(level, Self::WINDOW_BITS) })
    }

    fn step(
        &mut self,
        input: &[u8],
        out: &mut Vec<u8>,
        flush: flate2::FlushCompress,
    ) -> Result<flate2::Status> {
        reserve(out, STEP)?;
        self.compressor.compress_vec(input, out, flush).map_err(failure)
    }
}

impl Filter for Deflate {
    fn begin(&mut self, _offset: u64, _out: &mut Vec<u8>) -> Result<()> {
        self.compressor.reset();
        Ok(())
    }

    fn write(&mut self, mut input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        while !input.is_empty() {
            let before = self.compressor.total_in();
            self.step(input, out, flate2::FlushCompress::None)?;
            input = &input[(self.compressor.total_in() - before) as usize..];
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        while self.step(&[], out, flate2::FlushCompress::Finish)? != flate2::Status::StreamEnd {}
        Ok(())
    }
}

pub struct Bzip2 {
    block_size: bzip2::Compression,
    work_factor: u32,
    /// The library cannot reset a stream, so each segment has its own.
    compressor: Option<bzip2::Compress>,
}

impl Bzip2 {
    pub fn new(block_size: u32, work_factor: u32) -> Self {
        Self { block_size: bzip2::Compression::new(block_size), work_factor, compressor: None }
    }

    fn compressor(&mut self) -> &mut bzip2::Compress {
        self.compressor.as_mut().expect("a segment has begun")
    }
}

impl Filter for Bzip2 {
    fn begin(&mut self, _offset: u64, _out: &mut Vec<u8>) -> Result<()> {
        self.compressor = None;
        self.compressor =
            Some(started(|| bzip2::Compress::new(self.block_size, self.work_factor))?);
        Ok(())
    }

    fn write(&mut self, mut input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let compressor = self.compressor();
        while !input.is_empty() {
            reserve(out, STEP)?;
            let before = compressor.total_in();
            compressor.compress_vec(input, out, bzip2::Action::Run).map_err(failure)?;
            input = &input[(compressor.total_in() - before) as usize..];
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        loop {
            reserve(out, STEP)?;
            let status = self.compressor().compress_vec(&[], out, bzip2::Action::Finish);
            if status.map_err(failure)? == bzip2::Status::StreamEnd {
                return Ok(());
            }
        }
    }
}

pub struct Zstd(zstd::stream::raw::Encoder<'static>);

impl Zstd {
    pub fn new(level: i32) -> Result<Self> {
        started(|| zstd::stream::raw::Encoder::new(level))?.map(Self).map_err(failure)
    }

    fn room(out: &mut Vec<u8>) -> Result<OutBuffer<'_, Vec<u8>>> {
        reserve(out, STEP)?;
        let len = out.len();
        Ok(OutBuffer::around_pos(out, len))
    }
}

impl Filter for Zstd {
    fn begin(&mut self, _offset: u64, _out: &mut Vec<u8>) -> Result<()> {
        self.0.reinit().map_err(failure)
    }

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let mut rest = InBuffer::around(input);
        while rest.pos() < input.len() {
            self.0.run(&mut rest, &mut Self::room(out)?).map_err(failure)?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        while self.0.finish(&mut Self::room(out)?, true).map_err(failure)? > 0 {}
        Ok(())
    }
}
