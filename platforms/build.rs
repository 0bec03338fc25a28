//! Gives the tests on WebAssembly a stack of 512 KiB, which is half of the usual one.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-tests=-zstack-size={}", 512 << 10);
    }
}
