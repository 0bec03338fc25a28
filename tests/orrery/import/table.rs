//! CSV tables of bodies.

use super::{assert_refused, files, import, saved_otherwise};
use crate::{
    game::assert_at,
    scenario::{relative, start, start_text},
};

pub const CLEAN: &str = "\
name,mass (kg),radius (km),parent,motion,a (km),e,i (deg),x (km),vy (km/s)
Earth,5.972e24,6378.1,,,,,,,
Луна 月,7.346e22,1737.4,Earth,Rails,384400,0.0549,5.145,,
Probe,1000,,Earth,Craft,,,,7000,7.546
";

#[test]
fn a_table_is_the_scenario_with_the_same_fields() {
    let mut written = start_text(
        r#"(units: Km, bodies: [
            (name: "Earth", mass: 5.972e24, radius: 6378.1),
            (name: "Луна 月", mass: 7.346e22, radius: 1737.4, parent: "Earth", motion: Rails,
             orbit: (a: 384400, e: 0.0549, i: 5.145)),
            (name: "Probe", mass: 1000, motion: Craft, parent: "Earth",
             position: (7000, 0, 0), velocity: (0, 7.546, 0)),
        ])"#,
    );
    let imported = import(&[CLEAN]);
    assert!(imported.warnings().is_empty());
    let mut game = start(imported.scenario());
    game.run_to(1e4, 1e5);
    written.run_to(1e4, 1e5);
    for name in ["Луна 月", "Probe"] {
        assert_eq!(relative(&mut game, name, "Earth"), relative(&mut written, name, "Earth"));
    }
}

#[test]
fn a_table_saved_another_way_gives_the_same_text() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let quoted = CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")));
    let mut tables = saved_otherwise(CLEAN);
    let texts = [
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ";"),
        CLEAN.replace('\n', ",,\n,,,\n"),
        CLEAN
            .replace("Craft", "CRAFT")
            .replace("Earth,5.972e24,6378.1,,,,", "Earth,5.972E+24,6378.1,-,,0,0"),
        CLEAN.replace("384400", "\"384,400\"").replace("1737.4", "\"1,737.4\""),
        CLEAN.replace("7.546", "7546 m/s").replace("1000", "1 t"),
        CLEAN
            .replace("mass (kg)", "mass (10^24 kg)")
            .replace("e24", "")
            .replace("e22", "e-2")
            .replace("1000", "1000 kg"),
        quoted.collect(),
        format!("sep=;\n\"Bodies; name, mass\";;\n{german}"),
        german.replace("384400", "384.400").replace("1737,4", "1.737,4"),
        german.replace("384400", "384\u{202f}400"),
        format!("{}\n{rows}", header.to_uppercase()),
        format!("{}\n{rows}", header.replace('(', "（").replace(')', "）")),
        format!("{header}\n,,KM,,,km,-,,,\n{rows}"),
        format!("{header}\n# checked twice\n{rows}{header}\n"),
        format!(
            "Body,Mass [kg],radius_km,Orbits,motion,Semi-major axis / km,Eccentricity,inc,x in km,vy_km_s\n{rows}"
        ),
        CLEAN.replace("5.972e24", "5.972 × 10^24").replace("Probe,1000,", "Probe,1000,NA"),
        format!("name,mass,radius,parent,motion,a,e,i,x,vy\nUnits:,kg,km,,,km,,°,km,km/s\n{rows}"),
        format!("name,mass,radius,parent,motion,a,e,i,x,vy\n,kg,km,,,km,-,deg,km,km/s\n{rows}"),
    ];
    tables.extend(texts.map(Vec::from));
    for table in tables {
        let found = files(&[&table]).finish().map(|imported| imported.ron().to_owned());
        let text = String::from_utf8_lossy(&table);
        assert_eq!(found.as_deref(), Ok(import(&[CLEAN]).ron()), "{text}");
    }
}

