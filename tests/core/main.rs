//! The native core, driven without a JVM.

mod damage;
mod decode_ahead;
#[cfg(feature = "faults")]
mod faults;
mod flat_keys;
mod fuzz;
mod guesses;
mod halves;
mod head_start;
mod life_cycle;
mod memory;
mod planning;
mod random_jobs;
mod read_ahead;
mod received_blocks;
mod reduce;
mod revisions;
mod rounds;
mod shapes;
mod shared_spill;
mod shuffle_schedule;
mod support;
