//! Reads the shim's `NativeConfig`.

use jni::objects::{JByteArray, JIntArray, JObject};
use jni::strings::JNIString;
use jni::{Env, jni_sig, jni_str};

use crate::error::{Error, Result};
use crate::mapreduce::{Cipher, Config, SORT_BESIDE_HEAP, ShuffleConfig};
use crate::task::{Codec, Combine, OrderSource};

pub fn read(env: &mut Env<'_>, config: &JObject<'_>) -> Result<Config> {
    let spill_share = env.get_field(config, jni_str!("spillShare"), jni_sig!("F"))?.f()?;
    let fields = env.get_field(config, jni_str!("keyFields"), jni_sig!("[I"))?.l()?;
    let key_fields = read_ints(env, fields)?;
    let key = env.get_field(config, jni_str!("aesKey"), jni_sig!("[B"))?.l()?;
    let key = env.cast_local::<JByteArray<'_>>(key)?;
    let key = env.convert_byte_array(&key)?;

    let mut int = |name: &str| -> Result<i32> {
        Ok(env.get_field(config, JNIString::new(name), jni_sig!("I"))?.i()?)
    };
    let (level, reader_buffer) = (int("codecLevel")?, int("codecBuffer")? as usize);
    Ok(Config {
        partitions: int("partitions")? as u32,
        memory: int("memory")? as usize,
        beside_heap: (int("borrows")? != 0).then_some(SORT_BESIDE_HEAP),
        workers: int("workers")? as usize,
        stock_memory: Some(int("stockMemory")? as usize),
        spill_share,
        spill_limit: usize::try_from(int("spillLimit")?).ok(),
        merge_factor: int("mergeFactor")? as usize,
        min_spills_for_combine: int("minSpillsForCombine")? as usize,
        order_source: match int("orderSource")? {
            0 => OrderSource::Java,
            1 => OrderSource::Exact,
            2 => OrderSource::Partial,
            3 => OrderSource::Declared,
            4 => OrderSource::Inferred,
            _ => return Err(Error::Malformed("order")),
        },
        key_fields,
        combine: match int("combiner")? {
            0 => Combine::None,
            1 => Combine::Sum { width: 4 },
            2 => Combine::Sum { width: 8 },
            3 => Combine::Java,
            _ => return Err(Error::Malformed("combiner")),
        },
        codec: match int("codec")? {
            0 => Codec::None,
            1 => Codec::Zlib { level: level as u32 },
            2 => Codec::Gzip { level: level as u32 },
            3 => Codec::Snappy { reader_buffer },
            4 => Codec::Lz4 { reader_buffer },
            5 => Codec::Bzip2 {
                block_size: level as u32,
                work_factor: int("codecWorkFactor")? as u32,
            },
            6 => Codec::Zstd { level },
            7 => Codec::Java,
            _ => return Err(Error::Malformed("codec")),
        },
        cipher: match int("cipher")? {
            0 => Cipher::None,
            1 => Cipher::Aes { key },
            2 | 3 => Cipher::Java,
            _ => return Err(Error::Malformed("cipher")),
        },
        spill_permissions: int("spillPermissions")? as u32,
        output_permissions: int("outputPermissions")? as u32,
    })
}

/// Reads the shim's `ShufflePlan`.
pub fn read_shuffle(env: &mut Env<'_>, plan: &JObject<'_>) -> Result<ShuffleConfig> {
    let maps = env.get_field(plan, jni_str!("maps"), jni_sig!("I"))?.i()?.max(0) as usize;
    let heap = env.get_field(plan, jni_str!("heap"), jni_sig!("J"))?.j()?.max(0) as u64;
    let mut share = |name: &str| -> Result<f32> {
        Ok(env.get_field(plan, JNIString::new(name), jni_sig!("F"))?.f()?)
    };
    Ok(ShuffleConfig {
        maps,
        heap,
        input_share: share("inputShare")?,
        segment_share: share("segmentShare")?,
        merge_share: share("mergeShare")?,
        kept_share: share("keptShare")?,
    })
}

pub fn read_ints<'local>(env: &mut Env<'local>, array: JObject<'local>) -> Result<Vec<i32>> {
    let array = env.cast_local::<JIntArray<'_>>(array)?;
    let mut ints = vec![0; array.len(env)?];
    array.get_region(env, 0, &mut ints)?;
    Ok(ints)
}
