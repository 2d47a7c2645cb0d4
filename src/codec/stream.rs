//! The codecs whose segment is one stream in the library's own format.

use zstd::stream::raw::{InBuffer, Operation, OutBuffer};

use super::failure;
use crate::error::Result;
use crate::host::Filter;

/// The room that a compressor gets for each step.
const STEP: usize = 64 << 10;

pub struct Deflate {
    compressor: flate2::Compress,
    /// Gzip is bare deflate between a header and this checksum of the input.
    gzip_checksum: Option<flate2::Crc>,
}

impl Deflate {
    /// Magic, deflate, no flags, no time, no extra flags, unknown system.
    const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

    pub fn zlib(level: u32) -> Self {
        let compressor = flate2::Compress::new(flate2::Compression::new(level), true);
        Self { compressor, gzip_checksum: None }
    }

    pub fn gzip(level: u32) -> Self {
        let compressor = flate2::Compress::new(flate2::Compression::new(level), false);
        Self { compressor, gzip_checksum: Some(flate2::Crc::new()) }
    }

    fn step(
        &mut self,
        input: &[u8],
        out: &mut Vec<u8>,
        flush: flate2::FlushCompress,
    ) -> Result<flate2::Status> {
        out.reserve(STEP);
        self.compressor.compress_vec(input, out, flush).map_err(failure)
    }
}

impl Filter for Deflate {
    fn begin(&mut self, _offset: u64, out: &mut Vec<u8>) -> Result<()> {
        self.compressor.reset();
        if let Some(checksum) = &mut self.gzip_checksum {
            checksum.reset();
            out.extend(Self::GZIP_HEADER);
        }
        Ok(())
    }

    fn write(&mut self, mut input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        if let Some(checksum) = &mut self.gzip_checksum {
            checksum.update(input);
        }
        while !input.is_empty() {
            let before = self.compressor.total_in();
            self.step(input, out, flate2::FlushCompress::None)?;
            input = &input[(self.compressor.total_in() - before) as usize..];
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        while self.step(&[], out, flate2::FlushCompress::Finish)? != flate2::Status::StreamEnd {}
        if let Some(checksum) = &self.gzip_checksum {
            out.extend(checksum.sum().to_le_bytes());
            out.extend((self.compressor.total_in() as u32).to_le_bytes());
        }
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
        self.compressor
            .get_or_insert_with(|| bzip2::Compress::new(self.block_size, self.work_factor))
    }
}

impl Filter for Bzip2 {
    fn begin(&mut self, _offset: u64, _out: &mut Vec<u8>) -> Result<()> {
        self.compressor = None;
        Ok(())
    }

    fn write(&mut self, mut input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let compressor = self.compressor();
        while !input.is_empty() {
            out.reserve(STEP);
            let before = compressor.total_in();
            compressor.compress_vec(input, out, bzip2::Action::Run).map_err(failure)?;
            input = &input[(compressor.total_in() - before) as usize..];
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        loop {
            out.reserve(STEP);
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
        zstd::stream::raw::Encoder::new(level).map(Self).map_err(failure)
    }

    fn room(out: &mut Vec<u8>) -> OutBuffer<'_, Vec<u8>> {
        out.reserve(STEP);
        let len = out.len();
        OutBuffer::around_pos(out, len)
    }
}

impl Filter for Zstd {
    fn begin(&mut self, _offset: u64, _out: &mut Vec<u8>) -> Result<()> {
        self.0.reinit().map_err(failure)
    }

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let mut rest = InBuffer::around(input);
        while rest.pos() < input.len() {
            self.0.run(&mut rest, &mut Self::room(out)).map_err(failure)?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        while self.0.finish(&mut Self::room(out), true).map_err(failure)? > 0 {}
        Ok(())
    }
}
