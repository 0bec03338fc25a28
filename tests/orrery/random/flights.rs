//! Random flights with drag, thrust and changes of sphere, against a plain Runge–Kutta integrator.

use bevy::math::{DQuat, DVec3};
use bevy_orrery::gravity::{BodyMass, BodySpec};
use bevy_orrery::prelude::*;

use super::comparison::{Crossing, Flight, Path, nudge};
use super::dice::Dice;
use super::kepler::State;
use super::runge_kutta;
use super::seeds::{self, Outcome, Stop, note, require};
use super::system::{Attractor, System, first_crossing};

const TOLERANCE: f64 = 1e-6;
/// The reference's error in one step, as a share of the speed.
const STEP_ERROR: f64 = 1e-10;
/// A flight ends early after this many of the reference's steps, or of crossings.
const MOST_STEPS: usize = 400;
const MOST_CROSSINGS: usize = 6;
/// Standard gravity in km/s².
const G0: f64 = 0.009_806_65;

#[derive(Clone, Copy, Debug)]
struct Burn {
    start: f64,
    end: f64,
    force: f64,
    isp: f64,
    aim: Aim,
}

#[derive(Clone, Debug)]
struct Craft {
    /// In world space.
    start: State,
    mass: f64,
    dry_mass: f64,
    area: f64,
    /// The mass and the drag area of an attached part.
    part: Option<(f64, f64)>,
    /// Its own axes are the world's at time zero.
    spin: DVec3,
    burns: Vec<Burn>,
}

/// A span in which the engine runs and has fuel.
struct Firing {
    burn: Burn,
    /// The craft's own mass at its start.
    mass: f64,
    flow: f64,
}

impl Craft {
    /// The burns, each cut off where the fuel runs out.
    fn firings(&self) -> Vec<Firing> {
        let (mut firings, mut mass) = (Vec::new(), self.mass);
        for &burn in &self.burns {
            let flow = burn.force / (burn.isp * G0);
            let end = burn.end.min(burn.start + (mass - self.dry_mass) / flow);
            firings.push(Firing { burn: Burn { end, ..burn }, mass, flow });
            if end < burn.end {
                break;
            }
            mass -= flow * (end - burn.start);
        }
        firings
    }

    /// Its own mass, without the part.
    fn mass_at(&self, firings: &[Firing], time: f64) -> f64 {
        let last = firings.iter().rfind(|firing| firing.burn.start <= time);
        last.map_or(self.mass, |it| it.mass - it.flow * (time.min(it.burn.end) - it.burn.start))
    }

    /// The direction of the thrust in world axes.
    fn direction(&self, aim: Aim, time: f64, relative: State) -> DVec3 {
        let along = aim.components().normalize();
        match aim {
            Aim::Orbital(_) => {
                let prograde = relative.velocity.normalize();
                let normal = relative.position.cross(relative.velocity).normalize();
                prograde * along.x + normal * along.y + prograde.cross(normal) * along.z
            }
            Aim::Body(_) => {
                let (sin, cos) = libm::sincos(self.spin.length() * time / 2.0);
                DQuat::from_vec4((self.spin.normalize_or_zero() * sin).extend(cos)) * along
            }
            _ => along,
        }
    }
}

/// The forces between two instants at which they jump.
struct Forces<'a> {
    system: &'a System,
    craft: &'a Craft,
    firings: &'a [Firing],
    primary: usize,
    burn: Option<Burn>,
}

