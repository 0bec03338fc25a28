//! Element sets and OMM.

use core::cell::RefCell;

use bevy_orrery::{prelude::*, scenario::Import};

use super::*;
use crate::{
    game::Game,
    import::{
        assert_matches_its_text,
        satellites::{CSV, JSON, both, with_checksum},
    },
};

/// Gives each line of a set the checksum that lets its damage through.
fn mended(bytes: &[u8]) -> Vec<u8> {
    let mend = |line: &str| match line.get(..68).filter(|_| line.len() == 69) {
        Some(columns) => with_checksum(columns) + "\n",
        None => format!("{line}\n"),
    };
    String::from_utf8_lossy(bytes).lines().map(mend).collect::<String>().into()
}

#[test]
fn damaged_element_sets_run_or_are_refused_in_their_file() {
    let (game, tle) = (RefCell::new(Game::new(Units::Si)), both());
    proptest!(config(600), |(which: Index, changes in changes(), mend: bool)| {
        let bytes = damaged(&[&tle, CSV, JSON], which, &changes);
        let bytes = if mend { mended(&bytes) } else { bytes };
        let text = String::from_utf8_lossy(&bytes);
        match Import::default().with_file("a", &bytes).finish().inspect(assert_matches_its_text) {
            Ok(imported) => texts::exercise(imported.scenario(), &mut game.borrow_mut())
                .map_err(|error| TestCaseError::fail(format!("{error}\n{text}")))?,
            Err(error) => prop_assert_eq!(error.file(), Some("a"), "{}\n{}", error, text),
        }
    });
}
