//! The engine's traits as upcalls to the shim's `TaskHost`.
//!
//! Bytes and integers cross as direct buffers over native memory, valid for one call.

use std::path::PathBuf;

use jni::ids::JMethodID;
use jni::objects::{JByteArray, JByteBuffer, JObject, JString};
use jni::refs::Global;
use jni::signature::{MethodSignature, ReturnType};
use jni::strings::JNIStr;
use jni::sys::jlong;
use jni::{Env, JValue, JValueOwned, JavaVM, jni_sig, jni_str};

use super::config::read_ints;
use super::guard::take_exception;
use super::heap::JavaArray;
use super::workers::STARTING;
use crate::codec::Filter;
use crate::error::{Error, Result};
use crate::mapreduce::{FilterKind, OutputFile, OutputServices};
use crate::memory::{ByteBuf, reserve};
use crate::task::{
    Answer, CombineStream, Combiner, Comparator, Disks, Heap, Keys, Piece, Progress, Threads, Work,
    Worker,
};

/// Enough local references for any one upcall.
const LOCAL_REFERENCES: usize = 8;

#[derive(Clone, Copy)]
struct Method {
    id: JMethodID,
    returns: ReturnType,
}

pub struct Upcalls {
    vm: JavaVM,
    object: Global<JObject<'static>>,
    spill_path: Method,
    output_path: Method,
    start_worker: Method,
    lend: Method,
    report: Method,
    check_interrupt: Method,
    sort: Method,
    compare_neighbours: Method,
    begin_merge: Method,
    merge: Method,
    take_over: Method,
    infer: Method,
    combine: Method,
    begin_filter: Method,
    write_filter: Method,
    finish_filter: Method,
}

/// Lends `bytes` to Java, which only reads them, and only until its next call or return.
pub fn lend<'local>(env: &mut Env<'local>, bytes: &[u8]) -> Result<JByteBuffer<'local>> {
    // SAFETY: the shim copies out of a lent buffer at once, and neither keeps nor writes it.
    Ok(unsafe { env.new_direct_byte_buffer(bytes.as_ptr().cast_mut(), bytes.len()) }?)
}

fn lend_mut<'local>(env: &mut Env<'local>, ints: &mut [i32]) -> Result<JByteBuffer<'local>> {
    // SAFETY: the shim writes its answers before it returns, and does not keep the buffer.
    Ok(unsafe { env.new_direct_byte_buffer(ints.as_mut_ptr().cast(), size_of_val(ints)) }?)
}

fn lend_keys<'local>(env: &mut Env<'local>, keys: &Keys) -> Result<[JByteBuffer<'local>; 2]> {
    Ok([lend(env, keys.bytes())?, lend(env, bytemuck::cast_slice(keys.ends()))?])
}

impl Upcalls {
    pub fn new(env: &mut Env<'_>, host: &JObject<'_>) -> Result<Self> {
        let (vm, object, class) =
            (env.get_java_vm()?, env.new_global_ref(host)?, env.get_object_class(host)?);
        let mut method = |name: &JNIStr, signature: MethodSignature<'_, '_>| -> Result<Method> {
            Ok(Method { returns: signature.ret(), id: env.get_method_id(&class, name, signature)? })
        };
        let on_keys =
            || jni_sig!("(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)V");
        Ok(Self {
            vm,
            object,
            spill_path: method(jni_str!("spillPath"), jni_sig!("(IJ)Ljava/lang/String;"))?,
            output_path: method(jni_str!("outputPath"), jni_sig!("(ZJ)Ljava/lang/String;"))?,
            start_worker: method(jni_str!("startWorker"), jni_sig!("(J)V"))?,
            lend: method(jni_str!("lend"), jni_sig!("(J)[B"))?,
            report: method(jni_str!("report"), jni_sig!("(JJJJJJJJJF)V"))?,
            check_interrupt: method(jni_str!("checkInterrupt"), jni_sig!("()V"))?,
            sort: method(jni_str!("sort"), on_keys())?,
            compare_neighbours: method(jni_str!("compareNeighbours"), on_keys())?,
            begin_merge: method(jni_str!("beginMerge"), jni_sig!("(II)V"))?,
            merge: method(
                jni_str!("merge"),
                jni_sig!("(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;II)I"),
            )?,
            take_over: method(
                jni_str!("takeOver"),
                jni_sig!("(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)V"),
            )?,
            infer: method(
                jni_str!("infer"),
                jni_sig!("(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)[I"),
            )?,
            combine: method(jni_str!("combine"), jni_sig!("(J)V"))?,
            begin_filter: method(jni_str!("beginFilter"), jni_sig!("(ZJ)[B"))?,
            write_filter: method(jni_str!("writeFilter"), jni_sig!("(ZLjava/nio/ByteBuffer;)[B"))?,
            finish_filter: method(jni_str!("finishFilter"), jni_sig!("(Z)[B"))?,
        })
    }

