//! Real data as scenarios.

#[cfg(feature = "cli")]
mod command;
mod date;
pub mod horizons;
mod moons;
mod physical;
pub mod satellites;
pub mod table;
mod utc;

use bevy_orrery::{
    prelude::*,
    scenario::{Import, Imported},
    units::Epoch,
};

use crate::scenario::start;

/// An import of these files, which are named `a`, `b` and so on.
fn files<T: AsRef<[u8]>>(contents: &[T]) -> Import {
    let named = ('a'..).zip(contents);
    named.fold(Import::default(), |import, (name, contents)| import.with_file(name, contents))
}

#[track_caller]
fn import<T: AsRef<[u8]>>(contents: &[T]) -> Imported {
    files(contents).finish().inspect(assert_matches_its_text).unwrap()
}

/// The scenario of an import is built without its text, yet must have the bits that the text gives.
#[track_caller]
pub fn assert_matches_its_text(imported: &Imported) {
    let save = |scenario| Snapshot::capture(start(scenario).world_mut()).unwrap().to_bytes();
    let read = Scenario::from_ron(imported.ron()).unwrap();
    assert!(save(imported.scenario()) == save(&read), "{}", imported.ron());
}

#[track_caller]
fn assert_refused<T: AsRef<[u8]>>(contents: &[T], parts: &[&str]) {
    let message = files(contents).finish().unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

/// A text as editors and Windows tools save it.
fn saved_otherwise(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \n\n").into(),
        format!("\nMy data, saved in May\n\n{}", text.trim_end()).into(),
    ]
}

#[test]
fn a_file_of_no_known_kind_is_named() {
    assert_refused(&["name,e\nA,0", "Dear diary"], &["b: this is not a JPL Horizons"]);
    assert_refused(&[" \n"], &["a: the file is empty"]);
    assert_refused::<&str>(&[], &["no body"]);
}

#[test]
fn an_import_has_the_bits_of_its_text_on_any_date() {
    // A text holds a date to the nanosecond, and this one is finer.
    let date = "2024-04-10T01:02:03 UTC".parse::<Epoch>().unwrap() + WorldTime::from_attos(7);
    let import = files(&[satellites::both()]).with_date(date);
    assert_matches_its_text(&import.finish().unwrap());
    assert_matches_its_text(&import.with_satellites_as_craft().finish().unwrap());
    assert_matches_its_text(&files(&["name,x (au)\nA,9"]).with_solar_system().finish().unwrap());
}

#[test]
fn values_that_no_scenario_can_hold_are_refused() {
    let far = horizons::table("Eros", "Sun (10)", [1e308; 6]).replace("KM-S", "AU-D");
    assert_refused(&[far], &["a:2:1: \"Eros\" has a bad `position`", "is not a finite number"]);
    assert_refused(&["name,color\nA,red"], &["a:2:1: \"A\" has a bad `color`", "found \"red\""]);
    let late = Epoch::J2000 + WorldTime::from_secs(1e12);
    let error = files(&[table::CLEAN]).with_date(late).finish().unwrap_err();
    assert!(error.to_string().starts_with("the scenario has a bad `epoch`"), "{error}");
}
