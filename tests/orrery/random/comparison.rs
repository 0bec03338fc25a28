//! Flies a craft in the library, and holds it against the path of a reference.

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::gravity::{Atmosphere, BodyMass, BodySpec, Placement};
use bevy_orrery::{clock::run_tick, prelude::*};

use super::dice::Dice;
use super::kepler::State;
use super::seeds::{Outcome, Stop, note, require};
use super::system::System;

/// The library may be off by this many times the effect of a [`nudge`], beside the plain tolerance.
const NUDGES_ALLOWED: f64 = 30.0;
/// A path is ill-conditioned if that comes to over this share of its length.
const ILL_CONDITIONED: f64 = 1e-3;

/// A reference flies twice, the second time from a start that is off by the error that
/// `docs/flight.md` allows in a reading inside a step.
pub fn nudge(dice: &mut Dice, start: State) -> State {
    let position = dice.direction() * 1e-11 * start.position.length();
    start + State { position, velocity: dice.direction() * 1e-9 * start.velocity.length() }
}

/// A craft's passage through the edge of a sphere.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub time: f64,
    /// The primary from then on, which may be the same as before.
    pub primary: usize,
}

/// What a reference found.
#[derive(Debug, Default)]
pub struct Path {
    pub first_primary: usize,
    pub crossings: Vec<Crossing>,
    pub seconds: f64,
    /// In world space.
    pub end: State,
    /// The distance flown and the top speed, relative to the primary.
    pub length: f64,
    pub top_speed: f64,
}

impl Path {
    fn primary_at(&self, time: f64) -> usize {
        let last = self.crossings.iter().rfind(|crossing| crossing.time <= time);
        last.map_or(self.first_primary, |crossing| crossing.primary)
    }
}

/// The times at which craft entered and left spheres, and the troubles that change a path.
#[derive(Resource, Default)]
struct Heard {
    crossings: Vec<f64>,
    troubles: Vec<String>,
}

fn listen(
    mut events: MessageReader<OrbitEvent>,
    mut troubles: MessageReader<Trouble>,
    mut heard: ResMut<Heard>,
) {
    for event in events.read() {
        if matches!(event.kind(), EventKind::SoiEnter | EventKind::SoiExit) {
            heard.crossings.push(event.time().as_secs());
        }
    }
    for trouble in troubles.read() {
        if let Trouble::Refused { .. } | Trouble::Runaway { .. } | Trouble::Collapsed { .. } =
            trouble
        {
            heard.troubles.push(trouble.to_string());
        }
    }
}

/// A [`System`] in the library.
pub struct Flight {
    app: App,
    /// The attractors in the system's order, and then what else was spawned.
    pub ids: Vec<BodyId>,
}