impl Forces<'_> {
    fn acceleration(&self, time: f64, state: State) -> DVec3 {
        let (states, mut sum) = (self.system.states(time), DVec3::ZERO);
        for (body, at) in self.system.bodies.iter().zip(&states) {
            let offset = at.position - state.position;
            let distance = offset.length();
            sum += offset * (body.gm / (distance * distance * distance));
        }
        let (primary, relative) = (&self.system.bodies[self.primary], state - states[self.primary]);
        let (part_mass, part_area) = self.craft.part.unwrap_or_default();
        let mass = self.craft.mass_at(self.firings, time) + part_mass;
        if let Some(burn) = self.burn {
            sum += self.craft.direction(burn.aim, time, relative) * (burn.force / mass);
        }
        // A flight ends above the ground, so only a step that is thrown away finds air below it.
        if let Some((density, scale_height)) = primary.air {
            let height = (relative.position.length() - primary.radius).max(0.0);
            let wind = primary.spin.cross(relative.position) - relative.velocity;
            let pressure = 0.5 * density * libm::exp(-height / scale_height) * wind.length();
            sum += wind * (pressure * (self.craft.area + part_area) / mass);
        }
        sum
    }

    /// Whether the flight has to end before this state: under the ground, or with a thrust in
    /// orbital axes that it could turn over within a second.
    fn rule_out(&self, states: &[State], state: State) -> bool {
        let is_under =
            |(body, at): (&Attractor, &State)| state.position.distance(at.position) < body.radius;
        let State { position, velocity } = state - states[self.primary];
        let loses_axes = |burn: Burn| {
            let speed = position.normalize().cross(velocity).length();
            matches!(burn.aim, Aim::Orbital(_)) && speed < 1e-4 + burn.force / self.craft.dry_mass
        };
        self.system.bodies.iter().zip(states).any(is_under) || self.burn.is_some_and(loses_axes)
    }

    /// The longest step that cannot pass over the air or the ground.
    fn longest_step(&self, relative: State) -> f64 {
        let body = &self.system.bodies[self.primary];
        let (distance, speed) = (relative.position.length(), relative.velocity.length());
        let rise = (relative.position.dot(relative.velocity) / distance).abs();
        let layer = body.air.map_or(0.01 * body.radius, |(_, scale_height)| scale_height);
        (0.3 * (distance - body.radius)).max(layer) / (rise + 0.1 * speed)
    }
}

/// The path for some seconds. With `may_end_early` it is shorter if it would cost too much, or at
/// the last step before a state that [`Forces::rule_out`].
fn reference(system: &System, craft: &Craft, seconds: f64, may_end_early: bool) -> Outcome<Path> {
    let (mut time, mut state, mut proposal) = (0.0, craft.start, 1e-3_f64);
    let (firings, mut states) = (&craft.firings(), system.states(time));
    let mut held_by = system.held_by(&states, state.position);
    let mut path = Path { first_primary: system.primary(held_by), ..Path::default() };
    let mut count = 0;
    while time < seconds {
        count += 1;
        let mut burns = firings.iter().map(|firing| firing.burn);
        let jumps = burns.clone().flat_map(|burn| [burn.start, burn.end]);
        let stop = jumps.filter(|&jump| jump > time).fold(seconds, f64::min);
        let burn = burns.find(|burn| (burn.start..burn.end).contains(&time));
        let forces = Forces { system, craft, firings, primary: system.primary(held_by), burn };
        let relative = state - states[forces.primary];
        let thrust = burn.map_or(0.0, |burn| burn.force / craft.dry_mass);
        let bound = 3.0 * (forces.acceleration(time, state).length() + thrust);
        let survey = system.survey(&states, state, 0, bound);
        if survey.grazes {
            return Err(Stop::Skipped("it grazes a sphere"));
        }

        let fly = |span| {
            runge_kutta::step(state, span, |at, state| forces.acceleration(time + at, state))
        };
        let longest = survey.safe_step.min(forces.longest_step(relative)).min(stop - time);
        let (mut span, speed) = (proposal.min(longest), relative.velocity.length());
        let (mut next, error) = fly(span);
        let error = error.velocity.length().max(error.position.length() / span.max(1.0));
        let error = error / (STEP_ERROR * (speed + 1e-3));
        if span == proposal || error > 1.0 {
            proposal = span * (0.85 * libm::pow(error, -0.2)).clamp(0.1, 4.0);
        }
        if count > 100 * MOST_STEPS || error.is_nan() {
            return Err(Stop::Failed(format!("the reference is stuck at {time} s")));
        } else if error > 1.0 {
            continue;
        }
        let has_crossed = |span, state: State| {
            system.held_by(&system.states(time + span), state.position) != held_by
        };
        let crosses = has_crossed(span, next);
        if crosses {
            span = first_crossing(span, |span| has_crossed(span, fly(span).0));
            next = fly(span).0;
        }
        states = system.states(time + span);
        if may_end_early && forces.rule_out(&states, next) {
            break;
        }
        (state, time) = (next, if span == stop - time { stop } else { time + span });
        (path.length, path.top_speed) = (path.length + speed * span, path.top_speed.max(speed));
        if crosses {
            held_by = system.held_by(&states, state.position);
            path.crossings.push(Crossing { time, primary: system.primary(held_by) });
        } else if may_end_early && (count > MOST_STEPS || path.crossings.len() > MOST_CROSSINGS) {
            break;
        }
    }
    Ok(Path { seconds: time, end: state, ..path })
}

