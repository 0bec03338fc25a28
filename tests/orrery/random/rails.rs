//! Random worlds on rails, against plain patched conics.

use bevy::math::DVec3;
use bevy_orrery::gravity::{BodyMass, BodySpec};
use bevy_orrery::prelude::*;

use super::comparison::{Crossing, Flight, Path, nudge};
use super::dice::Dice;
use super::kepler::State;
use super::seeds::{self, Outcome, Stop, note};
use super::system::{Attractor, System, first_crossing};

const TOLERANCE: f64 = 1e-7;
/// A flight ends early after this many of the reference's steps, or of crossings.
const MOST_STEPS: usize = 200;
const MOST_CROSSINGS: usize = 10;

/// Adds a moon, and returns a word for its kind.
fn add_moon(dice: &mut Dice, system: &mut System) -> &'static str {
    let (states, other) = (system.states(0.0), dice.below(system.bodies.len()));
    let (near, up) = (system.bodies[other], dice.direction());
    let (kind, parent, position) = if other == 0 {
        ("plain", 0, up * dice.magnitude(2e4, 2e5))
    } else if dice.chance(0.5) {
        let reach = dice.between(0.3, 1.1);
        let kind = if reach > 0.75 { "sticking out" } else { "nested" };
        (kind, other, up * reach * system.sphere(other, &states))
    } else {
        let apart = dice.between(0.4, 1.6) * system.sphere(other, &states);
        let apart = apart.min(0.6 * near.start.position.length());
        ("overlapping", near.parent, near.start.position + up * apart)
    };
    let is_tiny = dice.chance(0.25);
    let ratio = if is_tiny { dice.magnitude(1e-9, 1e-6) } else { dice.magnitude(1e-3, 0.3) };
    let gm = ratio * system.bodies[parent].gm;
    let mut start = system.orbit(dice, parent, gm, position);
    if kind == "overlapping" && dice.chance(0.7) {
        let alongside = near.start.velocity.reject_from(position).normalize();
        start.velocity = alongside * start.velocity.length();
    }
    // A tiny moon's ground is about where Laplace's sphere would end, or well beyond.
    let size = if is_tiny { dice.magnitude(0.6, 5.0) } else { dice.pick(&[0.0, 0.02, 0.2]) };
    let radius = size * libm::pow(ratio, 0.4) * position.length();
    system.add(Attractor { parent, gm, radius, start, ..Attractor::default() });
    if is_tiny { "tiny" } else { kind }
}

#[derive(Clone, Copy, Debug)]
struct Craft {
    /// In world space.
    start: State,
    /// The parent that it is spawned with, whose sphere may not hold it.
    given_parent: usize,
    impulse: Option<(f64, DVec3)>,
}

/// A craft in or near a moon's sphere, and the seconds to fly it for.
fn craft(dice: &mut Dice, system: &System) -> (Craft, f64) {
    let (states, moon) = (system.states(0.0), 1 + dice.below(system.bodies.len() - 1));
    let (body, sphere) = (system.bodies[moon], system.sphere(moon, &states));
    let position = dice.direction() * sphere * dice.magnitude(0.3, 2.5);
    let aim = (dice.direction() * sphere * dice.between(0.1, 1.1) - position).normalize();
    let speed = if dice.chance(0.6) {
        (body.gm / sphere).sqrt() * dice.magnitude(0.6, 4.0)
    } else {
        body.start.velocity.length() * dice.magnitude(0.05, 1.0)
    };
    // The quickest moon sets the library's steps, and so the cost.
    let seconds = (sphere / speed * dice.magnitude(3.0, 40.0)).min(10.0 * system.shortest_period());
    let impulse = (seconds * dice.between(0.0, 0.5), dice.direction() * speed);
    let craft = Craft {
        start: states[moon] + State { position, velocity: aim * speed },
        given_parent: dice.pick(&[0, moon, body.parent]),
        impulse: dice.chance(0.3).then_some(impulse),
    };
    (craft, seconds)
}

