//! The manual: one page for each topic, which are the files of the project's `docs` folder.
//!
//! Start with [`first_game`], then see [`guides`] for the choices that suit your kind of game. The
//! [`glossary`] explains the terms.

include!(concat!(env!("OUT_DIR"), "/manual.rs"));

/// Compiles the README's samples.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
