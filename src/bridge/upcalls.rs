//! The engine's traits as upcalls to the objects in the shim's `JavaSide`.
//!
//! Bytes and integers cross as direct buffers over native memory, valid for one call.

use std::path::PathBuf;

use jni::objects::{JByteArray, JByteBuffer, JObject, JString};
use jni::sys::jlong;
use jni::{Env, JValue, JavaVM};

use super::config::read_ints;
use super::guard::{take_exception, throw};
use super::heap::JavaArray;
use super::method::{Method, Part};
use super::workers::STARTING;
use crate::codec::Filter;
use crate::error::{Error, Result};
use crate::mapreduce::{FilterKind, OutputFile, OutputServices};
use crate::memory::{ByteBuf, reserve};
use crate::task::{
    Answer, CombineStream, Combiner, Comparator, Disks, Heap, Keys, Phase, Piece, Progress,
    Threads, Work, Worker,
};

/// Enough local references for any one upcall.
const LOCAL_REFERENCES: usize = 8;

pub struct Upcalls {
    vm: JavaVM,

    spill_path: Method,
    output_path: Method,
    start_worker: Method,
    lend: Method,
    report: Method,
    check_interrupt: Method,
    report_failure: Method,
    sort: Method,
    compare_neighbours: Method,
    begin_merge: Method,
    merge: Method,
    take_over: Method,
    infer: Method,
    /// Each is `None` where native code does the work itself.
    combine: Option<Method>,
    codec: Option<FilterMethods>,
    cipher: Option<FilterMethods>,
}

