//! Craft that are attached to each other on the ground and in flight. Units are metres.

use bevy_orrery::gravity::Obstacle;
use bevy_orrery::scenario::ScenarioText;

use super::*;

#[track_caller]
fn assert_stacked(game: &Game) {
    assert_eq!(game.named("Upper").motion(), Motion::Attached);
    assert_at(game.between("Upper", "Lower").position, [6.0, 0.0, 0.0], 1e-6);
}

#[test]
fn an_upper_stage_leaves_the_pad_with_its_parent() {
    for start in [0.0, 10.0] {
        let text = stored("stack_on_pad").replace("Burn(at: 0", &format!("Burn(at: {start}"));
        let game = flown(&text, start + 20.0);
        assert_stacked(&game);
        // Tsiolkovsky's equation for both stages, less gravity, which weakens by 0.5% on the way.
        let exhaust = 300.0 * 9.806_65;
        let speed = -exhaust * libm::log(1.0 - 20.0 * 700e3 / exhaust / 42_000.0) - 9.81 * 20.0;
        assert_near(game.named("Lower").state().velocity.x, speed, 0.5);
    }
}

#[test]
fn a_stack_stays_whole_when_it_lands_and_takes_off_and_in_a_written_scenario() {
    let burns = "Burn(at: 0, duration: 2, thrust: 700e3, isp: 300, direction: Inertial(1, 0, 0)), Burn(at: 30";
    let text = stored("stack_on_pad").replace("Burn(at: 0", burns);
    let landed = flown(&text, 20.0);
    assert_eq!(landed.primary_of("Upper"), Some("Home"));
    let written = ScenarioText::capture(landed.world(), &default()).unwrap();
    for game in [flown(&text, 40.0), flown(written.ron(), 20.0)] {
        assert_stacked(&game);
        assert!(game.named("Upper").state().position.x > 600_100.0);
    }
}

#[test]
fn a_stack_docks_and_undocks_whole_and_its_top_stays_when_its_base_is_despawned() {
    let mut game = started(
        r#"(bodies: [
            (name: "Station", motion: Craft, mass: 1e5),
            (name: "Lower", motion: Craft, mass: 3000, position: (20, 0, 0)),
            (name: "Upper", motion: Attached, parent: "Lower", mass: 1000, position: (6, 0, 0)),
        ])"#,
    );
    let [station, lower, upper] = ["Station", "Lower", "Upper"].map(|name| game.named(name).id());
    let mut then = |edit: Edit| {
        game.gravity().send(edit);
        game.frames(2);
        game.reload();
        (game.primary_of("Upper").map(str::to_owned), game.named("Upper").state().velocity)
    };
    assert_eq!(then(Edit::Attach(lower, station)).0.unwrap(), "Station");
    let pushed = then(Edit::Impulse(lower, Aim::Inertial(DVec3::Y)));
    assert_eq!(pushed, (Some("Lower".into()), DVec3::Y));
    then(Edit::Attach(lower, station));
    assert_eq!(then(Edit::Attach(lower, upper)).0.unwrap(), "Station");
    assert_eq!(then(Edit::Despawn(lower)).0.unwrap(), "Station");
    assert_eq!(game.troubles().len(), 1);
    assert!(game.troubles()[0].ends_with(&Obstacle::RidesOnItself.to_string()));
}

#[test]
fn a_rocket_lifts_off_when_its_weight_falls_to_its_thrust() {
    let flow = 280e3 / (300.0 * 9.806_65);
    // A turning world bears part of the weight, and a second stage adds to it.
    let turning =
        stored("late_liftoff").replace("radius: 600e3", "radius: 600e3, rotation_period: 21600");
    let turning = turning.replace(
        "Inertial(1, 0, 0))]),",
        r#"Body(1, 0, 0))]),
        (name: "Top", motion: Attached, parent: "Rocket", mass: 500, position: (6, 0, 0)),"#,
    );
    let lighter = 9.81 - 600e3 * (TAU / 21_600.0) * (TAU / 21_600.0);
    for (text, time) in
        [(stored("late_liftoff"), 15.316), (turning, (30_500.0 - 280e3 / lighter) / flow)]
    {
        assert_eq!(flown(&text, time - 1e-3).named("Rocket").motion(), Motion::Attached);
        assert_eq!(flown(&text, time + 1e-3).named("Rocket").motion(), Motion::Craft);
        let game = flown(&text, 60.0);
        assert!(game.between("Rocket", "Home").position.length() > 600_300.0);
        assert_eq!(game.times(EventKind::Impact).len(), 1);
    }
}

#[test]
fn a_planned_burn_that_a_set_thrust_overrides_is_reported_once() {
    let mut game = started(&stored("stack_on_pad").replace("Burn(at: 0", "Burn(at: 1"));
    let (lower, thrust) = (game.named("Lower").id(), Thrust::new(1.0, 300.0, Aim::Body(DVec3::X)));
    for _ in 0..200 {
        game.gravity().set_thrust(lower, thrust.throttled(0.0));
        game.set_warp(1.0);
        game.frame(STEP);
    }
    let [warning] = game.troubles() else { panic!("{:?}", game.troubles()) };
    assert!(warning.starts_with(r#"the burn of "Lower" planned for 1 s is overridden"#));
}

#[test]
fn a_refusal_has_an_obstacle_to_match() {
    let mut game = started(&stored("stack_on_pad"));
    let (home, lower) = (game.named("Home").id(), game.named("Lower").id());
    let overlapping = burn(5.0, 1.0, Thrust::new(1.0, 300.0, Aim::Body(DVec3::X)));
    for (edit, obstacle) in [
        (Edit::Plan(lower, overlapping), Some(Obstacle::BurnsOverlap)),
        (Edit::SetVelocity(home, DVec3::X), Some(Obstacle::Fixed)),
        (Edit::SetRadius(home, -1.0), None),
    ] {
        game.gravity().send(edit);
        game.frame(core::time::Duration::ZERO);
        let [Trouble::Refused { error, .. }] = &game.messages::<Trouble>()[..] else { panic!() };
        assert_eq!(error.obstacle(), obstacle);
    }
}
