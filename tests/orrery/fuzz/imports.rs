//! Horizons tables and tables of bodies.

use core::cell::RefCell;

use bevy_orrery::{prelude::*, scenario::Import};

use super::{texts::exercise, *};
use crate::{
    game::Game,
    import::{assert_matches_its_text, horizons, table},
    scenario::{entity, start},
};

fn import(contents: &[u8]) -> Result<Scenario, ScenarioError> {
    let imported = Import::default().with_file("a", contents).finish();
    imported.inspect(assert_matches_its_text).map(|imported| imported.scenario().clone())
}

fn runs_or_is_refused_in_its_file(samples: &[&str]) {
    let game = RefCell::new(Game::new(Units::Si));
    for sample in samples {
        import(sample.as_bytes()).unwrap();
    }
    proptest!(config(300), |(which: Index, changes in changes())| {
        let bytes = damaged(samples, which, &changes);
        let lines = 1..=bytes.split(|byte| b"\r\n".contains(byte)).count();
        let text = String::from_utf8_lossy(&bytes);
        match import(&bytes) {
            Ok(scenario) => exercise(&scenario, &mut game.borrow_mut())
                .map_err(|error| TestCaseError::fail(format!("{error}\n{text}")))?,
            Err(error) => {
                let is_placed = error.line().is_none_or(|line| lines.contains(&line));
                let is_named = error.file() == Some("a") || error.to_string().contains("(a)");
                prop_assert!(is_placed && is_named, "{error}\n{text}");
            }
        }
    });
}

#[test]
fn a_damaged_horizons_table_runs_or_is_refused() {
    let state = [4e5, -3e4, 2e3, 0.1, 1.0, 0.01];
    let system = [
        horizons::table("Jupiter Barycenter (5)", "Sun (10)", state).replace("KM-S", "KM-D"),
        "GM (km^3/s^2) = 5959.9+- 0.1   Mean radius (km) = 1821.5\n".into(),
        horizons::table("Io (501)", "Jupiter (599)", state.map(|part| part / 2.0)),
        horizons::table("Jupiter (599)", "Jupiter Barycenter (5)", state.map(|part| part * 9.0)),
    ];
    let universal = horizons::vesta().replace("JDTDB", "JDUT");
    let equatorial = universal.replace("Ecliptic of J2000.0", "ICRF").replace("KM-S", "AU-D");
    let json = serde_json::json!({ "result": equatorial }).to_string();
    runs_or_is_refused_in_its_file(&[
        &horizons::vesta(),
        &horizons::vesta_csv(),
        &system.concat(),
        &json,
    ]);
}

#[test]
fn a_damaged_table_of_bodies_runs_or_is_refused() {
    runs_or_is_refused_in_its_file(&[
        table::CLEAN,
        "Monde;;\n\nBody;Mass [10^24 kg];orbits;sma;ecc;ma;epoch (TDB)\n;;;km;-;rad;\n\
         Erde;5,972;;;;;13.02.2024\n\"Mond; alt\";0,073;Erde;384.400,5;0,05;1,5;2024-02-13\n",
        "name\tgm_km3_s2\tradius\tj2\trotation period (h)\tcolor\tz (au)\tvx (m/s)\tmotion\n\
         A\t1 000.5\t7 km\t1e-3\t24\t#aabbcc\t0\t0\tFixed\nB\t-\t\t\t\t\t2 × 10^-3\t−40\tKinematic\n",
    ]);
}

#[test]
fn a_number_in_any_notation_is_itself_or_is_refused() {
    let marks = vec![('.', ""), ('.', ","), ('.', "'"), (',', ""), (',', "."), (',', "\u{a0}")];
    let whole = prop_oneof![0..1000_u32, 0..2_000_000_u32];
    let numbers = prop::collection::vec((whole, "[0-9]{0,4}"), 1..4);
    let delimiters = prop::sample::select(vec![',', ';', '\t']);
    proptest!(config(500), |(marks in prop::sample::select(marks), delimiter in delimiters, numbers in numbers)| {
        let (decimal, grouping) = marks;
        // Only semicolons tell that a lone `1.500` may be grouped.
        let delimiter = if grouping == "." { ';' } else { delimiter };
        let mut text = format!("name{delimiter}x (km)\n");
        for (row, (whole, decimals)) in numbers.iter().enumerate() {
            let digits = whole.to_string();
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            let whole = groups.collect::<Vec<_>>().join(grouping);
            let number = format!("{whole}{decimal}{decimals}");
            text += &format!("B{row}{delimiter}\"{}\"\n", number.trim_end_matches(decimal));
        }
        match Import::default().with_file("a", &text).finish() {
            Ok(imported) => {
                let places = imported.ron().split("position: (").skip(1);
                let found = places.map(|rest| rest.split(',').next().unwrap().parse::<f64>());
                let expected = numbers.iter().map(|(whole, rest)| format!("{whole}.{rest}").parse());
                prop_assert!(found.eq(expected), "{text}{}", imported.ron());
            }
            Err(error) => prop_assert!(error.to_string().contains("ambiguous"), "{text}{error}"),
        }
    });
}

#[test]
fn a_body_on_rails_around_a_lighter_one_makes_no_circle_of_primaries() {
    // So light a parent also makes more steps in a tick than are remembered.
    let table = table::CLEAN.replace("5.972e24", "1e9").replace("0.0549", "0.7");
    let mut game = start(&import(table.as_bytes()).unwrap());
    let [earth, moon] = ["Earth", "Луна 月"].map(|name| entity(&mut game, name));
    for (body, primary) in [(earth, None), (moon, Some(earth))] {
        let found = game.gravity().body(body).unwrap().primary().map(|primary| primary.entity());
        assert_eq!(found, primary);
        game.world_mut().entity_mut(body).insert(Trail::default());
    }
    game.clock().set_governor(true);
    game.frames(2);
    assert!(game.get::<Transform>(moon).is_finite());
}
