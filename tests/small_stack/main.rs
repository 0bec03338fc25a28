//! The engine needs under 512 KiB of stack, which is half of what Windows and WebAssembly give.
//!
//! That is hardest unoptimised and without AVX, so `.ci/run` also runs this binary that way.

mod runs;

#[test]
fn the_engine_runs_on_a_stack_of_512_kib() {
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    thread.spawn(runs::each_kernel).unwrap().join().unwrap();
}
