//! Tests that look at the whole process need one to themselves.

use std::process::Command;
use std::{env, fs, thread};

const ALONE: &str = "SPILLWAY_TEST_ALONE";

/// Runs the calling test again in a new process, where `test` is its body.
pub fn alone(preload: &str, test: impl FnOnce()) {
    if env::var_os(ALONE).is_some() {
        return test();
    }
    let child = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .envs([(ALONE, "1"), ("LD_PRELOAD", preload)])
        .output()
        .unwrap();
    let printed = [child.stdout, child.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    assert!(child.status.success() && printed.contains("1 passed"), "{printed}");
}

/// A number from `/proc/self/status`.
pub fn status(name: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap()
}
