//! Version 2 of the format, which is version 1 with more kinds of content: new state goes into an
//! [`extension`], and new edits and other inputs of the journal into [`input`].

mod drive;
pub(super) mod extension;
pub(super) mod input;
mod ship;
mod sky;
mod systems;
mod table;