#[test]
fn a_doubtful_cell_is_refused_with_its_line_and_its_fix() {
    for (table, parts) in [
        ("name;x (km)\n\n\nA;1,500", ["a:4:", "\"1,500\" is ambiguous; write 1500"]),
        ("name;x (km);e\nA;1.500;0,5", ["a:2:", "\"1.500\" is ambiguous"]),
        ("name,x\nA,\"1,500 km\"", ["a:2:", "ambiguous"]),
        ("name;x;e\nA;1,500 km;0,5", ["a:2:", "ambiguous"]),
        ("name,x (km),y (km)\nA,384.400,\"0,5\"", ["a:2:", "\"384.400\" is ambiguous"]),
        ("name,x (km)\n\"A,1\n\"B,2", ["a:2:", "check its quotes"]),
        ("name,x (km)\n,au\nA,1", ["a:2:", "no name"]),
        ("name,x (km)\nचंद्र,1\nचंद्र,2", ["a:3:", "\"चंद्र\" is also"]),
        ("name,x (km)\nA,1,5", ["a:2:", "\"5\" has no heading"]),
        ("name,x (km)\nA,\"1,23,4\"", ["a:2:", "not a number"]),
        ("name,x (km)\nA,#REF!", ["\"x (km)\"", "\"#REF!\" is not a number"]),
        ("name,x\nA,0\nB,7000", ["a:3:", "head it as in \"x (km)\""]),
        ("name,x (miles)\nA,5", ["\"miles\"", "m, km, au"]),
        ("name,mass\nA,5 M", ["\"5 M\"", "kg, t, Mearth, Msun"]),
        ("name,x (km),X (au)\nA,1,1", ["a:1:", "both give the x"]),
        ("name,x (km)\n,1", ["a:2:", "no name"]),
        ("name,x (km)\nA,1\nA,2", ["a:3:", "\"A\" is also at a:2"]),
        ("name,x (km),notes\nA,1,\"open\nB,2,", ["a:2:", "never closed"]),
        ("name,motion\nA,Flying", ["a:2:", "Massive, Craft"]),
        ("name,parent,mass\nEarth,,1\nMoon,Eart,1", ["a:3:", "did you mean \"Earth\""]),
        ("name,mass (kg)\nA,-1", ["a:2:", "\"A\""]),
        ("name,mass (kg)\n", ["a:1:", "no body"]),
        (
            "name,epoch\nA,2020-01-01T00:00:00 TDB\nB,2021-01-01T00:00:00 TDB",
            ["a:3:", "2020-01-01"],
        ),
    ] {
        assert_refused(&[table], &parts);
    }
}

#[test]
fn what_is_left_out_or_assumed_is_warned_of() {
    let imported = import(&["name,mass,radios (km),e\nA,5,3\nSource: my notes"]);
    let expected = ["did you mean \"radius\"", "a:2: rows that end", "a:3: \"Source", "read as kg"];
    assert_eq!(imported.warnings().len(), expected.len());
    for (warning, part) in imported.warnings().iter().zip(expected) {
        assert!(warning.contains(part) && imported.ron().contains(warning), "{warning}");
    }
    assert!(imported.scenario().body_names().eq(["A"]));
}

#[test]
fn rows_that_may_be_misread_are_warned_of() {
    for (table, warning) in [
        ("name,mass (kg)\nA,5\nTOTAL:,5", "a:3: \"TOTAL:\" is left out"),
        ("B,2\nname,mass (kg)\nA,5", "a:2: this is the header; the rows above it are left out"),
        ("name,x (km),y (km)\nA,1,5,\n,,\nB,2,", "a:2: this row has more cells than the header"),
    ] {
        let imported = import(&[table]);
        assert!(matches!(imported.warnings(), [only] if only.starts_with(warning)), "{imported:?}");
        assert_eq!(imported.scenario().body_names().next(), Some("A"));
    }
}

#[test]
fn a_table_past_a_limit_is_refused() {
    assert_refused(&[format!("name,e{}", ",".repeat(16_383))], &["a:1:", "16384 columns"]);
    assert_refused(&[format!("name,e{}", "\nA,0".repeat(250_001))], &["a:250002:", "250000 rows"]);
}

#[test]
fn a_parent_may_be_in_the_solar_system() {
    let table = "name,parent,z\n\"Say \"\"hi\"\", 1\",Mars,\"1,5 km\"";
    let imported = files(&[table]).with_solar_system().finish().unwrap();
    let state = relative(&mut start(imported.scenario()), "Say \"hi\", 1", "Mars");
    assert_at(state.position, [0.0, 0.0, 1.5], 1e-9);
    let twice = files(&[CLEAN]).with_solar_system().finish().unwrap_err().to_string();
    assert!(twice.contains("a:2:1: \"Earth\" is also in solar_system"), "{twice}");
}

#[test]
fn the_advice_on_a_missing_unit_names_both_likely_ones() {
    for (heading, units) in
        [("a", ["km", "au"]), ("q", ["km", "au"]), ("x", ["km", "au"]), ("vx", ["km/s", "au/d"])]
    {
        let [one, other] = units.map(|unit| format!("\"{heading} ({unit})\""));
        assert_refused(&[format!("name,{heading}\nCeres,2.77")], &["a:2:", &one, &other]);
    }
}
