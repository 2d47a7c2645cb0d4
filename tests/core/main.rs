//! The native core, driven without a JVM.

mod damage;
#[cfg(feature = "faults")]
mod faults;
mod fuzz;
mod guesses;
mod halves;
mod life_cycle;
mod memory;
mod planning;
mod random_jobs;
mod reduce;
mod rounds;
mod shapes;
mod support;