/// The patched conics. With `may_end_early` the path is shorter if it would cost too much.
fn reference(system: &System, craft: Craft, seconds: f64, may_end_early: bool) -> Outcome<Path> {
    let (mut time, mut state, mut impulse) = (0.0, craft.start, craft.impulse);
    let mut states = system.states(time);
    let mut held_by = system.held_by(&states, state.position);
    let mut path = Path { first_primary: system.primary(held_by), ..Path::default() };
    // The primary, the time and the relative state that the present conic starts from.
    let mut conic: Option<(usize, f64, State)> = None;
    for count in 0.. {
        let is_long = count > MOST_STEPS || path.crossings.len() > MOST_CROSSINGS;
        if let Some((_, dv)) = impulse.take_if(|&mut (at, _)| at <= time) {
            state.velocity += dv;
            conic = None;
        }
        let primary = system.primary(held_by);
        let (gm, relative) = (system.bodies[primary].gm, state - states[primary]);
        conic.take_if(|&mut (centre, ..)| centre != primary);
        let (_, since, start) = *conic.get_or_insert((primary, time, relative));
        let (distance, speed) = (relative.position.length(), relative.velocity.length());
        // In a step this short the pull cannot double.
        let short = 0.25 * distance / (speed * speed + 2.0 * gm / distance).sqrt();
        let survey = system.survey(&states, state, primary, 2.0 * gm / (distance * distance));
        if survey.grazes {
            return Err(Stop::Skipped("it grazes a sphere"));
        }
        let stop = impulse.map_or(seconds, |(at, _)| at.min(seconds));
        let fly = |span: f64| {
            let states = system.states(time + span);
            (states[primary] + start.after(time + span - since, gm), states)
        };
        let has_crossed = |(state, states): &(State, Vec<State>)| {
            system.held_by(states, state.position) != held_by
        };
        let mut span = short.min(survey.safe_step).min(stop - time);
        let mut next = fly(span);
        let crosses = has_crossed(&next);
        if crosses {
            span = first_crossing(span, |span| has_crossed(&fly(span)));
            next = fly(span);
        }
        (state, states) = next;
        time = if span == stop - time { stop } else { time + span };
        (path.length, path.top_speed) = (path.length + speed * span, path.top_speed.max(speed));
        if crosses {
            held_by = system.held_by(&states, state.position);
            path.crossings.push(Crossing { time, primary: system.primary(held_by) });
        }
        // The end is not at a crossing or at the impulse, where rounding would decide the result.
        let is_clear = !crosses && time < stop && span > 1e-4 * time;
        if time >= seconds || (may_end_early && is_long && is_clear) || count > 100 * MOST_STEPS {
            break;
        }
    }
    Ok(Path { seconds: time, end: state, ..path })
}

fn case(seed: u64) -> Outcome {
    let dice = &mut Dice::new(seed);
    let gm = dice.magnitude(4e4, 4e6);
    let mut system = System::new(Attractor { gm, radius: 3000.0, ..Attractor::default() });
    let kinds: Vec<_> = (0..=dice.below(4)).map(|_| add_moon(dice, &mut system)).collect();
    let (craft, seconds) = craft(dice, &system);
    note(format_args!("moons {kinds:?}, a craft given to body {}", craft.given_parent));
    note(format_args!("{craft:?}"));

    let path = reference(&system, craft, seconds, true)?;
    let nudged = Craft { start: nudge(dice, craft.start), ..craft };
    let nudged = reference(&system, nudged, path.seconds, false)?;

    let mut flight = Flight::new(&system);
    let start = craft.start - system.states(0.0)[craft.given_parent];
    let place = flight.place(craft.given_parent, start);
    let id = flight.spawn(BodySpec::new(Motion::Rails, BodyMass::Mass(0.0), place));
    if let Some((at, dv)) = craft.impulse {
        flight.send(Edit::Plan(id, Maneuver::impulse(WorldTime::from_secs(at), Aim::Inertial(dv))));
    }
    flight.follow(id, &path, &nudged, TOLERANCE)
}

#[test]
fn craft_on_rails_fly_patched_conics() {
    seeds::run(module_path!(), "craft_on_rails_fly_patched_conics", 0..60, case);
}
