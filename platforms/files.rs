//! Files and the environment, which WebAssembly reaches through Node.js.

#[cfg(not(target_family = "wasm"))]
mod host {
    pub fn read(path: &str) -> Vec<u8> {
        std::fs::read(path).unwrap()
    }

    pub fn write(path: &str, contents: &[u8]) {
        std::fs::write(path, contents).unwrap();
    }

    /// The folder through which the platforms hand each other their replays.
    pub fn exchange() -> String {
        std::env::var("ORRERY_EXCHANGE").unwrap()
    }
}

#[cfg(target_family = "wasm")]
mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "node:fs")]
    extern "C" {
        #[wasm_bindgen(js_name = readFileSync)]
        pub fn read(path: &str) -> Vec<u8>;
        #[wasm_bindgen(js_name = writeFileSync)]
        pub fn write(path: &str, contents: &[u8]);
    }

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(thread_local_v2, js_namespace = ["process", "env"])]
        static ORRERY_EXCHANGE: String;
    }

    pub fn exchange() -> String {
        ORRERY_EXCHANGE.with(String::clone)
    }
}

pub use host::*;
