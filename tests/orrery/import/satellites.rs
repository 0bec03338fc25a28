//! Element sets of made-up satellites. The states are those of the Python packages `sgp4` 2.27 and
//! `pyerfa` 2.0.1, in km and in the axes of the ecliptic.

use bevy::math::DVec3;
use bevy_orrery::{orbit::ElementSet, prelude::*};

use super::*;
pub use crate::element_sets::{HIGH, LOW, lines, with_checksum};
use crate::{
    game::assert_at,
    scenario::{relative, start},
};

const LOW_AT_EPOCH: [[f64; 3]; 2] =
    [[3025.672341, 736.76126, -6053.034521], [-4.438769482, 6.042854499, -1.479294564]];
pub const LOW_AFTER_3_DAYS: [f64; 3] = [-3135.300683, -1170.174236, 5897.17055];

pub const CSV: &str = "\
OBJECT_NAME,EPOCH,MEAN_MOTION,ECCENTRICITY,INCLINATION,RA_OF_ASC_NODE,ARG_OF_PERICENTER,MEAN_ANOMALY,NORAD_CAT_ID,BSTAR,EPHEMERIS_TYPE
Маяк 1,2024-04-09T12:00:00,15.500,.0012,51.6,120,80,200,90001,.25E-3,0
雲雀,2024-04-08T02:57:46.665792,2.006,.72,63.4,10,270,15,90002,-.11E-4,0
";
pub const JSON: &str = r#"[
{"OBJECT_NAME":"Маяк 1","EPOCH":"2024-04-09T12:00:00","MEAN_MOTION":15.5,"ECCENTRICITY":0.0012,"INCLINATION":51.6,"RA_OF_ASC_NODE":120,"ARG_OF_PERICENTER":80,"MEAN_ANOMALY":200,"NORAD_CAT_ID":90001,"BSTAR":0.00025},
{"OBJECT_NAME":"雲雀","CENTER_NAME":"EARTH","REF_FRAME":"TEME","TIME_SYSTEM":"UTC","MEAN_ELEMENT_THEORY":"SGP4","DECAY_DATE":null,"EPOCH":"2024-04-08T02:57:46.665792","MEAN_MOTION":"2.006","ECCENTRICITY":"0.72","INCLINATION":"63.4","RA_OF_ASC_NODE":"10","ARG_OF_PERICENTER":"270","MEAN_ANOMALY":"15","NORAD_CAT_ID":"90002","BSTAR":"-0.000011"}
]
"#;

/// A set below its name, unless that is empty.
pub fn tle(name: &str, set: &str) -> String {
    format!("{name}\n{}\n", lines(set).join("\n")).trim_start().into()
}

pub fn both() -> String {
    tle("Маяк 1", LOW) + &tle("雲雀", HIGH)
}

fn names(imported: &Imported) -> Vec<&str> {
    imported.scenario().body_names().skip(1).collect()
}

#[track_caller]
fn assert_warned(imported: &Imported, parts: &[&str]) {
    let [warning] = imported.warnings() else { panic!("{:#?}", imported.warnings()) };
    assert!(parts.iter().all(|part| warning.contains(part)), "{warning}");
}

#[test]
fn satellites_start_together_at_the_first_epoch_around_an_earth_that_is_turned_right() {
    let imported = import(&[both()]);
    assert!(imported.scenario().body_names().eq(["Earth", "Маяк 1", "雲雀"]));
    assert_eq!(imported.warnings(), [""; 0]);
    assert_eq!(imported.scenario().epoch(), "2024-04-09T12:00:00 UTC".parse().ok());
    let mut game = start(imported.scenario());
    let state = relative(&mut game, "Маяк 1", "Earth");
    assert_at(state.position, LOW_AT_EPOCH[0], 5e-4);
    assert_at(state.velocity, LOW_AT_EPOCH[1], 5e-7);
    let earth = game.gravity().find("Earth").unwrap().orientation();
    assert_at(earth * DVec3::X, [0.951519027, 0.281307196, -0.124409821], 1e-7);
    assert_at(earth * DVec3::Z, [0.002348135, 0.397811559, 0.917464141], 1e-7);

    // The other way round, the start is 1.37654322 days earlier.
    let mut game = start(import(&[tle("B", HIGH), tle("A", LOW)]).scenario());
    game.run_to(1.376_543_22 * 86_400.0, 1e7);
    assert_at(relative(&mut game, "A", "Earth").position, LOW_AT_EPOCH[0], 1e-3);
}

