//! Horizons tables. The inputs have its layout, and numbers that are easy to check.

use bevy_orrery::{prelude::*, units::Epoch};

use super::{assert_refused, files, import, saved_otherwise};
use crate::{
    game::{AU_KM, assert_at},
    scenario::{entity, relative, start},
};

const SUN: &str = "Sun (10)";
const EARTH: &str = "Earth (399)";
const BARYCENTRE: &str = "Solar System Barycenter (0)";
const VESTA: &str = "4 Vesta (A807 FA)";
pub const NEW_YEAR: &str = "2459215.500000000 = A.D. 2021-Jan-01 00:00:00.0000";
const NEXT_DAY: &str = "2459216.500000000 = A.D. 2021-Jan-02 00:00:00.0000";
const STATE: [f64; 6] = [3e8, -2e7, 1e6, 1.5, 19.25, -0.5];

fn header(target: &str, centre: &str) -> String {
    format!(
        "****\nTarget body name: {target}   {{source: test}}\n\
         Center body name: {centre}   {{source: test}}\nCenter-site name: BODY CENTER\n****\n\
         Output units    : KM-S\nOutput type     : GEOMETRIC cartesian states\n\
         Reference frame : Ecliptic of J2000.0\n****\n"
    )
}

fn record(date: &str, [x, y, z, vx, vy, vz]: [f64; 6]) -> String {
    format!("{date} TDB\n X ={x:E} Y ={y:E} Z = {z:E}\n VX= {vx:E} VY={vy:E} VZ={vz:E}\n")
}

pub fn table(target: &str, centre: &str, state: [f64; 6]) -> String {
    let (header, record) = (header(target, centre), record(NEW_YEAR, state));
    format!("{header}JDTDB\n   X     Y     Z\n   VX    VY    VZ\n****\n$$SOE\n{record}$$EOE\n")
}

pub fn vesta() -> String {
    // The header of a small body has a second state, which is not the table's.
    let data = "   X= 1.0E+00  Y=-2.0E+00  Z=-1.0E+00\n   GM= 17.25     RAD= 261.5   ROTPER= 5\n";
    table(VESTA, SUN, STATE).replace("JDTDB", &format!("{data}JDTDB"))
}

pub fn vesta_csv() -> String {
    format!(
        "GM= 17.25   RAD= 261.5\n{}  JDTDB,  Calendar Date (TDB), delta-T, X, Y, Z, VX, VY, VZ, LT,\n\
         ****\n$$SOE\n{}, 69.18, 3.0E+08, -2.0E+07, 1.0E+06, 1.5, 19.25, -0.5, 9.9,\n$$EOE\n",
        header(VESTA, SUN),
        NEW_YEAR.replace(" =", ","),
    )
}

pub fn gm(scenario: &Scenario, name: &str) -> f64 {
    start(scenario).gravity().find(name).unwrap().gm()
}

fn seconds_apart(one: Option<Epoch>, other: &str) -> f64 {
    (one.unwrap().since_j2000() - other.parse::<Epoch>().unwrap().since_j2000()).as_secs().abs()
}

#[test]
fn a_table_gives_its_target_and_its_centre() {
    let imported = import(&[vesta()]);
    let scenario = imported.scenario();
    assert!(scenario.body_names().eq(["Sun", "Vesta"]) && imported.warnings().is_empty());
    let state = relative(&mut start(scenario), "Vesta", "Sun");
    assert_eq!([state.position.to_array(), state.velocity.to_array()].concat(), STATE);
    assert_eq!((gm(scenario, "Sun"), gm(scenario, "Vesta")), (132_712_440_041.279_42, 17.25));
    assert!(imported.ron().contains("radius: 261.5"));
    assert!(seconds_apart(scenario.epoch(), "2020-12-31T23:58:50.816 UTC") < 5e-4);
}