impl Flight {
    pub fn new(system: &System) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), OrreryPlugins))
            .insert_resource(OrbitalGravity::new(Units::Km))
            .init_resource::<Heard>()
            .add_systems(Tick, listen.in_set(TickSystems::React));
        let mut clock = app.world_mut().resource_mut::<Clock>();
        clock.set_governor(false);
        clock.set_time_scale(TimeScale::World(1e12)).unwrap();
        let mut flight = Self { app, ids: Vec::new() };
        for (index, body) in system.bodies.iter().enumerate() {
            note(format_args!("body {index}: {body:?}"));
            let (motion, place) = match index {
                0 => (Motion::Fixed, Placement::World(default())),
                _ => (Motion::Rails, flight.place(body.parent, body.start)),
            };
            let spec = BodySpec::new(motion, BodyMass::Gm(body.gm), place);
            let id = flight.spawn(spec.with_radius(body.radius).with_spin(body.spin));
            let air = body.air.map(|(density, height)| Atmosphere::new(density, height));
            flight.send(Edit::SetAtmosphere(id, air));
        }
        flight
    }

    pub fn place(&self, parent: usize, state: State) -> Placement {
        Placement::Relative(self.ids[parent], StateVector::new(state.position, state.velocity))
    }

    pub fn send(&mut self, edit: Edit) {
        self.app.world_mut().resource_mut::<OrbitalGravity>().send(edit);
    }

    pub fn spawn(&mut self, spec: BodySpec) -> BodyId {
        self.send(Edit::Spawn(Box::new(spec)));
        self.run_to(0.0);
        let id = self.gravity().bodies().next_back().unwrap().id();
        self.ids.push(id);
        id
    }

    pub fn gravity(&self) -> &OrbitalGravity {
        self.app.world().resource()
    }

    fn run_to(&mut self, seconds: f64) {
        self.app.world_mut().resource_mut::<Clock>().pause_at(WorldTime::from_secs(seconds));
        run_tick(self.app.world_mut());
    }

    /// Flies to the end of `path`. `tolerance` is a share of its length, top speed and duration.
    pub fn follow(&mut self, craft: BodyId, path: &Path, nudged: &Path, tolerance: f64) -> Outcome {
        note(format_args!("the reference: {path:?}"));
        let primaries =
            |path: &Path| path.crossings.iter().map(|it| it.primary).collect::<Vec<_>>();
        let spread = path.end - nudged.end;
        let spread = [spread.position, spread.velocity].map(|it| NUDGES_ALLOWED * it.length());
        if primaries(path) != primaries(nudged) || spread[0] > ILL_CONDITIONED * path.length {
            return Err(Stop::Skipped("a nudge changes the path too much"));
        }
        let windows: Vec<_> = (path.crossings.iter().zip(&nudged.crossings))
            .map(|(own, other)| {
                let slack =
                    tolerance * path.seconds + NUDGES_ALLOWED * (own.time - other.time).abs();
                own.time - slack..own.time + slack
            })
            .collect();
        let is_crossing = |time: &f64| windows.iter().any(|window| window.contains(time));

        // The primary is read on both sides of each crossing, and at even intervals.
        let mut looks: Vec<_> = (0..=8).map(|part| path.seconds * f64::from(part) / 8.0).collect();
        looks.extend(windows.iter().flat_map(|window| [window.start.next_down(), window.end]));
        looks.retain(|time| (0.0..=path.seconds).contains(time) && !is_crossing(time));
        looks.sort_by(f64::total_cmp);
        for time in looks {
            self.run_to(time);
            let primary = self.gravity().body(craft).unwrap().primary().map(|body| body.id());
            let found = self.ids.iter().position(|&id| Some(id) == primary);
            let right = path.primary_at(time);
            require(found == Some(right), || {
                format!("at {time} s the primary is body {found:?}, and should be body {right}")
            })?;
        }
        self.run_to(path.seconds);

        let Heard { crossings, troubles } = self.app.world().resource();
        require(troubles.is_empty(), || troubles.join("; "))?;
        for time in crossings {
            require(is_crossing(time), || {
                format!("a sphere's event at {time} s, far from any edge")
            })?;
        }
        let mut primary = path.first_primary;
        for (crossing, window) in path.crossings.iter().zip(&windows) {
            let is_due = crossing.primary != primary && window.end < path.seconds;
            require(!is_due || crossings.iter().any(|time| window.contains(time)), || {
                format!("no event for {crossing:?}; there are some at {crossings:?} s")
            })?;
            primary = crossing.primary;
        }

        let end = self.gravity().body(craft).unwrap().state();
        let near = |what: &str, found: DVec3, right: DVec3, allowed: f64| {
            let (miss, seconds) = (found.distance(right), path.seconds);
            require(miss <= allowed, || {
                format!(
                    "at {seconds} s the {what} {found} is {miss:.2e} from {right}, not within {allowed:.2e}"
                )
            })
        };
        // The last term is for the rounding of world space.
        let allowed = tolerance * path.length + spread[0] + 1e-11 * path.end.position.length();
        near("position", end.position, path.end.position, allowed)?;
        if is_crossing(&path.seconds) {
            return Ok(());
        }
        near("velocity", end.velocity, path.end.velocity, tolerance * path.top_speed + spread[1])
    }
}
