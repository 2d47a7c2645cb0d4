# shellcheck shell=bash disable=SC2154
# Cargo for the portable libraries, with conda-forge's compilers and its glibc 2.17 to link against.
# Source common.sh first.

cross_tools=$target/tools/cross

# Usage: cross_cargo build|test x86_64|aarch64 [CARGO_ARGUMENT...]
cross_cargo() {
  local command=$1 triple=$2-unknown-linux-gnu tool=$cross_tools/bin/$2-conda-linux-gnu
  local variable=${triple//-/_}
  shift 2
  conda_install "$cross_tools" rust=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0 \
    gcc_impl_linux-{64,aarch64}=14 sysroot_linux-{64,aarch64}=2.17
  # These compilers would have every node look for its libc in this checkout's folder.
  sed -i 's/-rpath /-rpath-link /g' "$cross_tools"/lib/gcc/*/*/specs
  env "PATH=$cross_tools/bin:$PATH" "CARGO_TARGET_DIR=$target/cross" \
    "CC_$variable=$tool-gcc" "AR_$variable=$tool-ar" "CARGO_TARGET_${variable^^}_LINKER=$tool-gcc" \
    cargo "$command" --target "$triple" "$@"
}
