//! Tumbling, torque and holds.

use super::*;

/// Euler's equations, from the identity and a spin, under a torque in the body's axes.
fn euler(moments: DVec3, spin: DVec3, torque: DVec3, seconds: f64) -> (DQuat, DVec3) {
    let end = integrate([0.0, 0.0, 0.0, 1.0, spin.x, spin.y, spin.z], seconds, 40_000, |_, it| {
        let (turn, spin) = (DQuat::from_slice(&it), DVec3::from_slice(&it[4..]));
        let turning = turn * DQuat::from_vec4(spin.extend(0.0)) * 0.5;
        let gain = (torque + (moments * spin).cross(spin)) / moments;
        [turning.x, turning.y, turning.z, turning.w, gain.x, gain.y, gain.z]
    });
    let turn = DQuat::from_slice(&end).normalize();
    (turn, turn * DVec3::from_slice(&end[4..]))
}

#[track_caller]
fn assert_turned(body: BodyView, (turn, spin): (DQuat, DVec3), tolerance: f64) {
    DVec3::AXES
        .into_iter()
        .for_each(|axis| assert_at(body.orientation() * axis, turn * axis, tolerance));
    assert_at(body.spin(), spin, tolerance);
}

fn tuple(vector: DVec3) -> String {
    format!("({:?}, {:?}, {:?})", vector.x, vector.y, vector.z)
}

#[test]
fn any_free_body_tumbles_as_eulers_equations_say() {
    let shapes = [
        [1.0, 2.0, 3.0],
        [3.0, 1.5, 2.0],
        [2.0, 2.0, 3.0],
        [1.0, 4.0, 4.0],
        [5.0, 5.0, 5.0],
        [2.0, 9.0, 1.0],
    ];
    let spins = [
        [0.3, -0.7, 0.2],
        [-0.9, 0.1, 0.0],
        [0.0, 0.5, -0.4],
        [0.0, 0.0, 0.8],
        [0.01, 1.0, 0.01],
        [-0.2, -0.3, -0.6],
    ];
    for (moments, spin) in
        shapes.into_iter().flat_map(|shape| spins.map(|spin| (shape.into(), spin.into())))
    {
        let mut game = alone(&format!("inertia: {}, spin: {}", tuple(moments), tuple(spin)));
        fly(&mut game, 30.0, 1e4);
        assert_turned(body(&game, "Ship"), euler(moments, spin, DVec3::ZERO, 30.0), 1e-9);
    }
}

#[test]
fn a_spin_about_the_middle_axis_flips_and_keeps_its_energy_and_momentum_for_a_thousand_turns() {
    let (moments, spin) = (DVec3::new(1.0, 2.0, 3.0), DVec3::new(1e-4, 1.0, 0.0));
    let mut game = start_text(&format!(
        r#"(bodies: [(name: "Ship", mass: 5, inertia: (1, 2, 3), spin: {})])"#,
        tuple(spin)
    ));
    let (mut flips, mut side) = (0, 1.0);
    for turn in 1..=1000 {
        fly(&mut game, f64::from(turn) * TAU, 1e6);
        let ship = body(&game, "Ship");
        let own = ship.orientation().conjugate() * ship.spin();
        assert_at(ship.orientation() * (moments * own), moments * spin, 1e-12);
        assert_near(own.dot(moments * own), spin.dot(moments * spin), 1e-12);
        flips += u32::from(core::mem::replace(&mut side, own.y.signum()) != own.y.signum());
    }
    // A flip takes two quarter periods, and near the separatrix one is ln(4 / k′) (DLMF 19.12.1).
    let period = 2.0 * libm::log(4.0 / 1e-4) * 3.0_f64.sqrt();
    assert_near(f64::from(flips), 1000.0 * TAU / period, 1.0);
    assert!(game.gravity().steps() < 10);
}

#[test]
fn a_symmetric_top_precesses_about_its_momentum_at_that_over_its_transverse_moment() {
    let mut game = alone("inertia: (2, 2, 3), spin: (0.3, 0, 1.1)");
    fly(&mut game, 1e4, 1e6);
    let momentum = DVec3::new(0.6, 0.0, 3.3);
    let axis = bevy_orrery::orbit::rotation(momentum / 2.0 * 1e4) * DVec3::Z;
    assert_at(body(&game, "Ship").orientation() * DVec3::Z, axis, 1e-10);
}

#[test]
fn wheels_turn_a_craft_as_eulers_equations_say() {
    let mut game = alone("inertia: (10, 20, 26), torque: 2, spin: (0.1, 0.2, 0)");
    let stick = DVec3::new(0.5, -1.0, 0.25);
    order(&mut game, |gravity, ship| gravity.set_steering(ship, Steering::new(stick, DVec3::ZERO)));
    fly(&mut game, 20.0, 100.0);
    assert_turned(
        body(&game, "Ship"),
        euler([10.0, 20.0, 26.0].into(), [0.1, 0.2, 0.0].into(), stick * 2.0, 20.0),
        1e-10,
    );
}