/// A planet with air, and moons whose air may reach the edge of their spheres.
fn system(dice: &mut Dice, moons: usize) -> System {
    let spin = |dice: &mut Dice| dice.direction() * dice.pick(&[0.0, 7e-5, 2e-4]);
    let radius = dice.between(3000.0, 7000.0);
    let gm = dice.between(0.003, 0.012) * radius * radius;
    let air = Some((dice.magnitude(1e7, 5e9), dice.between(6.0, 40.0)));
    let mut system =
        System::new(Attractor { gm, radius, spin: spin(dice), air, ..Attractor::default() });
    let mut position = dice.direction() * radius * dice.between(5.0, 20.0);
    for _ in 0..moons {
        let (ratio, distance) = (dice.magnitude(1e-4, 0.05), position.length());
        let sphere = distance * libm::pow(ratio, 0.4);
        let air = (dice.magnitude(1e1, 1e5), sphere * dice.between(0.03, 0.3));
        system.add(Attractor {
            parent: 0,
            gm: gm * ratio,
            radius: sphere * dice.pick(&[0.05, 0.1, 0.2, 0.9]),
            start: system.orbit(dice, 0, gm * ratio, position),
            spin: spin(dice) / 10.0,
            air: dice.chance(0.5).then_some(air),
        });
        // The next moon's sphere overlaps this one, or nearly.
        position += dice.direction() * sphere * dice.between(1.3, 2.0);
    }
    system
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Parachute,
    Entry,
    Orbit,
    Flyby,
}

/// A start in world space, the seconds to fly, and a drag area for each kg.
fn start(dice: &mut Dice, system: &System, kind: Kind) -> (State, f64, f64) {
    let (planet, up) = (system.bodies[0], dice.direction());
    let (scale_height, ahead) = (planet.air.unwrap().1, dice.across(up));
    let circular = |height: f64| (planet.gm / (planet.radius + height)).sqrt();
    let at = |height: f64, velocity| State { position: up * (planet.radius + height), velocity };
    let (state, seconds, square_metres) = match kind {
        Kind::Parachute => {
            let mut state =
                at(dice.magnitude(0.5, 20.0), dice.direction() * dice.magnitude(0.01, 1.0));
            state.velocity += planet.spin.cross(state.position);
            (state, dice.magnitude(2.0, 300.0), dice.magnitude(0.01, 100.0))
        }
        Kind::Entry => {
            let height = scale_height * dice.between(10.0, 30.0);
            let heading = ahead - up * dice.magnitude(0.01, 0.5);
            let state = at(height, heading * circular(height) * dice.between(0.7, 1.4));
            (state, dice.magnitude(200.0, 2000.0), dice.magnitude(1e-3, 10.0))
        }
        Kind::Orbit => {
            let height = scale_height * dice.between(15.0, 40.0);
            let state = at(height, ahead * circular(height) * dice.between(1.0, 1.3));
            (state, dice.magnitude(500.0, 8000.0), dice.magnitude(1e-3, 0.1))
        }
        Kind::Flyby => {
            let (states, moon) = (system.states(0.0), 1 + dice.below(system.bodies.len() - 1));
            let (body, sphere) = (system.bodies[moon], system.sphere(moon, &states));
            let (reach, sign) = dice.pick(&[(0.9, 1.0), (1.2, -1.0)]);
            let speed = (body.gm / sphere).sqrt() * dice.magnitude(1.5, 8.0);
            let velocity = (up * sign + ahead * dice.between(0.2, 1.2)).normalize() * speed;
            let state = states[moon] + State { position: up * sphere * reach, velocity };
            (state, sphere / speed * dice.between(0.5, 3.0), dice.magnitude(1e-3, 1.0))
        }
    };
    (state, seconds, square_metres * 1e-6)
}