#[test]
fn a_satellite_may_start_as_a_craft_or_on_a_date_or_in_the_solar_system() {
    let low = || files(&[tle("A", LOW)]);
    let mut craft = start(low().with_satellites_as_craft().finish().unwrap().scenario());
    assert_eq!(craft.gravity().find("A").unwrap().motion(), Motion::Craft);
    assert_at(relative(&mut craft, "A", "Earth").velocity, LOW_AT_EPOCH[1], 5e-7);
    let mut follower = start(low().finish().unwrap().scenario());
    assert_eq!(follower.gravity().find("A").unwrap().motion(), Motion::Sgp4);
    // Without Earth's bulge about the right pole, the two would part by tens of km in an orbit.
    let [flown, followed] = [&mut craft, &mut follower].map(|game| {
        game.run_to(5600.0, 1e6);
        relative(game, "A", "Earth").position
    });
    assert_at(flown, followed, 1.0);

    let later = low().with_date("2024-04-12T12:00:00 UTC".parse().ok()).finish().unwrap();
    assert_at(
        relative(&mut start(later.scenario()), "A", "Earth").position,
        LOW_AFTER_3_DAYS,
        2e-3,
    );

    let old = tle("Moon", &LOW.replace("24100", "00003"));
    let imported = files(&[old]).with_solar_system().finish().unwrap();
    assert_eq!(imported.scenario().body_names().len(), 12);
    let height =
        relative(&mut start(imported.scenario()), "Moon (90001)", "Earth").position.length();
    assert!((6790.0..6820.0).contains(&height), "{height}");
    assert_refused(&["name,mass (kg)\nSun,2e30", &tle("A", LOW)], &["b:2:", "named \"Earth\""]);
    assert_eq!(names(&import(&[&tle("A", LOW), "name,mass (kg)\nEarth,6e24"])), ["A"]);
}