const ASKEW: &str = r#"mass: 1000, inertia: (500, 2000, 2000), throttle: 1, parts: [(name: "tank", dry_mass: 1, fuel: 200),
    (name: "engine", dry_mass: 1e-9, at: (-2, 0.01, 0), engine: (thrust: 1e4, isp: 300))]"#;

#[test]
fn an_engine_off_the_centre_spins_its_craft_and_its_thrust_follows() {
    let mut game = alone(ASKEW);
    fly(&mut game, 12.0, 100.0);
    let (gain, flow) = (-100.0 / 2000.0, 1e4 / (300.0 * G0));
    assert_at(body(&game, "Ship").spin(), [0.0, 0.0, gain * 12.0], 1e-9);
    let expected = follow(StateVector::default(), 12.0, 4000, |time, _| {
        let (sin, cos) = libm::sincos(gain * time * time / 2.0);
        DVec3::new(cos, sin, 0.0) * (1e4 / (1201.0 - flow * time))
    });
    assert_at(body(&game, "Ship").state().velocity, expected.velocity, 1e-7);
}

#[test]
fn a_hold_meets_an_engines_torque_if_it_can_and_says_so_if_it_cannot() {
    let mut game = alone(&format!("{ASKEW}, torque: 150, hold: Fixed(1, 0, 0)"));
    fly(&mut game, 12.0, 100.0);
    assert_at(nose(body(&game, "Ship")), DVec3::X, 1e-12);

    let mut game = alone(&format!("{ASKEW}, torque: 60, hold: Fixed(1, 0, 0)"));
    let (_, troubles) = fly_anyhow(&mut game, 12.0, 100.0);
    assert!(matches!(troubles[..], [Trouble::CannotHold { .. }]), "{troubles:?}");
    assert_at(body(&game, "Ship").spin(), [0.0, 0.0, -40.0 / 2000.0 * 12.0], 1e-9);
}

#[test]
fn thrusters_turn_and_push_a_craft_and_burn_their_fuel() {
    let jet = |name: &str, x: f64, y: f64| {
        format!(
            r#"(name: "{name}", dry_mass: 1e-9, at: ({x}, 0, 0), thruster: (50, 200, (0, {y}, 0)))"#
        )
    };
    let jets = [jet("a", 2.0, 1.0), jet("b", -2.0, -1.0), jet("c", 2.0, -1.0), jet("d", -2.0, 1.0)]
        .join(", ");
    let fields = format!(
        r#"mass: 990, inertia: (400, 400, 400), parts: [(name: "tank", dry_mass: 1, fuel: 9), {jets}]"#
    );
    let flow = 100.0 / (200.0 * G0);
    for (steering, spin, speed) in [
        (Steering::new(DVec3::Z, DVec3::ZERO), 200.0 / 400.0 * 4.0, 0.0),
        (
            Steering::new(DVec3::ZERO, DVec3::Y),
            0.0,
            200.0 * G0 * libm::log(1000.0 / (1000.0 - 4.0 * flow)),
        ),
    ] {
        let mut game = alone(&fields);
        order(&mut game, |gravity, ship| gravity.set_steering(ship, steering));
        fly(&mut game, 4.0, 100.0);
        assert_at(body(&game, "Ship").spin(), [0.0, 0.0, spin], 1e-8);
        assert_at(body(&game, "Ship").state().velocity, [0.0, speed, 0.0], 1e-9);
        assert_near(body(&game, "Ship").mass(), 1000.0 - 4.0 * flow, 1e-7);
    }
}

#[test]
fn a_slew_stays_within_its_torque_and_is_nearly_the_quickest() {
    let moments = DVec3::new(100.0, 400.0, 450.0);
    for (spin, direction, latest) in [
        ("(0, 0, 0)", DVec3::Y, 1.05 * 2.0 * (FRAC_PI_2 * 450.0 / 20.0).sqrt()),
        ("(0, 0, 0)", DVec3::NEG_X, 20.0),
        ("(0.1, -0.15, 0.05)", DVec3::new(-1.0, 2.0, 2.0) / 3.0, 30.0),
        ("(1, 0.5, -0.8)", DVec3::Z, 60.0),
    ] {
        let mut game = alone(&format!(
            "inertia: (100, 400, 450), torque: 20, spin: {spin}, hold: Fixed{}",
            tuple(direction)
        ));
        let momentum = |it: BodyView| {
            it.orientation() * (moments * (it.orientation().conjugate() * it.spin()))
        };
        let (mut before, mut time) =
            ((momentum(body(&game, "Ship")), nose(body(&game, "Ship"))), 0.0);
        while !body(&game, "Ship").is_holding() {
            time += 0.05;
            fly(&mut game, time, 10.0);
            let ship = body(&game, "Ship");
            assert!(momentum(ship).distance(before.0) <= 20.0 * 0.05 * 1.001, "{spin} at {time}");
            assert_at((nose(ship) - before.1) / 0.05, ship.spin().cross(nose(ship)), 0.05);
            assert!(time < latest, "{spin}");
            before = (momentum(ship), nose(ship));
        }
        assert_at(nose(body(&game, "Ship")), direction, 1e-12);
        assert_at(body(&game, "Ship").spin(), DVec3::ZERO, 1e-12);
    }
}

