//! Reads the shim's `NativeConfig`.

use jni::objects::{JByteArray, JIntArray, JObject, JString};
use jni::strings::JNIString;
use jni::{Env, jni_sig, jni_str};

use crate::error::{Error, Result};
use crate::mapreduce::{Cipher, Config, Dialect, ShuffleConfig};
use crate::task::{Codec, Combine, OrderSource, Settings};
use crate::tez;

pub fn read(env: &mut Env<'_>, config: &JObject<'_>) -> Result<Config> {
    let spill_share = env.get_field(config, jni_str!("spillShare"), jni_sig!("F"))?.f()?;
    let fields = env.get_field(config, jni_str!("keyFields"), jni_sig!("[I"))?.l()?;
    let key_fields = read_ints(env, fields)?;
    let key = env.get_field(config, jni_str!("aesKey"), jni_sig!("[B"))?.l()?;
    let key = env.cast_local::<JByteArray<'_>>(key)?;
    let key = env.convert_byte_array(&key)?;

    let mut flag = |name: &str| -> Result<bool> {
        Ok(env.get_field(config, JNIString::new(name), jni_sig!("Z"))?.z()?)
    };
    let spills_aside = flag("spillsAside")?;
    let (is_tez, omits_empty) = (flag("isTez")?, flag("omitsEmpty")?);
    let mut choice = |name: &str| -> Result<String> {
        let text = env.get_field(config, JNIString::new(name), jni_sig!("Ljava/lang/String;"))?;
        Ok(env.cast_local::<JString<'_>>(text.l()?)?.try_to_string(env)?)
    };
    let (order_source, combiner) = (choice("orderSource")?, choice("combiner")?);
    let (codec, cipher) = (choice("codec")?, choice("cipher")?);
    let mut int = |name: &str| -> Result<i32> {
        Ok(env.get_field(config, JNIString::new(name), jni_sig!("I"))?.i()?)
    };
    let (level, reader_buffer) = (int("codecLevel")?, int("codecBuffer")? as usize);
    let codec = match codec.as_str() {
        "NONE" => Codec::None,
        "ZLIB" => Codec::Zlib { level: level as u32 },
        "GZIP" => Codec::Gzip { level: level as u32 },
        "SNAPPY" => Codec::Snappy { reader_buffer },
        "LZ4" => Codec::Lz4 { reader_buffer },
        "BZIP2" => {
            Codec::Bzip2 { block_size: level as u32, work_factor: int("codecWorkFactor")? as u32 }
        }
        "ZSTD" => Codec::Zstd { level },
        "JAVA" => Codec::Java,
        _ => return Err(Error::Malformed("codec")),
    };
    Ok(Config {
        partitions: int("partitions")? as u32,
        memory: (int("memoryMb")? as usize) << 20,
        beside_heap: None,
        workers: Settings::workers_for(int("cores")? as usize),
        stock_memory: Some((int("stockMemoryMb")? as usize) << 20),
        spill_share,
        spills_aside,
        spill_limit: usize::try_from(int("spillLimit")?).ok(),
        merge_factor: int("mergeFactor")? as usize,
        min_spills_for_combine: int("minSpillsForCombine")? as usize,
        order_source: match order_source.as_str() {
            "JAVA" => OrderSource::Java,
            "EXACT" => OrderSource::Exact,
            "PARTIAL" => OrderSource::Partial,
            "DECLARED" => OrderSource::Declared,
            "INFERRED" => OrderSource::Inferred,
            _ => return Err(Error::Malformed("order")),
        },
        key_fields,
        combine: match combiner.as_str() {
            "NONE" => Combine::None,
            "INT_SUM" => Combine::Sum { width: 4 },
            "LONG_SUM" => Combine::Sum { width: 8 },
            "JAVA" => Combine::Java,
            _ => return Err(Error::Malformed("combiner")),
        },
        codec,
        dialect: if is_tez { tez::dialect(codec, omits_empty) } else { Dialect::default() },
        cipher: match cipher.as_str() {
            "NONE" => Cipher::None,
            "AES" => Cipher::Aes { key },
            "JAVA" | "SPILLS_ONLY" => Cipher::Java,
            _ => return Err(Error::Malformed("cipher")),
        },
        spill_permissions: int("spillPermissions")? as u32,
        output_permissions: int("outputPermissions")? as u32,
    })
}

/// How many sorters and mergers share the room beside the heap, if that is short.
pub fn read_sharers(env: &mut Env<'_>, config: &JObject<'_>) -> Result<Option<usize>> {
    let borrows = env.get_field(config, jni_str!("borrows"), jni_sig!("Z"))?.z()?;
    let sharers = env.get_field(config, jni_str!("sharers"), jni_sig!("I"))?.i()?;
    Ok(borrows.then_some(sharers.max(1) as usize))
}

/// Reads the fields that only a reduce task has.
pub fn read_shuffle(env: &mut Env<'_>, config: &JObject<'_>) -> Result<ShuffleConfig> {
    let maps = env.get_field(config, jni_str!("maps"), jni_sig!("I"))?.i()?.max(0) as usize;
    let heap = env.get_field(config, jni_str!("heap"), jni_sig!("J"))?.j()?.max(0) as u64;
    let stores_segments = env.get_field(config, jni_str!("isTez"), jni_sig!("Z"))?.z()?;
    let mut share = |name: &str| -> Result<f32> {
        Ok(env.get_field(config, JNIString::new(name), jni_sig!("F"))?.f()?)
    };
    Ok(ShuffleConfig {
        maps,
        heap,
        input_share: share("inputShare")?,
        segment_share: share("segmentShare")?,
        merge_share: share("mergeShare")?,
        kept_share: share("keptShare")?,
        stores_segments,
    })
}

pub fn read_ints<'local>(env: &mut Env<'local>, array: JObject<'local>) -> Result<Vec<i32>> {
    let array = env.cast_local::<JIntArray<'_>>(array)?;
    let mut ints = vec![0; array.len(env)?];
    array.get_region(env, 0, &mut ints)?;
    Ok(ints)
}