#[test]
fn every_format_and_way_of_saving_gives_the_same_scenario() {
    let (tle, clean) = (both(), import(&[both()]));
    let each_line = |text: &str, change: fn(&str) -> String| text.lines().map(change).collect();
    let mut variants: Vec<Vec<u8>> = [
        each_line(&tle, |line| format!("\t{line}   \n")),
        each_line(&tle, |line| format!("\"{line}\",,\n")),
        tle.replace("Маяк", "0 Маяк").replace("雲雀", "# The second\n0 雲雀"),
        tle.replace(' ', "\u{a0}").replace("Маяк\u{a0}", "Маяк "),
        CSV.replace(',', "\t"),
        CSV.replace(',', ";").replace('.', ","),
        each_line(CSV, |line| format!("\"{}\"\n", line.replace(',', "\",\""))),
        CSV.replace("MEAN_MOTION", "Mean motion").replace("BSTAR", "bstar") + ",,,\n",
        CSV.replace("2024-04-09T12:00:00", "9 April 2024 14:00:00 +02:00"),
        JSON.replace('\n', ""),
        JSON.replace(",\"", ",\n    \"").replace("BSTAR", "BStar"),
        JSON.replace(['[', ']'], "").replace("},", "}"),
    ]
    .map(String::into_bytes)
    .into();
    variants.extend([&tle, CSV, JSON].into_iter().flat_map(saved_otherwise));
    for bytes in variants {
        assert_eq!(import(&[&bytes]).ron(), clean.ron(), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_title_above_sets_with_no_names_is_not_a_name() {
    let imported = import(&[format!("My sets\n\n{}{}", tle("", LOW), tle("", HIGH))]);
    assert_eq!(names(&imported), ["90001", "90002"]);
    assert_warned(&imported, &["a:1:", "title"]);
    assert_warned(&import(&[both() + "Lost\n"]), &["a:7:", "no element set below"]);
    assert_eq!(names(&import(&[tle("1 KUNS", LOW) + &tle("", HIGH)])), ["1 KUNS", "90002"]);
}

#[test]
fn catalogue_numbers_may_be_padded_or_start_with_a_letter() {
    let numbered = |number| tle("", &LOW.replace("90001", number));
    let imported = import(&[[" 4859", "A0000", "T0000", "Z9999", "I0000"].map(numbered).concat()]);
    assert_eq!(names(&imported), ["4859", "100000", "270000", "339999"]);
    assert_warned(&imported, &["a:9:", "catalogue number \"I0000\""]);
    assert_refused(&[numbered("I0000")], &["a:1:", "catalogue number \"I0000\""]);
}

#[test]
fn blanks_after_an_implied_decimal_point_are_zeros() {
    let read = |set: &str| {
        let [first, second] = lines(set);
        ElementSet::from_tle(&first, &second).unwrap()
    };
    let blank = LOW.replace("0012000", "  12000").replace("25000-3 0", " 2500-2  ");
    assert_eq!(read(&blank.replace("00000-0", "       ").replace('U', " ")), read(LOW));
}

#[test]
fn repeated_names_get_their_numbers_and_of_one_satellite_the_nearest_set_is_kept() {
    let imported = import(&[tle("DEB", LOW), tle("DEB", HIGH), tle("Earth", LOW)]);
    assert_eq!(names(&imported), ["DEB (90001)", "DEB (90002)", "Earth (90001)"]);

    let history = ["24090", "24100", "24120"].map(|day| tle("A", &LOW.replace("24100", day)));
    let date = "2024-04-09T12:00:00 UTC".parse().ok();
    let imported = files(&history).with_date(date).finish().unwrap();
    assert_warned(&imported, &["b:2: \"A\" has 3 element sets"]);
    assert_at(
        relative(&mut start(imported.scenario()), "A", "Earth").position,
        LOW_AT_EPOCH[0],
        5e-4,
    );
    let stale = tle("Old", &HIGH.replace("24099", "24001"));
    assert_warned(&import(&[tle("A", LOW), stale]), &["b:2: \"Old\" starts 99 days from"]);
}

#[test]
fn a_bad_set_is_named_and_the_others_still_load() {
    let [first, second] = lines(LOW);
    let bad = |old, new| tle("Bad", &LOW.replace(old, new));
    for (text, place, cause) in [
        (tle("Bad", LOW).replace("51.6", "51.7"), "a:3:", "checksum"),
        (tle("Bad", LOW).replace("  .0", " .0"), "a:2:", "68 characters"),
        (format!("Bad\n{first}\n"), "a:2:", "no line 2"),
        (format!("Bad\n{second}\n"), "a:2:", "no line 1"),
        (format!("Bad\n{first}\n{}\n", &second[..12]), "a:3:", "12 characters"),
        (format!("Bad\n> {first}\n{second}\n"), "a:2:", "starts with neither"),
        (bad("2 90001", "2 90003"), "a:3:", "not that of line 1"),
        (bad("-3 0", "-3 4"), "a:2:", "not SGP4's"),
        (bad("24100", "23566"), "a:2:", "on day 566"),
        (bad(" 51.6", "251.6"), "a:2:", "the inclination is 251.6"),
        (bad("15.5", "18.5"), "a:2:", "decayed"),
    ] {
        let imported = import(&[text.clone() + &tle("Good", HIGH)]);
        assert_eq!(names(&imported), ["Good"]);
        assert_warned(&imported, &[place, "\"Bad\" is left out", cause]);
        assert_refused(&[text], &[place, "\"Bad\" cannot be imported", cause]);
    }
    let fallen = tle("Fallen", &LOW.replace("24100", "99100"));
    let imported = import(&[tle("Good", HIGH) + &fallen]);
    assert_eq!(names(&imported), ["Good"]);
    assert_warned(&imported, &["a:5: \"Fallen\" is left out", "decayed"]);
}

#[test]
fn a_message_that_cannot_be_trusted_is_left_out() {
    for (text, cause) in [
        (JSON.replace("TEME", "GCRF"), "REF_FRAME is \"GCRF\""),
        (JSON.replace("\"SGP4\"", "\"SGP4-XP\""), "MEAN_ELEMENT_THEORY"),
        (JSON.replace("\"EARTH\"", "\"MOON\""), "CENTER_NAME"),
        (JSON.replace("\"UTC\"", "\"MET\""), "time scale"),
        (JSON.replace("\"-0.000011\"", "null"), "no BSTAR"),
        (JSON.replace("\"DECAY_DATE\":null", "\"bstar\":1"), "BSTAR twice"),
        (CSV.replace("E-4,0", "E-4,4"), "EPHEMERIS_TYPE is 4"),
        (CSV.replace("2.006", "2,006"), "12 cells"),
        (CSV.replace("1E-4,0", ""), "10 cells"),
        (CSV.replace("2.006", "2.006.000"), "MEAN_MOTION, \"2.006.000\", is not a number"),
        (CSV.replace("63.4", "NaN"), "the inclination is NaN"),
        (CSV.replace("2024-04-08T", "4/8/2024 "), "ambiguous"),
        (CSV.replace("2024-04-08T02:57:46.665792", "0:57:46.7"), "EPOCH"),
    ] {
        let imported = import(&[text]);
        assert_eq!(names(&imported), ["Маяк 1"]);
        assert_warned(&imported, &["a:3: \"雲雀\" is left out", cause]);
    }
    assert_warned(&import(&[CSV.replace(":46.665792", "")]), &["a:3:", "no seconds"]);
}

#[test]
fn a_file_that_cannot_be_read_is_refused_at_its_line() {
    assert_refused(&[JSON.replace(":null", ":")], &["a:3:", "not JSON"]);
    assert_refused(&[JSON.replace("]\n", "")], &["a:4:", "cut short"]);
    assert_refused(&[CSV.replace("BSTAR", "B")], &["a:1:", "no column BSTAR"]);
    assert_refused(
        &[CSV.replace("NORAD_CAT_ID", "epoch")],
        &["a:1:", "two columns give the EPOCH"],
    );
    assert_refused(&[CSV.lines().next().unwrap()], &["a:1:", "no element set"]);
    let endless = JSON.replace("\n]", &",{}".repeat(250_000));
    assert_refused(&[endless], &["a:3:", "limit of 250000"]);
    assert_refused(&["CCSDS_OMM_VERS = 2.0\nMEAN_MOTION = 15.5"], &["ask for JSON or CSV"]);
}

#[test]
fn an_epoch_may_count_on_past_the_end_of_its_year() {
    let imported = import(&[include_str!("../data/import/day_366.tle")]);
    assert_eq!(imported.scenario().epoch(), "2024-01-01T02:24:00 UTC".parse().ok());
    for (day, date) in [
        ("24366", "2024-12-31"),
        ("24367", "2025-01-01"),
        ("23370", "2024-01-05"),
        ("99366", "2000-01-01"),
        ("56367", "2057-01-01"),
        ("24000", "2023-12-31"),
        ("24  5", "2024-01-05"),
    ] {
        let [first, second] = lines(&LOW.replace("24100", day));
        let epoch = ElementSet::from_tle(&first, &second).unwrap().epoch();
        assert_eq!(Ok(epoch), format!("{date} 12:00 UTC").parse(), "{day}");
    }
}

#[test]
fn the_fraction_of_an_epoch_counts_once_wherever_it_is_given() {
    let json = include_str!("../data/import/split_epoch.json");
    let (header, rows) = CSV.split_once('\n').unwrap();
    let csv = format!("{header},Epoch microseconds\n{},654321", rows.lines().next().unwrap());
    let with = |epoch| json.replace("2024-04-09 12:00:00", epoch);
    for (text, fraction) in [
        (json.into(), "654321"),
        (csv.replace(',', ";"), "654321"),
        (csv, "654321"),
        (json.replace("\"654321\"", "4321"), "004321"),
        (json.replace("\"654321\"", "null"), "0"),
        (with("2024-100T12:00:00Z"), "654321"),
        (with("2024-04-09T14:00:00.000000+02:00"), "654321"),
        (with("2024-04-09T12:00:00.654321"), "654321"),
        (with("2024-04-09T12:00:00.654"), "654321"),
        (with("2024-04-09T12:00:00.25").replace("654321", "0"), "25"),
    ] {
        let expected = format!("2024-04-09T12:00:00.{fraction} UTC").parse().ok();
        assert_eq!(import(&[&text]).scenario().epoch(), expected, "{text}");
    }
    assert_refused(&[with("2024-04-09T12:00:00.25")], &["a:1:", "different fractions"]);
    for micros in ["1654321", "-1", "654,321"] {
        assert_refused(&[json.replace("654321", micros)], &["a:1:", "EPOCH_MICROSECONDS"]);
    }
}

#[test]
fn an_earth_from_another_file_keeps_its_bulge() {
    let (moon, set) =
        (include_str!("../data/import/moon.txt"), include_str!("../data/import/leo.tle"));
    let after_a_day = |import: Import| {
        let mut game = start(import.finish().inspect(assert_matches_its_text).unwrap().scenario());
        game.run_to(86_400.0, 1e7);
        relative(&mut game, "90001", "Earth").position
    };
    let followed = after_a_day(files(&[moon, set]));
    // Without the bulge the craft is 704 km from SGP4, and with no other file 4 km.
    let flown = after_a_day(files(&[moon, set]).with_satellites_as_craft());
    assert_at(flown, followed, 4.5);

    let table = "name,gm (km^3/s^2),radius (km),epoch\nEarth,398600.4355,6371,2024-04-09 12:00 TDB";
    assert_warned(&import(&[table, set]), &["Earth is given", "j2, rotation_period"]);
    assert_at(after_a_day(files(&[table, set]).with_satellites_as_craft()), followed, 4.5);
    let own = import(&["name,mass (kg),j2\nEarth,6e24,0.002", set]);
    assert!(own.ron().contains("j2: 0.002,") && !own.ron().contains("gm:"), "{}", own.ron());
}