#[test]
fn each_hold_points_where_it_says_and_costs_no_step() {
    let world = |hold: &str| {
        let ship = format!(
            r#"(name: "Ship", parent: "Home", orbit: (a: 9e5, e: 0.2, i: 30), motion: Craft, inertia: (1, 2, 2), torque: 1, {hold})"#
        );
        let mut game = start_text(&home(
            "rotation_period: 21600",
            &format!(r#"{ship}, (name: "Mark", parent: "Home", orbit: (a: 2e6))"#),
        ));
        fly(&mut game, 1e5, 1e6);
        game
    };
    let mut free = world("");
    let (StateVector { position, velocity }, mark) =
        (relative(&mut free, "Ship", "Home"), relative(&mut free, "Mark", "Ship"));
    let (normal, wind) =
        (position.cross(velocity), velocity - DVec3::Z.cross(position) * (TAU / 21_600.0));
    for (hold, direction) in [
        ("Prograde", velocity),
        ("Retrograde", -velocity),
        ("Normal", normal),
        ("AntiNormal", -normal),
        ("RadialOut", velocity.cross(normal)),
        ("RadialIn", normal.cross(velocity)),
        ("SurfacePrograde", wind),
        ("Up", position),
        ("Horizon(0, 1, 0)", DVec3::Z.cross(position)),
        ("Target(\"Mark\")", mark.position),
    ] {
        let mut game = world(&format!("hold: {hold}"));
        assert_at(nose(body(&game, "Ship")), direction.normalize(), 1e-12);
        assert_eq!(
            (game.gravity().steps(), body(&game, "Ship").state()),
            (free.gravity().steps(), body(&free, "Ship").state())
        );
        if hold == "Up" {
            let turning = body(&game, "Ship").spin().cross(position.normalize());
            assert_at(turning, velocity.reject_from(position) / position.length(), 1e-7);
        }
    }
}

#[test]
fn thrust_follows_a_slew_and_a_planned_firing_is_aimed_in_time() {
    let ship = |more: &str| {
        let fields =
            "mass: 1000, inertia: (900, 3000, 3000), torque: 100, stages: [(2000, 500, 1e4, 300)]";
        start_text(&home(
            "",
            &format!(r#"(name: "Ship", parent: "Home", orbit: (a: 8e5), {fields}, {more})"#),
        ))
    };
    let flow = 1e4 / (300.0 * G0);
    let mut game = ship("maneuvers: [Fire(at: 200, duration: 100, direction: Orbital(-1, 0, 0))]");
    fly(&mut game, 200.0, 1e3);
    let expected = follow(relative(&mut game, "Ship", "Home"), 100.0, 2000, |time, it| {
        gravity_at(it.position) - it.velocity.normalize() * (1e4 / (3000.0 - flow * time))
    });
    fly(&mut game, 300.0, 1e3);
    assert_at(relative(&mut game, "Ship", "Home").position, expected.position, 1e-5);

    // The nose is sampled through a slew, and the thrust summed along it by Simpson's rule.
    let mut game = alone(
        "mass: 1000, inertia: (900, 3000, 3000), torque: 100, stages: [(2000, 500, 1e4, 300)], throttle: 1, hold: Fixed(0, 1, 1)",
    );
    let mut sum = DVec3::ZERO;
    for step in 0..=400 {
        let time = f64::from(step) * 0.05;
        if step > 0 {
            fly(&mut game, time, 10.0);
        }
        let weight = if step % 400 == 0 { 1.0 } else { f64::from(2 + 2 * (step % 2)) };
        sum += nose(body(&game, "Ship")) * (1e4 / (3000.0 - flow * time) * weight * 0.05 / 3.0);
    }
    assert_at(body(&game, "Ship").state().velocity, sum, 1e-4);
}

#[test]
fn a_craft_that_stands_on_a_tumbling_asteroid_turns_with_it() {
    let mut game = start_text(
        r#"(bodies: [(name: "Rock", gm: 50, radius: 500, inertia: (2, 3, 4), spin: (1e-4, 3e-4, 1e-4)),
        (name: "Ship", parent: "Rock", site: (20, 40))])"#,
    );
    fly(&mut game, 1e5, 1e6);
    let site = body(&game, "Ship").site().unwrap();
    assert_at(site.up(), Site::from_degrees(20.0, 40.0).up(), 1e-12);
    let before = relative(&mut game, "Ship", "Rock");
    order(&mut game, |gravity, ship| gravity.send(Edit::Detach(ship)));
    assert_at(relative(&mut game, "Ship", "Rock").position, before.position, 1e-9);
    assert_at(relative(&mut game, "Ship", "Rock").velocity, before.velocity, 1e-12);
}

#[test]
fn a_long_thin_craft_that_turns_slowly_under_thrust_takes_long_steps() {
    let mut game = alone(
        "mass: 1000, inertia: (1e-3, 1e7, 1e7), spin: (0, 0.01, 0), stages: [(2000, 500, 1e3, 300)], throttle: 1",
    );
    fly(&mut game, 100.0, 1e4);
    assert!(game.gravity().steps() < 20);
}