struct FilterMethods {
    begin: Method,
    write: Method,
    finish: Method,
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
    pub fn new(env: &mut Env<'_>, java: &JObject<'_>) -> Result<Self> {
        let mut part = |name, class| Part::of(env, java, name, class);
        let disks = part("disks", "engine/Disks")?;
        let workers = part("workers", "engine/Workers")?;
        let loan = part("loan", "engine/HeapLoan")?;
        let monitor = part("monitor", "engine/TaskMonitor")?;
        let order = part("order", "compare/JavaOrder")?;
        let changes = part("orderChanges", "engine/OrderChanges")?;
        let combiner = part("combiner", "engine/Combiner")?.if_present();
        let codec = part("codec", "filter/JavaFilter")?.if_present();
        let cipher = part("cipher", "filter/JavaFilter")?.if_present();
        let buffers = |count| "Ljava/nio/ByteBuffer;".repeat(count);
        let on_keys = format!("({})V", buffers(3));
        Ok(Self {
            vm: env.get_java_vm()?,
            spill_path: disks.method(env, "spillPath", "(IJ)Ljava/lang/String;")?,
            output_path: disks.method(env, "outputPath", "(ZJ)Ljava/lang/String;")?,
            start_worker: workers.method(env, "start", "(J)V")?,
            lend: loan.method(env, "lend", "(J)[B")?,
            report: monitor.method(env, "report", "(JJJJJJJJJF)V")?,
            check_interrupt: monitor.method(env, "checkInterrupt", "()V")?,
            report_failure: monitor.method(env, "reportFailure", "(Ljava/lang/Throwable;)V")?,
            sort: order.method(env, "sort", &on_keys)?,
            compare_neighbours: order.method(env, "compareNeighbours", &on_keys)?,
            begin_merge: order.method(env, "beginMerge", "(II)V")?,
            merge: order.method(env, "merge", &format!("({}II)I", buffers(3)))?,
            take_over: changes.method(env, "takeOver", &format!("({})V", buffers(2)))?,
            infer: changes.method(env, "infer", &format!("({})[I", buffers(3)))?,
            combine: combiner.map(|part| part.method(env, "combine", "(J)V")).transpose()?,
            codec: codec.map(|part| FilterMethods::of(env, &part)).transpose()?,
            cipher: cipher.map(|part| FilterMethods::of(env, &part)).transpose()?,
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

    fn call_void(&self, method: &Method, args: &[JValue<'_>]) -> Result<()> {
        self.with_env(|env| method.call(env, args).map(drop))
    }

    fn call_for_path(&self, method: &Method, args: &[JValue<'_>]) -> Result<PathBuf> {
        self.with_env(|env| {
            let path = method.call(env, args)?.l()?;
            Ok(env.cast_local::<JString<'_>>(path)?.try_to_string(env)?.into())
        })
    }

    /// Calls a method that takes keys, their ends, room for its answers, and then `numbers`.
    fn call_on_keys(
        &self,
        method: &Method,
        keys: &Keys,
        answers: &mut [i32],
        numbers: &[usize],
    ) -> Result<i32> {
        self.with_env(|env| {
            let [bytes, ends] = lend_keys(env, keys)?;
            let answers = lend_mut(env, answers)?;
            let mut args = vec![JValue::from(&bytes), (&ends).into(), (&answers).into()];
            args.extend(numbers.iter().map(|&number| JValue::Int(number as i32)));
            Ok(method.call(env, &args)?.i().unwrap_or_default())
        })
    }
}

impl OutputServices for Upcalls {
    fn output_path(&self, file: OutputFile, size: u64) -> Result<PathBuf> {
        self.call_for_path(
            &self.output_path,
            &[(file == OutputFile::Index).into(), (size as jlong).into()],
        )
    }

    fn filter(&self, kind: FilterKind) -> Box<dyn Filter + '_> {
        let methods = if kind == FilterKind::Cipher { &self.cipher } else { &self.codec };
        Box::new(JavaFilter { java: self, methods: methods.as_ref() })
    }
}

impl Disks for Upcalls {
    fn spill_path(&self, number: usize, size: u64) -> Result<PathBuf> {
        self.call_for_path(&self.spill_path, &[(number as i32).into(), (size as jlong).into()])
    }
}

impl Threads for Upcalls {
    fn start(&self, worker: Worker) -> Result<()> {
        let handle = STARTING.add(Some(worker).into());
        self.call_void(&self.start_worker, &[handle.into()])
            .inspect_err(|_| drop(STARTING.remove(handle)))
    }
}

impl Heap for Upcalls {
    fn lend(&self, headroom: usize) -> Result<Option<Box<dyn Piece>>> {
        self.with_env(|env| {
            let array = self.lend.call(env, &[(headroom as jlong).into()])?.l()?;
            if array.is_null() {
                return Ok(None);
            }
            let array = env.cast_local::<JByteArray<'_>>(array)?;
            Ok(Some(Box::new(JavaArray::of(env, &array)?) as _))
        })
    }
}

impl Progress for Upcalls {
    fn report(&self, work: &Work) -> Result<()> {
        let nanos = |phase: Phase| work.nanos[phase as usize];
        let counts = [
            work.bytes_read,
            work.bytes_written,
            work.records_written,
            work.combine_input,
            work.combine_output,
            nanos(Phase::Sorting),
            nanos(Phase::Combining),
            nanos(Phase::Writing),
            nanos(Phase::Merging),
        ];
        let mut args = Vec::from(counts.map(|count| JValue::Long(count as jlong)));
        args.push(work.merged.into());
        self.call_void(&self.report, &args)
    }

    fn report_failure(&self, failure: &Error) -> Result<()> {
        self.with_env(|env| {
            // Throwing it makes the same exception that a caller would get.
            throw(env, failure);
            let Some(thrown) = env.exception_occurred() else { return Ok(()) };
            env.exception_clear();
            self.report_failure.call(env, &[(&thrown).into()]).map(drop)
        })
    }

    fn check_interrupt(&self) -> Result<()> {
        self.call_void(&self.check_interrupt, &[])
    }
}

impl Comparator for Upcalls {
    fn sort(&self, keys: &Keys, order: &mut [i32]) -> Result<()> {
        self.call_on_keys(&self.sort, keys, order, &[]).map(drop)
    }

    fn compare_neighbours(&self, keys: &Keys, signs: &mut [i32]) -> Result<()> {
        self.call_on_keys(&self.compare_neighbours, keys, signs, &[]).map(drop)
    }

    fn begin_merge(&self, number: usize, runs: usize) -> Result<()> {
        self.call_void(&self.begin_merge, &[(number as i32).into(), (runs as i32).into()])
    }

    fn merge(
        &self,
        number: usize,
        run: usize,
        window: &Keys,
        winners: &mut [i32],
    ) -> Result<usize> {
        let count = self.call_on_keys(&self.merge, window, winners, &[number, run])?;
        usize::try_from(count).map_err(|_| Error::Malformed("merge order"))
    }

    fn infer(&self, keys: &Keys, answers: &[Answer]) -> Result<Vec<i32>> {
        self.with_env(|env| {
            let [bytes, ends] = lend_keys(env, keys)?;
            let answers = lend(env, bytemuck::cast_slice(answers))?;
            let args = [(&bytes).into(), (&ends).into(), (&answers).into()];
            let fields = self.infer.call(env, &args)?.l()?;
            read_ints(env, fields)
        })
    }

    fn take_over(&self, keys: &Keys) -> Result<()> {
        self.with_env(|env| {
            let [bytes, ends] = lend_keys(env, keys)?;
            self.take_over.call(env, &[(&bytes).into(), (&ends).into()]).map(drop)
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
        let combine = self.combine.as_ref().ok_or(Error::Malformed("combiner"))?;
        self.call_void(combine, &[(&raw mut call as jlong).into()])
    }
}

impl FilterMethods {
    fn of(env: &mut Env<'_>, filter: &Part) -> Result<Self> {
        Ok(Self {
            begin: filter.method(env, "begin", "(J)[B")?,
            write: filter.method(env, "write", "(Ljava/nio/ByteBuffer;)[B")?,
            finish: filter.method(env, "finish", "()[B")?,
        })
    }
}

struct JavaFilter<'a> {
    java: &'a Upcalls,
    methods: Option<&'a FilterMethods>,
}

impl JavaFilter<'_> {
    fn methods(&self) -> Result<&FilterMethods> {
        self.methods.ok_or(Error::Malformed("filter"))
    }
}

/// Appends the array that `method` returns.
fn call_for_bytes(
    env: &mut Env<'_>,
    method: &Method,
    args: &[JValue<'_>],
    out: &mut Vec<u8>,
) -> Result<()> {
    let output = method.call(env, args)?.l()?;
    let output = env.cast_local::<JByteArray<'_>>(output)?;
    let (start, len) = (out.len(), output.len(env)?);
    reserve(out, len)?;
    out.resize(start + len, 0);
    Ok(output.get_region(env, 0, bytemuck::cast_slice_mut(&mut out[start..]))?)
}

impl Filter for JavaFilter<'_> {
    fn begin(&mut self, offset: u64, out: &mut Vec<u8>) -> Result<()> {
        let args = [(offset as jlong).into()];
        self.java.with_env(|env| call_for_bytes(env, &self.methods()?.begin, &args, out))
    }

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.java.with_env(|env| {
            let input = lend(env, input)?;
            call_for_bytes(env, &self.methods()?.write, &[(&input).into()], out)
        })
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.java.with_env(|env| call_for_bytes(env, &self.methods()?.finish, &[], out))
    }
}
