//! Stamps the version that jar and library check against each other, and builds the tests' fault
//! library.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=SPILLWAY_STAMP");
    let stamp = env::var("SPILLWAY_STAMP").unwrap_or_else(|_| "unstamped".to_owned());
    println!("cargo::rustc-env=SPILLWAY_STAMP={stamp}");

    #[cfg(feature = "faults")]
    build_fault_library();
}

#[cfg(feature = "faults")]
fn build_fault_library() {
    const SOURCE: &str = "tests/faults/preload.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    let library = format!("{}/libfaults.so", env::var("OUT_DIR").expect("cargo sets OUT_DIR"));
    let status = cc::Build::new()
        .warnings_into_errors(true)
        .get_compiler()
        .to_command()
        .args(["-shared", SOURCE, "-o", &library, "-ldl"])
        .status()
        .expect("the C compiler runs");
    assert!(status.success(), "cannot compile {SOURCE}");
    println!("cargo::rustc-env=SPILLWAY_FAULT_LIBRARY={library}");
}
