//! A piece of the heap is a Java array, which only the library refers to.

use jni::JavaVM;
use jni::objects::{JByteArray, ReleaseMode};
use jni::refs::Global;

use crate::error::Result;
use crate::memory::vacate;
use crate::task::Piece;

pub struct JavaArray {
    pub vm: JavaVM,
    pub array: Global<JByteArray<'static>>,
    pub size: usize,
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