fn craft(dice: &mut Dice, system: &System, kind: Kind) -> (Craft, f64) {
    let (start, seconds, area_per_mass) = start(dice, system, kind);
    let mass = dice.magnitude(10.0, 1e5);
    let area = mass * area_per_mass;
    let part = dice.chance(0.25).then(|| (mass * dice.magnitude(0.01, 2.0), area));
    let (mut burns, mut free, mut fuel) = (Vec::new(), 0.0, 0.0);
    for _ in 0..dice.pick(&[0, 1, 1, 2]) {
        let start = free + seconds * dice.pick(&[0.0, 0.03, 0.2]);
        let length = seconds * dice.between(0.1, 0.8);
        let gain = if kind == Kind::Parachute { dice.magnitude(1e-3, 0.02) * length } else { 0.0 };
        let force = mass * gain.max(dice.magnitude(0.003, 0.3)).min(1.0) / length;
        let (isp, any) =
            (dice.pick(&[200.0, 320.0, 3000.0, f64::INFINITY]), dice.direction() * 3.0);
        let axis = dice.pick(&[any, any, DVec3::X, -DVec3::X, DVec3::Y, DVec3::Z]);
        let aim = dice.pick(&[
            Aim::Inertial(axis),
            Aim::Body(axis),
            Aim::Orbital(axis),
            Aim::Orbital(axis),
        ]);
        free = start + length;
        fuel += force / (isp * G0) * length;
        burns.push(Burn { start, end: free, force, isp, aim });
    }
    let craft = Craft {
        start,
        mass,
        dry_mass: mass - (fuel * dice.between(0.2, 1.8)).clamp(1e-6 * mass, 0.8 * mass),
        area: if part.is_some() { area * dice.pick(&[0.0, 0.3]) } else { area },
        part,
        spin: dice.direction() * dice.pick(&[0.0, 1.0, 10.0]) / seconds,
        burns,
    };
    (craft, seconds)
}

fn launch(flight: &mut Flight, craft: &Craft) -> BodyId {
    let spec =
        BodySpec::new(Motion::Craft, BodyMass::Mass(craft.mass), flight.place(0, craft.start));
    let id = flight.spawn(spec.with_spin(craft.spin));
    if let Some((mass, area)) = craft.part {
        let place = flight.place(flight.ids.len() - 1, State::default());
        let part = flight.spawn(BodySpec::new(Motion::Attached, BodyMass::Mass(mass), place));
        flight.send(Edit::SetDragArea(part, area));
    }
    flight.send(Edit::SetDragArea(id, craft.area));
    flight.send(Edit::SetDryMass(id, craft.dry_mass));
    for burn in &craft.burns {
        let [start, end] = [burn.start, burn.end].map(WorldTime::from_secs);
        let thrust = Thrust::new(burn.force, burn.isp, burn.aim);
        flight.send(Edit::Plan(id, Maneuver::burn(start, end - start, thrust)));
    }
    id
}

fn case(seed: u64) -> Outcome {
    let dice = &mut Dice::new(seed);
    let kind = dice.pick(&[Kind::Parachute, Kind::Entry, Kind::Orbit, Kind::Flyby, Kind::Flyby]);
    let moons = dice.pick(if kind == Kind::Flyby { &[1, 1, 1, 2] } else { &[0, 0, 0, 1] });
    let system = system(dice, moons);
    let (craft, seconds) = craft(dice, &system, kind);
    let aims: Vec<_> = craft.burns.iter().map(|burn| burn.aim).collect();
    note(format_args!("{kind:?}, {moons} moons, part {:?}, burns {aims:.1?}", craft.part));
    note(format_args!("{craft:?}"));

    let path = reference(&system, &craft, seconds, true)?;
    if path.seconds == 0.0 {
        return Err(Stop::Skipped("it starts under the ground, or with no orbital axes"));
    }
    let nudged = Craft { start: nudge(dice, craft.start), ..craft.clone() };
    let nudged = reference(&system, &nudged, path.seconds, false)?;

    let mut flight = Flight::new(&system);
    let id = launch(&mut flight, &craft);
    flight.follow(id, &path, &nudged, TOLERANCE)?;
    let found = flight.gravity().body(id).unwrap().mass();
    let right = craft.mass_at(&craft.firings(), path.seconds);
    require((found - right).abs() <= 1e-9 * right, || format!("the mass is {found}, not {right}"))
}

#[test]
fn free_craft_fly_as_a_plain_integrator_has_it() {
    seeds::run(module_path!(), "free_craft_fly_as_a_plain_integrator_has_it", 0..60, case);
}