#[test]
fn every_layout_gives_the_same_scenario() {
    let (plain, csv) = (vesta(), vesta_csv());
    let unlabelled = ["VX=", "VY=", "VZ=", "X =", "Y =", "Z ="]
        .iter()
        .fold(plain.clone(), |text, label| text.replace(label, " "));
    let older = plain.replace("JDTDB", "JDCT").replace(
        "Ecliptic of J2000.0",
        "ICRF/J2000.0\nCoordinate systm: Ecliptic and Mean Equinox of Reference Epoch",
    );
    let corrected = older.replace("ICRF/J2000.0", "ICRF").replace("systm", "system");
    let json =
        serde_json::json!({ "signature": { "version": "1.2" }, "result": plain }).to_string();
    let semicolons = csv.replace(',', ";").replace("19.25", "19,25").replace('\n', ";;\n");
    let mut layouts = [saved_otherwise(&plain), saved_otherwise(&csv)].concat();
    layouts.extend([corrected, plain.replace(' ', "\u{a0}")].map(Vec::from));
    layouts.extend([unlabelled, older, json, semicolons, csv.replace(',', "\t")].map(Vec::from));
    for layout in layouts {
        assert_eq!(import(&[layout]).ron(), import(&[&plain]).ron());
    }
}

#[test]
fn units_planes_and_centres_may_be_mixed() {
    let sun = table(SUN, BARYCENTRE, [1e6, 0.0, 0.0, 0.0, 0.01, 0.0]);
    let earth = table(EARTH, SUN, [1.0, 0.0, 0.0, 0.0, 0.0172, 0.0]).replace("KM-S", "AU-D");
    let moon = table("Moon (301)", EARTH, [0.0, 0.0, 1e5, 86_400.0, 0.0, 0.0])
        .replace("KM-S", "KM-D")
        .replace("Ecliptic of J2000.0", "ICRF");
    // Two of them share a file.
    let mut game = start(import(&[moon, earth + &sun]).scenario());
    let earth = entity(&mut game, "Earth");
    assert_at(game.state(earth).position, [AU_KM + 1e6, 0.0, 0.0], 1e-7);
    assert_at(game.state(earth).velocity, [0.0, 29.791_057_593, 0.0], 1e-8);
    // The celestial pole leans 23.439291° from that of the ecliptic, towards +y.
    let moon = relative(&mut game, "Moon", "Earth");
    assert_at(moon.position, [0.0, 39_777.715_6, 91_748.206_2], 1e-4);
    assert_at(moon.velocity, [1.0, 0.0, 0.0], 1e-12);
}

#[test]
fn centres_are_tied_through_any_body_or_else_named() {
    let earth = |centre, x| table(EARTH, centre, [x, 0.0, 0.0, 0.0, 30.0, 0.0]);
    assert_refused(&[vesta(), earth(BARYCENTRE, 1.5e8)], &["a:2", SUN, BARYCENTRE, "add a table"]);
    let mut game =
        start(import(&[vesta(), earth(BARYCENTRE, 1.5e8), earth(SUN, 1.49e8)]).scenario());
    let sun = entity(&mut game, "Sun");
    assert_at(game.state(sun).position, [1e6, 0.0, 0.0], 0.0);
    assert!(import(&[earth(BARYCENTRE, 1.5e8)]).warnings()[0].contains("table of the Sun"));
    assert!(import(&[vesta(), vesta()]).warnings()[0].starts_with("b: the table is left out"));
    assert_refused(&[table("Probe (spacecraft) (-5)", "Titan (606)", STATE)], &["Titan has no"]);
}

