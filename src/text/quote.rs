//! Names in messages. The `orrery` command compiles this file too, so it may use only `std`.

/// A name for a message. Unlike `{:?}`, it keeps the vowel signs of scripts such as Devanagari.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", escaped(name))
}

/// A text with nothing in it that could drive a terminal.
pub fn escaped(text: &str) -> String {
    text.split('\'').map(|part| part.escape_debug().to_string()).collect::<Vec<_>>().join("'")
}
