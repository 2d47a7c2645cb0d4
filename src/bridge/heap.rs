//! A piece of the heap is a Java array, which only the library refers to.

use jni::objects::{JByteArray, ReleaseMode};
use jni::refs::Global;
use jni::{Env, JavaVM};

use crate::error::Result;
use crate::memory::vacate;
use crate::task::Piece;

pub struct JavaArray {
    vm: JavaVM,
    array: Global<JByteArray<'static>>,
    size: usize,
}

impl JavaArray {
    pub fn of(env: &Env<'_>, array: &JByteArray<'_>) -> Result<Self> {
        Ok(Self {
            vm: env.get_java_vm()?,
            array: env.new_global_ref(array)?,
            size: array.len(env)?,
        })
    }
}

impl Piece for JavaArray {
    fn size(&self) -> usize {
        self.size
    }

    fn write(&self, at: usize, bytes: &[u8]) -> Result<()> {
        self.vm.with_top_local_frame(|env| {
            Ok(self.array.set_region(env, at as i32, bytemuck::cast_slice(bytes))?)
        })
    }

    fn read(&self, at: usize, bytes: &mut [u8]) -> Result<()> {
        self.vm.with_top_local_frame(|env| {
            Ok(self.array.get_region(env, at as i32, bytemuck::cast_slice_mut(bytes))?)
        })
    }

    fn vacate(&self) -> Result<()> {
        self.vm.with_top_local_frame(|env| {
            // SAFETY: nothing else uses the array, and `vacate` neither calls Java nor waits for it.
            let mut pinned =
                unsafe { self.array.get_elements_critical(env, ReleaseMode::NoCopyBack) }?;
            vacate(bytemuck::cast_slice_mut(&mut pinned));
            Ok(())
        })
    }
}
