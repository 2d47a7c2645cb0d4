//! The native core, driven without a JVM.

mod block_stream;
mod damage;
#[cfg(feature = "faults")]
mod faults;
mod flat_keys;
mod fuzz;
mod guesses;
mod layers;
mod life_cycle;
mod memory;
mod planning;
mod random_jobs;
mod ranges;
mod received_blocks;
mod reduce;
mod revisions;
mod rounds;
mod shapes;
mod shuffle_schedule;
mod sorter_schedule;
mod support;
mod tez;
mod workers;
