//! Reads `file.out` through its index, checking every length and checksum.

use std::fs;
use std::io::Read;

use aes::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use byteorder::{BE, ByteOrder};
use spillway::testing::{Cipher, Codec, Config};

use super::java::{FILTER_MASK, FileKind, TestJava};
use super::wire::{Record, parse_records, take};

pub fn read(config: &Config, java: &TestJava) -> Vec<Record> {
    let [file, index] =
        [FileKind::Output, FileKind::Index].map(|file| fs::read(java.path(file)).unwrap());
    let (rows, checksum) = index.split_at(24 * config.partitions as usize);
    assert_eq!(checksum, u64::from(crc32fast::hash(rows)).to_be_bytes());
    let (mut records, mut end) = (Vec::new(), 0);
    for (row, partition) in rows.chunks(24).zip(0..) {
        let [start, raw_len, stored_len] = [0, 8, 16].map(|at| BE::read_u64(&row[at..]) as usize);
        assert_eq!(start, end);
        end += stored_len;
        let segment = decrypt(&config.cipher, start as u64, &file[start..end]);
        let (coded, checksum) = segment.split_at(segment.len() - 4);
        assert_eq!(checksum, crc32fast::hash(coded).to_be_bytes());
        let raw = decode(config.codec, coded);
        assert_eq!(raw_len, stored_len - segment.len() + raw.len());
        records.extend(parse_records(partition, raw.strip_suffix(&[0xff; 2]).unwrap()));
    }
    assert_eq!(end, file.len());
    records
}

fn unmask(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().map(|byte| byte ^ FILTER_MASK).collect()
}

fn decrypt(cipher: &Cipher, offset: u64, mut segment: &[u8]) -> Vec<u8> {
    if !matches!(cipher, Cipher::None) {
        assert_eq!(take(&mut segment, 8), offset.to_be_bytes());
    }
    match cipher {
        Cipher::None => segment.to_vec(),
        Cipher::Java => unmask(segment),
        Cipher::Aes { key } => {
            let iv = take(&mut segment, 16);
            let mut aes = ctr::Ctr128BE::<aes::Aes128>::new_from_slices(key, iv).unwrap();
            aes.seek(offset + 24);
            let mut plain = segment.to_vec();
            aes.apply_keystream(&mut plain);
            plain
        }
    }
}

fn decode(codec: Codec, coded: &[u8]) -> Vec<u8> {
    let mut decoder: Box<dyn Read> = match codec {
        Codec::None => Box::new(coded),
        Codec::Java => return unmask(coded),
        Codec::Zlib { .. } => Box::new(flate2::bufread::ZlibDecoder::new(coded)),
        Codec::Gzip { .. } => Box::new(flate2::bufread::GzDecoder::new(coded)),
        Codec::Bzip2 { .. } => Box::new(bzip2::bufread::BzDecoder::new(coded)),
        Codec::Zstd { .. } => Box::new(zstd::Decoder::with_buffer(coded).unwrap()),
        Codec::Snappy { reader_buffer } => {
            return decode_blocks(coded, reader_buffer, |block, _| {
                snap::raw::Decoder::new().decompress_vec(block).unwrap()
            });
        }
        Codec::Lz4 { reader_buffer } => {
            return decode_blocks(coded, reader_buffer, |block, len| {
                let mut raw = vec![0; len];
                let len = lz4_flex::block::decompress_into(block, &mut raw).unwrap();
                raw[..len].to_vec()
            });
        }
    };
    let mut raw = Vec::new();
    decoder.read_to_end(&mut raw).unwrap();
    raw
}

fn decode_blocks(
    mut coded: &[u8],
    reader_buffer: usize,
    decompress: fn(&[u8], usize) -> Vec<u8>,
) -> Vec<u8> {
    let mut raw = Vec::new();
    while !coded.is_empty() {
        let [raw_len, len] = [(); 2].map(|()| BE::read_u32(take(&mut coded, 4)) as usize);
        assert!(raw_len > 0 && raw_len.max(len) <= reader_buffer, "a block fits its reader");
        let block = decompress(take(&mut coded, len), raw_len);
        assert_eq!(block.len(), raw_len);
        raw.extend(block);
    }
    raw
}