    /// Runs `upcall` in a frame of its own, on this thread, which Java has started.
    fn with_env<T>(&self, upcall: impl FnOnce(&mut Env<'_>) -> Result<T>) -> Result<T> {
        self.vm.with_local_frame(LOCAL_REFERENCES, |env| {
            let result = upcall(env);
            take_exception(env)?;
            result
        })
    }

    fn call<'local>(
        &self,
        env: &mut Env<'local>,
        method: Method,
        args: &[JValue<'_>],
    ) -> Result<JValueOwned<'local>> {
        let args: Vec<_> = args.iter().map(JValue::as_jni).collect();
        // SAFETY: the id is of this object's class, and each caller follows its method's signature.
        Ok(unsafe { env.call_method_unchecked(&self.object, method.id, method.returns, &args) }?)
    }

    fn call_void(&self, method: Method, args: &[JValue<'_>]) -> Result<()> {
        self.with_env(|env| self.call(env, method, args).map(drop))
    }

    fn call_for_path(&self, method: Method, args: &[JValue<'_>]) -> Result<PathBuf> {
        self.with_env(|env| {
            let path = self.call(env, method, args)?.l()?;
            Ok(env.cast_local::<JString<'_>>(path)?.try_to_string(env)?.into())
        })
    }

    /// Calls a method that takes keys, their ends, room for its answers, and then `numbers`.
    fn call_on_keys(
        &self,
        method: Method,
        keys: &Keys,
        answers: &mut [i32],
        numbers: &[usize],
    ) -> Result<i32> {
        self.with_env(|env| {
            let [bytes, ends] = lend_keys(env, keys)?;
            let answers = lend_mut(env, answers)?;
            let mut args = vec![JValue::from(&bytes), (&ends).into(), (&answers).into()];
            args.extend(numbers.iter().map(|&number| JValue::Int(number as i32)));
            Ok(self.call(env, method, &args)?.i().unwrap_or_default())
        })
    }
}

impl OutputServices for Upcalls {
    fn output_path(&self, file: OutputFile, size: u64) -> Result<PathBuf> {
        self.call_for_path(
            self.output_path,
            &[(file == OutputFile::Index).into(), (size as jlong).into()],
        )
    }

    fn filter(&self, kind: FilterKind) -> Box<dyn Filter + '_> {
        Box::new(JavaFilter { host: self, is_cipher: kind == FilterKind::Cipher })
    }
}

impl Disks for Upcalls {
    fn spill_path(&self, number: usize, size: u64) -> Result<PathBuf> {
        self.call_for_path(self.spill_path, &[(number as i32).into(), (size as jlong).into()])
    }
}

impl Threads for Upcalls {
    fn start(&self, worker: Worker) -> Result<()> {
        let handle = STARTING.add(Some(worker).into());
        self.call_void(self.start_worker, &[handle.into()])
            .inspect_err(|_| drop(STARTING.remove(handle)))
    }
}

impl Heap for Upcalls {
    fn lend(&self, headroom: usize) -> Result<Option<Box<dyn Piece>>> {
        self.with_env(|env| {
            let array = self.call(env, self.lend, &[(headroom as jlong).into()])?.l()?;
            if array.is_null() {
                return Ok(None);
            }
            let array = env.cast_local::<JByteArray<'_>>(array)?;
            let (size, array) = (array.len(env)?, env.new_global_ref(array)?);
            Ok(Some(Box::new(JavaArray { vm: self.vm.clone(), array, size }) as _))
        })
    }
}

impl Progress for Upcalls {
    fn report(&self, work: &Work) -> Result<()> {
        let counts = [
            work.bytes_read,
            work.bytes_written,
            work.records_written,
            work.combine_input,
            work.combine_output,
        ];
        let mut args = Vec::from(counts.map(|count| JValue::Long(count as jlong)));
        args.extend(work.nanos.map(|nanos| JValue::Long(nanos as jlong)));
        args.push(work.merged.into());
        self.call_void(self.report, &args)
    }

    fn check_interrupt(&self) -> Result<()> {
        self.call_void(self.check_interrupt, &[])
    }
}

impl Comparator for Upcalls {
    fn sort(&self, keys: &Keys, order: &mut [i32]) -> Result<()> {
        self.call_on_keys(self.sort, keys, order, &[]).map(drop)
    }

    fn compare_neighbours(&self, keys: &Keys, signs: &mut [i32]) -> Result<()> {
        self.call_on_keys(self.compare_neighbours, keys, signs, &[]).map(drop)
    }

    fn begin_merge(&self, number: usize, runs: usize) -> Result<()> {
        self.call_void(self.begin_merge, &[(number as i32).into(), (runs as i32).into()])
    }

    fn merge(
        &self,
        number: usize,
        run: usize,
        window: &Keys,
        winners: &mut [i32],
    ) -> Result<usize> {
        let count = self.call_on_keys(self.merge, window, winners, &[number, run])?;
        usize::try_from(count).map_err(|_| Error::Malformed("merge order"))
    }

    fn infer(&self, keys: &Keys, answers: &[Answer]) -> Result<Vec<i32>> {
        self.with_env(|env| {
            let [bytes, ends] = lend_keys(env, keys)?;
            let answers = lend(env, bytemuck::cast_slice(answers))?;
            let args = [(&bytes).into(), (&ends).into(), (&answers).into()];
            let fields = self.call(env, self.infer, &args)?.l()?;
            read_ints(env, fields)
        })
    }

    fn take_over(&self, keys: &Keys) -> Result<()> {
        self.with_env(|env| {
            let [bytes, ends] = lend_keys(env, keys)?;
            self.call(env, self.take_over, &[(&bytes).into(), (&ends).into()]).map(drop)
        })
    }
}

/// What Java's number for a running combiner points to.
pub struct CombineCall<'a> {
    pub stream: &'a mut dyn CombineStream,
    /// What Java has sent of a large record.
    pub staged: ByteBuf,
}

impl Combiner for Upcalls {
    fn combine(&self, stream: &mut dyn CombineStream) -> Result<()> {
        let mut call = CombineCall { stream, staged: ByteBuf::default() };
        self.call_void(self.combine, &[(&raw mut call as jlong).into()])
    }
}

struct JavaFilter<'a> {
    host: &'a Upcalls,
    is_cipher: bool,
}

impl JavaFilter<'_> {
    fn step(
        &self,
        env: &mut Env<'_>,
        method: Method,
        arg: Option<JValue<'_>>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let args: Vec<_> = [self.is_cipher.into()].into_iter().chain(arg).collect();
        let output = self.host.call(env, method, &args)?.l()?;
        let output = env.cast_local::<JByteArray<'_>>(output)?;
        let (start, len) = (out.len(), output.len(env)?);
        reserve(out, len)?;
        out.resize(start + len, 0);
        Ok(output.get_region(env, 0, bytemuck::cast_slice_mut(&mut out[start..]))?)
    }
}

impl Filter for JavaFilter<'_> {
    fn begin(&mut self, offset: u64, out: &mut Vec<u8>) -> Result<()> {
        let offset = JValue::Long(offset as jlong);
        self.host.with_env(|env| self.step(env, self.host.begin_filter, Some(offset), out))
    }

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.host.with_env(|env| {
            let input = lend(env, input)?;
            self.step(env, self.host.write_filter, Some((&input).into()), out)
        })
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.host.with_env(|env| self.step(env, self.host.finish_filter, None, out))
    }
}
