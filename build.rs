//! Tells the crate whether it is being optimised.
//!
//! The SIMD kernels are inlined into one function each, which they must be to run fast. Without the
//! optimiser every temporary in them keeps a place of its own on the stack, which then overflows.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
