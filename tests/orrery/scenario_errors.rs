//! Every kind of bad scenario gets an error that says what, where and what to do.

use bevy_orrery::prelude::*;

/// Checks that the text is refused at its `^`, with a message that holds `cause`.
#[track_caller]
fn assert_refused(marked: &str, body: Option<&str>, cause: &str) {
    let (before, after) = marked.split_once('^').unwrap();
    let error = Scenario::from_named_ron("a.ron", format!("{before}{after}")).unwrap_err();
    let lines: Vec<_> = before.split('\n').collect();
    let place = format!("a.ron:{}:{}: ", lines.len(), lines[lines.len() - 1].chars().count() + 1);
    let message = error.to_string();
    assert!(message.starts_with(&place) && message.contains(cause), "{marked}\n{message}");
    assert_eq!(error.body(), body, "{message}");
    assert!(body.is_none_or(|name| message.contains(name)), "{message}");
}

#[test]
fn an_error_names_the_file_the_place_the_body_and_the_remedy() {
    let text = "\u{feff}(bodies: [\r\n(name: \"Earth\"),\r\n(name: \"Moon\", parent: \"Eart\")])";
    assert_eq!(
        Scenario::from_named_ron("moon.orrery.ron", text).unwrap_err().to_string(),
        r#"moon.orrery.ron:3:24: "Moon" has parent "Eart"; did you mean "Earth"?"#
    );
}

#[test]
fn a_file_is_named_whether_it_is_missing_or_faulty() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.ron");
    let error = || Scenario::from_file(&path).unwrap_err().to_string();
    assert!(error().starts_with(&format!("{}: ", path.display())), "{}", error());
    std::fs::write(&path, "(bodies: [(name: 5)])").unwrap();
    assert!(error().starts_with(&format!("{}:1:", path.display())), "{}", error());
    std::fs::write(&path, "(name: \"Level\", bodies: [(name: \"Sun\")])").unwrap();
    assert_eq!(Scenario::from_file(&path).unwrap().name(), "Level");
}

