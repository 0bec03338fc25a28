//! Paths in closed form, which take no steps.

use super::*;

const YEAR: f64 = 31_557_600.0;

/// A fixed Sun, with a planet, its moon and a craft around that, all on rails.
fn clockwork() -> (Engine, [BodyId; 4]) {
    let mut engine = Engine::new(Units::Km);
    let sun =
        engine.add_spec(BodySpec::new(Motion::Fixed, BodyMass::Gm(SUN_GM), at([0.0; 3], [0.0; 3])));
    let mut add = |gm, parent, axis| {
        let place = Placement::Orbit(parent, Elements::new(axis, 0.05));
        engine.add_spec(BodySpec::new(Motion::Rails, BodyMass::Gm(gm), place))
    };
    let planet = add(EARTH_GM, sun, AU);
    let moon = add(4902.8, planet, 384_400.0);
    let ship = add(0.0, moon, 2000.0);
    (engine, [sun, planet, moon, ship])
}

fn period(axis: f64, gm: f64) -> f64 {
    TAU * axis * (axis / gm).sqrt()
}

#[test]
fn a_muted_world_on_rails_does_the_same_work_over_any_span() {
    let work = |years: f64| {
        let (mut engine, [.., moon, ship]) = clockwork();
        engine.edit(Edit::MuteApsides(ship, true));
        let lap = period(2000.0, 4902.8);
        engine.run_to((years * YEAR / lap).round() * lap);
        close(engine.relative(ship, moon).unwrap().position, [1900.0, 0.0, 0.0], 1e-3 * years);
        assert!(engine.reports.events.is_empty());
        engine.work.done()
    };
    assert_eq!(work(1.0), work(1e4));
}

#[test]
fn apsides_on_rails_come_each_half_period_and_muting_them_changes_no_path() {
    let (mut engine, [.., ship]) = clockwork();
    let (mut muted, lap) = (engine.clone(), period(2000.0, 4902.8));
    muted.mute_apsides(true);
    for engine in [&mut engine, &mut muted] {
        engine.run_to(100.25 * lap);
    }
    for (kind, offset) in [(EventKind::Apoapsis, 0.5), (EventKind::Periapsis, 1.0)] {
        let times = Vec::from_iter(engine.times(kind).into_iter().filter(|&time| time > 1.0));
        assert_eq!(times.len(), 100);
        (0..).zip(times).for_each(|(n, time)| near(time, (f64::from(n) + offset) * lap, 1e-6));
    }
    assert!(muted.reports.events.is_empty());
    assert_eq!(muted.of(ship), engine.of(ship));
}

#[test]
fn rails_keep_a_period_or_a_gm_of_their_own_through_a_save_and_an_edit_to_the_parent() {
    let (mut engine, [_, planet, moon, ship]) = clockwork();
    let start = engine.relative(moon, planet).unwrap().position;
    engine.edit(Edit::SetRailsPace(moon, RailsPace::Period(secs(1e6))));
    engine.edit(Edit::SetRailsPace(ship, RailsPace::Gm(1000.0)));
    engine.run_to(4e5);
    engine.edit(Edit::SetMass(planet, BodyMass::Gm(EARTH_GM * 1.5)));
    let mut engine = engine.reloaded();
    engine.run_to(3e6);
    close(engine.relative(moon, planet).unwrap().position, start, 1e-4);
    let times = engine.times(EventKind::Apoapsis);
    near(times[1] - times[0], period(2000.0, 1000.0), 1e-6);

    engine.edit(Edit::SetRailsPace(moon, RailsPace::Natural));
    engine.run_to(3e6 + period(384_400.0, EARTH_GM * 1.5 + 4902.8));
    close(engine.relative(moon, planet).unwrap().position, start, 1e-4);
}

#[test]
fn a_pace_is_refused_off_the_rails_on_an_open_orbit_and_out_of_range() {
    let (mut engine, [sun, _, moon, ship]) = clockwork();
    engine.edit(Edit::Impulse(ship, Aim::Orbital(DVec3::X * 3.0)));
    let mut refusal = |body, pace| engine.apply(&Edit::SetRailsPace(body, pace)).unwrap_err();
    assert_eq!(refusal(sun, RailsPace::Natural).obstacle(), Some(Obstacle::NotOnRails));
    assert_eq!(refusal(ship, RailsPace::Period(secs(9.0))).obstacle(), Some(Obstacle::NoPeriod));
    for pace in [RailsPace::Gm(0.0), RailsPace::Gm(f64::NAN), RailsPace::Period(secs(-1.0))] {
        assert!(matches!(refusal(moon, pace), EditError::OutOfRange { .. }));
    }
}

#[test]
fn a_lander_on_a_quick_spinner_costs_no_step_for_each_turn() {
    let (mut engine, [.., moon, ship]) = clockwork();
    engine.edit(Edit::Despawn(ship));
    engine.edit(Edit::SetSpin(moon, DVec3::Z * (TAU / 30.0)));
    let site = Placement::Relative(moon, state([2.0, 0.0, 0.0], [0.0; 3]));
    let lander = engine.add_as(Motion::Attached, 100.0, 0.0, site);
    engine.run_to(30.0 * 1e6 + 7.5);
    close(engine.relative(lander, moon).unwrap().position, [0.0, 2.0, 0.0], 1e-6);
    assert!(engine.steps() < 10, "{} steps", engine.steps());
}