#[test]
fn the_mass_of_a_system_is_counted_once() {
    const JOVIAN: f64 = 126_712_764.1;
    let system = table("Jupiter Barycenter (5)", SUN, STATE);
    assert_eq!(gm(import(&[&system]).scenario(), "Jupiter"), JOVIAN);

    let around = |target, x| table(target, "Jupiter Barycenter (5)", [x, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let europa = format!("GM (km^3/s^2) = 3200+- 0.1\n{}", around("Europa (502)", 6.7e5));
    assert_refused(&[&system, &europa], &["add a table of Jupiter (599)"]);
    let asteroid = table("52 Europa (A858 CA)", SUN, STATE.map(|part| -part));
    let imported = import(&[system, europa, around("Jupiter (599)", -17.0), asteroid]);
    let names = ["Sun", "52 Europa (A858 CA)", "Europa (502)", "Jupiter"];
    assert!(imported.scenario().body_names().eq(names), "{}", imported.ron());
    assert_eq!(gm(imported.scenario(), "Jupiter"), JOVIAN - 3200.0);
    let jupiter = relative(&mut start(imported.scenario()), "Jupiter", "Sun");
    assert_at(jupiter.position, [3e8 - 17.0, -2e7, 1e6], 0.0);
    assert!(imported.warnings()[0].contains("52 Europa (A858 CA) has no GM"));
}

#[test]
fn the_date_is_one_that_all_tables_have() {
    let later = table(EARTH, SUN, STATE.map(|part| -part)).replace(NEW_YEAR, NEXT_DAY);
    let dates = ["Vesta (a) is at 2021-01-01T00:00:00 TDB", "Earth (b) is at 2021-01-02T00:00:00"];
    assert_refused(&[vesta(), later.clone()], &dates);

    let both = vesta().replace("$$EOE", &(record(NEXT_DAY, [7e8; 6]) + "$$EOE"));
    let date = "2021-01-02T00:00:00 TDB".parse::<Epoch>().unwrap();
    for import in [files(&[&both, &later]), files(&[&both]).with_date(date)] {
        let imported = import.finish().unwrap();
        assert_eq!(imported.scenario().epoch(), Some(date));
        assert_eq!(relative(&mut start(imported.scenario()), "Vesta", "Sun").position.x, 7e8);
    }
    let error = files(&[vesta()]).with_date(date).finish().unwrap_err().to_string();
    assert!(error.contains("state at 2021-01-02") && error.contains(dates[0]), "{error}");
}

#[test]
fn the_time_scale_is_that_of_the_columns() {
    let universal = vesta().replace("JDTDB", "JDUT ");
    let epoch = import(&[&universal]).scenario().epoch();
    assert!(seconds_apart(epoch, "2021-01-01T00:01:09.184 TDB") < 5e-4);
    assert_refused(&[universal.clone(), table(EARTH, SUN, STATE)], &["no epoch in common"]);
    let early = universal.replace(NEW_YEAR, "2433282.5 = A.D. 1950-Jan-01 00:00:00.0000");
    assert_refused(&[early], &["TIME_TYPE=TDB"]);
}

#[test]
fn other_tables_are_refused_with_what_to_ask_for() {
    for (from, to, advice) in [
        ("cartesian states", "osculating elements", "elements; ask Horizons for a Vector Table"),
        ("GEOMETRIC", "LT CORRECTED", "VEC_CORR=NONE"),
        ("   VX    VY    VZ", "   LT    RG    RR", "VEC_TABLE=2"),
        ("Ecliptic of J2000.0", "Ecliptic of B1950.0", "REF_SYSTEM=ICRF"),
        ("Ecliptic of J2000.0", "ICRF/J2000.0\nCoordinate systm: Body Mean Equator", "REF_PLANE"),
        ("BODY CENTER", "Mauna Kea", "CENTER=500@399"),
        ("Output units    : KM-S", "", "Output units"),
        ("$$EOE", "", "cut short"),
        ("$$SOE", "No ephemeris for target prior to A.D. 1600", "No ephemeris for target"),
        ("VY=1.925E1", "VY=n.a.", "a:17:1: VY is \"n.a.\""),
        ("2459215.500000000", "2459215.542", "may have rounded"),
    ] {
        assert_refused(&[vesta().replace(from, to)], &[advice]);
    }
    let sky = "Target body name: Mars (499)\n Date__(UT)__HR:MN  R.A._____(ICRF)_____DEC\n\
               $$SOE\n 2021-Jan-01 00:00  01 39 20.1 +11 13 11\n$$EOE";
    assert_refused(&[sky], &["a:2", "sky positions", "Vector Table"]);
    assert_refused(&["$$SOE\n".repeat(5_000_001)], &["a:5000001:", "5000000 lines"]);
    let refusal = r#"{"signature": {"source": "NASA/JPL Horizons API"}, "error": "Bad dates"}"#;
    assert_refused(&[refusal], &["Horizons replied: Bad dates"]);
}

#[test]
fn a_failed_reply_among_good_ones_is_not_passed_over() {
    let empty = header(EARTH, SUN);
    for (reply, cause) in [("No matches found.\n", "No matches"), (&empty, "has no table")] {
        assert_refused(&[reply.to_owned() + &vesta()], &[cause]);
        assert_refused(&[vesta() + reply], &[cause]);
    }
}

#[test]
fn states_that_a_spreadsheet_rounded_are_warned_of() {
    let rounded = vesta_csv().replace(
        "3.0E+08, -2.0E+07, 1.0E+06, 1.5, 19.25, -0.5",
        "3.00E+08,-2.00E+07,1.00E+06,1.50E+00,1.93E+01,-5.00E-01",
    );
    assert!(import(&[rounded]).warnings()[0].contains("three digits"));
}

#[test]
fn tables_join_the_solar_system_on_their_date() {
    let earth = table(EARTH, SUN, STATE);
    let probe = table("Probe (spacecraft) (-5)", BARYCENTRE, STATE.map(|part| -part));
    let tables = [vesta(), probe, earth]
        .map(|text| text.replace(NEW_YEAR, "2451555.0 = A.D. 2000-Jan-11 12:00:00.0000"));
    let imported = files(&tables).with_solar_system().finish().unwrap();
    assert!(imported.scenario().body_names().skip(10).eq(["Pluto", "Vesta", "Probe"]));
    assert_eq!(imported.warnings().len(), 1);

    let mut game = start(imported.scenario());
    assert_at(relative(&mut game, "Vesta", "Sun").position, [3e8, -2e7, 1e6], 1e-7);
    let probe = entity(&mut game, "Probe");
    assert_at(game.state(probe).position, [-3e8, 2e7, -1e6], 1e-7);
    let mut run = start(&Scenario::built_in("solar_system").unwrap());
    run.run_to(864_000.0, 1e6);
    let moon = |game| relative(game, "Moon", "Earth").position;
    assert_at(moon(&mut game), moon(&mut run), 1e-6);
}

#[test]
fn a_target_with_no_name_is_a_craft() {
    let text = include_str!("../data/import/unnamed_target.txt");
    let imported = import(&[text]);
    assert_eq!(imported.warnings(), [""; 0]);
    let mut game = start(imported.scenario());
    assert_eq!(game.gravity().find("Unspecified by user").unwrap().motion(), Motion::Craft);
    assert_eq!(relative(&mut game, "Unspecified by user", "Earth").position.x, 7000.0);
    let other = text.replace("801804", "801805").replace("7.000", "8.000");
    assert_eq!(import(&[text, &other]).scenario().body_names().len(), 3);
}

#[test]
fn every_fault_has_its_file_and_line() {
    let json = |text: &str| serde_json::json!({ "result": text }).to_string();
    let later = table(EARTH, SUN, STATE).replace(NEW_YEAR, NEXT_DAY);
    assert_refused(&[table("", SUN, STATE)], &["a:2:1: ", "is empty"]);
    assert_refused(&[table(VESTA, "", STATE)], &["a:3:1: ", "is empty"]);
    assert_refused(&[vesta(), later], &["b:2:1: ", "no epoch in common"]);
    assert_refused(&[format!("{}\n\n{}", json(&vesta()), json("No matches found."))], &["a:3:1: "]);
    let far = vesta().replace(NEW_YEAR, "2524593.5 = A.D. 2200-Jan-01 00:00:00.0000");
    for (text, line) in [(far.as_str(), 2), ("name,epoch\n\nA,2200-01-01 TDB", 3)] {
        let error = files(&[text]).with_solar_system().finish().unwrap_err();
        assert_eq!((error.file(), error.line()), (Some("a"), Some(line)), "{error}");
    }
}

#[test]
fn a_planet_from_a_table_turns_as_in_the_solar_system() {
    let mars = table("Mars (499)", SUN, STATE)
        .replace(NEW_YEAR, "2451547.25 = A.D. 2000-Jan-03 18:00:00.0000");
    let imported = import(&[mars]);
    let (mut game, mut run) =
        (start(imported.scenario()), start(&Scenario::built_in("solar_system").unwrap()));
    run.run_to(2.25 * 86_400.0, 1e7);
    for name in ["Sun", "Mars"] {
        let [found, expected] = [&mut game, &mut run].map(|game| {
            let gravity = game.gravity();
            let body = gravity.find(name).unwrap();
            (body.orientation(), body.spin(), body.radius())
        });
        assert!(found.0.dot(expected.0).abs() > 1.0 - 1e-12, "{name}");
        assert_at(found.1, expected.1, 1e-15);
        assert_eq!(found.2, expected.2);
    }
}
