//! One harness: a job goes through the collector, and its output is held to a sorted list.

pub mod draw;
pub mod heap;
pub mod java;
pub mod job;
pub mod meeting;
pub mod model;
pub mod order;
pub mod output;
pub mod process;
pub mod reduce;
pub mod tez;
pub mod wire;