#[test]
fn a_bad_body_is_refused_at_the_field_at_fault() {
    for (fields, cause) in [
        ("mass: 1 ^radius: 2", "syntax error"),
        ("radius: 7 ^km", r#"or as "1500.5 km""#),
        ("radius: 1,^5", "write a number as 1500.5"),
        ("position: ^(7,000, 0)", "no comma"),
        ("^radios: 1", r#"did you mean "radius"?"#),
        ("^colour: 1", r#"did you mean "color"?"#),
        ("^xyz: 1", "the choices are name, mass, gm"),
        ("mass: 1, ^mass: 2", "twice"),
        ("mass: 1, gm: ^1", "both `mass` and `gm`"),
        ("mass: ^-1", "the mass is -1.0"),
        ("gm: ^-1", "the GM is -1.0"),
        ("mass: ^NaN", "not a finite number"),
        ("mass: ^1e999", "too large"),
        ("mass: ^(1, 2)", "expected a mass"),
        (r#"mass: ^"5 M""#, "kg, t, Mearth, Msun"),
        (r#"radius: ^"1,500 km""#, "ambiguous"),
        ("radius: ^-1", "the radius is -1.0"),
        ("motion: ^Massive", "above 0 for a massive body"),
        ("motion: ^craft", r#"did you mean "Craft"?"#),
        (r#"motion: ^"Craft""#, "no quotes"),
        ("motion: ^Craft(1)", "a bare word"),
        ("position: (0, ^inf, 0)", "not a finite number"),
        ("position: ^(1, 2)", "expected (x, y, z)"),
        ("position: ^(1e31, 0, 0)", "no larger than 1e30"),
        (r#"velocity: (^"1 km", 0, 0)"#, "a speed takes"),
        ("parent: ^Earth", "double quotes"),
        (r#"parent: ^"Möön""#, "cycle of parents"),
        (r#"parent: ^"Vulcan""#, "the choices are Earth, Dust"),
        ("orbit: ^(a: 1)", "no `parent`"),
        (r#"parent: "Dust", orbit: ^(a: 1)"#, "a parent with mass"),
        (r#"parent: "Earth", orbit: ^(e: 0.1)"#, "semi-major axis"),
        (r#"parent: "Earth", orbit: ^(a: 0)"#, "no orbit has"),
        (r#"parent: "Earth", orbit: ^(a: 1, e: 1)"#, "no orbit has"),
        (r#"parent: "Earth", orbit: ^(a: 1, e: 2)"#, "no orbit has"),
        (r#"parent: "Earth", orbit: ^(a: -1, e: 0.5)"#, "no orbit has"),
        (r#"parent: "Earth", orbit: ^(a: 1, e: -0.1)"#, "negative"),
        (r#"parent: "Earth", orbit: ^(q: 1, e: 2, true_anomaly: 150)"#, "asymptotes"),
        (r#"parent: "Earth", orbit: (a: 1, q: ^1)"#, "both `a` and `q`"),
        (r#"parent: "Earth", orbit: (a: 1, ^nod: 1)"#, r#"did you mean "node"?"#),
        (r#"parent: "Earth", orbit: (a: 1), position: ^(1, 0, 0)"#, "both `orbit` and"),
        ("pole: ^(0, 0, 0)", "a direction"),
        ("rotation_period: ^0", "leave it out"),
        ("color: ^(255, 0, 0)", "from 0 to 1"),
        (r##"color: ^"#+12345""##, "#rrggbb"),
    ] {
        let others = r#"(name: "Earth", mass: 1), (name: "Dust"),"#;
        let text = format!("(bodies: [\n{others}\n(name: \"Möön\", {fields}),\n])");
        assert_refused(&text, Some("Möön"), cause);
    }
}

#[test]
fn bad_motion_forces_and_plans_are_refused_at_the_field_at_fault() {
    const BURN: &str = "Burn(at: 1, duration: 5, thrust: 1, isp: 300, direction: Body(1, 0, 0))";
    for (fields, cause) in [
        ("motion: ^Rail", r#"did you mean "Rails"?"#),
        (r#"motion: Rails, parent: ^"Dust", position: (1, 0, 0)"#, "a parent that attracts"),
        ("motion: ^Rails, mass: 9, position: (1, 0, 0)", "give it a `parent`"),
        ("motion: Fixed, velocity: ^(1, 0, 0)", "write `motion: Kinematic`"),
        ("motion: ^Attached", "no `parent`"),
        (r#"motion: Attached, parent: "Earth", orbit: ^(a: 1)"#, "leave it out"),
        (r#"motion: Attached, mass: 1, attracts: true, parent: ^"Dust""#, "to a craft"),
        ("mass: 1, attracts: ^false", "`motion: Craft`"),
        ("motion: Fixed, attracts: ^no", "true, false"),
        ("mass: 1, j2: ^0.001", "`radius`"),
        ("radius: 1, j2: ^0.001", "a body that attracts"),
        ("mass: 1, radius: 1, j2: ^1082", "from -1 to 1"),
        ("atmosphere: ^(1, 1)", "a body that attracts"),
        ("mass: 1, atmosphere: ^(density: 1)", "needs `scale_height`"),
        ("mass: 1, atmosphere: ^(1, 0)", "the scale height is 0.0"),
        (r#"mass: 1, atmosphere: (^"1 kg", 1)"#, "kg/m^3"),
        ("mass: 1, drag_area: ^1", "`motion: Craft`"),
        ("drag_area: ^1", "for drag to act on"),
        ("mass: 1, dry_mass: ^2", "at most the mass"),
        ("forces: ^[1]", "(parameters)"),
        (r#"forces: {"a": (), "^a": ()}"#, "twice"),
        ("^manoeuvres: []", r#"did you mean "maneuvers"?"#),
        ("maneuvers: ^BURN", "square brackets"),
        ("maneuvers: [^Impuls(at: 1)]", r#"did you mean "Impulse"?"#),
        ("maneuvers: [Impulse^(at: 1)]", "needs `dv`"),
        ("maneuvers: [Impulse^(1)]", "(at: …, dv: …)"),
        ("maneuvers: [Impulse(at: ^-1, dv: Body(1, 0, 0))]", "from 0 up"),
        ("maneuvers: [Impulse(at: 1, dv: ^(1, 0, 0))]", "Orbital, Inertial, Body"),
        (r#"maneuvers: [Impulse(at: 1, dv: Body(^"1 N", 0, 0))]"#, "a speed takes"),
        ("motion: Fixed, maneuvers: [^Impulse(1, Body(1, 0, 0))]", "never moves"),
        ("maneuvers: [^BURN]", "needs a mass"),
        ("mass: 1, maneuvers: [^BURN]", "write `motion: Craft`"),
        ("motion: Craft, mass: 1, maneuvers: [BURN, ^BURN]", "overlap"),
        ("motion: Craft, mass: 1, maneuvers: [^Burn(0, 0, 1, 1, Body(1, 0, 0))]", "duration"),
        ("motion: Craft, mass: 1, maneuvers: [^Burn(0, 1, 1, 1, Body(0, 0, 0))]", "direction"),
        (r#"watches: [Approach(^"Eart")]"#, r#"did you mean "Earth"?"#),
        (r#"watches: [^Approach("Ship")]"#, "itself"),
        (r#"watches: [Altitude(^"1 s")]"#, "a length takes"),
    ] {
        let others = r#"(name: "Earth", mass: 1), (name: "Dust"),"#;
        let text = format!("(bodies: [\n{others}\n(name: \"Ship\", {fields}),\n])");
        assert_refused(&text.replace("BURN", BURN), Some("Ship"), cause);
    }
}

#[test]
fn a_bad_setting_is_refused_at_the_field_at_fault() {
    for (fields, cause) in [
        ("new_field: 1, version: ^2", "reads version 1"),
        ("^unit: Km", r#"did you mean "units"?"#),
        ("units: ^Kms", r#"did you mean "Km"?"#),
        (r#"epoch: ^"2000-01-01T12:00:00""#, "no time scale"),
        ("scale: ^(length: 0, mass: 1)", "the orbit scale is 0.0"),
        ("scale: ^(1, 0)", "the mass scale is 0.0"),
        ("scale: (^lenght: 1, mass: 1)", r#"did you mean "length"?"#),
        ("scale: ^(length: 1)", "needs `mass`"),
        (r#"units: Dimensionless, scale: (^"1 km", 1)"#, "Dimensionless"),
        ("time_scale: PerOrbit(^0)", "above 0"),
        ("time_scale: World(^-1)", "not negative"),
        ("time_scale: ^World", "World(seconds)"),
        ("relativity: ^1", "true, false"),
        ("units: Dimensionless, relativity: ^true", "speed of light"),
        ("collisions: ^merge", r#"did you mean "Merge"?"#),
        ("collisions: ^Merge(1)", "a bare word"),
        ("collisions: Bounce^", "(restitution: …)"),
        ("collisions: ^Bounce(2)", "from 0 to 1"),
        ("time_scale: ^60", "World, PerOrbit"),
    ] {
        assert_refused(&format!("(\n{fields},\nbodies: [])"), None, cause);
    }
}

#[test]
fn a_bad_list_of_bodies_is_refused() {
    assert_refused("^", None, "empty");
    assert_refused("bodies^: []", None, "has the form (bodies:");
    assert_refused("(^units: Km)", None, "needs `bodies`");
    assert_refused("(bodies: ^3)", None, "a list");
    assert_refused("(bodies: [^(mass: 1)])", None, "no `name`");
    assert_refused(r#"(bodies: [(^nmae: "A")])"#, None, r#"did you mean "name"?"#);
    assert_refused(r#"(bodies: [(name: "A"), (name: ^"A")])"#, Some("A"), "two bodies");
    assert_refused(
        r#"(bodies: [(name: "C", parent: "A"), (name: "A", parent: ^"B"), (name: "B", parent: "A")])"#,
        Some("A"),
        r#"parents, "A" → "B" → "A";"#,
    );
}

#[test]
fn text_in_another_encoding_is_refused_at_its_line() {
    let error = Scenario::from_named_ron("a.ron", b"(bodies: [\n(name: \"\xe9\")])").unwrap_err();
    assert!(error.to_string().starts_with("a.ron:2:9: this is not UTF-8"), "{error}");
}

#[test]
fn what_a_word_processor_puts_in_is_named() {
    assert_refused("(bodies: [(name: ^“A”)])", None, "plain \"double quotes\"");
    assert_refused("(bodies:^\u{a0}[])", None, "special one");
    assert_refused("(softening: ^−1, bodies: [])", None, "minus sign");
}

#[test]
fn names_in_any_script_are_shown_as_written_but_control_characters_are_not() {
    let text = r#"(bodies: [(name: "पृथ्वी"), (name: "चंद्रमा's", parent: ^"पृथ्वि")])"#;
    assert_refused(text, Some("चंद्रमा's"), r#"has parent "पृथ्वि"; did you mean "पृथ्वी"?"#);
    let text = r#"(bodies: [(name: "\u{1b}[2J"), (name: "B", parent: ^"Earth")])"#;
    assert_refused(text, Some("B"), r"the choices are \u{1b}[2J");
}

const SAMPLE: &str = include_str!("../../assets/earth_moon.orrery.ron");

#[test]
fn a_file_cut_anywhere_is_refused_with_a_line() {
    for length in 0..SAMPLE.trim_end().len() {
        let error = Scenario::from_named_ron("a.ron", &SAMPLE.as_bytes()[..length]).unwrap_err();
        assert!(error.line().is_some(), "{error}");
    }
}

#[test]
fn a_bad_system_or_pace_is_refused_at_its_field() {
    for (fields, cause) in [
        ("gm: 1, system: ^Nestde, orbit: (a: 9)", "Nested"),
        ("system: ^Nested, orbit: (a: 9)", "only a body that attracts"),
        ("orbit: (a: 9, period: ^5)", "motion: Rails"),
        ("motion: Rails, orbit: (a: 9, gm: ^0)", "above 0"),
        ("motion: Rails, orbit: (q: 9, e: 2, period: ^5)", "open orbit"),
    ] {
        let text = format!(r#"(bodies: [(name: "A", gm: 9), (name: "B", parent: "A", {fields})])"#);
        assert_refused(&text, Some("B"), cause);
    }
}
