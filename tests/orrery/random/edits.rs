//! Random edits, with sane values and hostile ones.
//!
//! A hostile value is one that must be refused, or that costs no work if it is accepted. A spin of
//! 1e20 or a step of a nanosecond is neither: the work that it asks for is real.

use core::f64::consts::TAU;

use bevy::math::{DQuat, DVec3};
use bevy_orrery::gravity::{
    Atmosphere, BodyMass, BodySpec, BodyView, NamedForce, Oblateness, Placement, RailsPace,
    SwarmSpec, SystemKind,
};
use bevy_orrery::{orbit::ElementSet, prelude::*, units::Epoch};
use bevy_orrery::{pilot::Task, ship::*};
use serde::{Deserialize, Serialize};

use super::dice::Dice;
use crate::game::EARTH_GM;

pub const EARTH_RADIUS: f64 = 6378.0;
/// How many variants `Edit` has.
pub const KINDS: usize = 63;
const HOSTILE: [f64; 8] = [f64::NAN, f64::INFINITY, -f64::INFINITY, -1.0, 0.0, -0.0, 1e-300, 1e300];
const MOTIONS: [Motion; 7] = [
    Motion::Massive,
    Motion::Craft,
    Motion::Attached,
    Motion::Rails,
    Motion::Fixed,
    Motion::Kinematic,
    Motion::Sgp4,
];

/// A force of the game's own.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Push {
    Steady(DVec3),
    /// Against the velocity, at this rate a second.
    Brake(f64),
    /// Steady, from a world time on.
    Late(f64, DVec3),
}

impl Force for Push {
    const NAME: &str = "push";

    fn acceleration(&self, body: &ForceInput) -> DVec3 {
        match *self {
            Self::Steady(push) => push,
            Self::Brake(rate) => body.relative.velocity * -rate,
            Self::Late(from, push) if body.time.as_secs() >= from => push,
            Self::Late(..) => DVec3::ZERO,
        }
    }
}

/// Makes up edits that suit a world as it is now.
pub struct Author<'a> {
    pub dice: &'a mut Dice,
    pub gravity: &'a OrbitalGravity,
    /// Every body and swarm so far, with those that are gone. There is at least one.
    pub known: &'a [BodyId],
    /// The share of numbers and bodies that are hostile.
    pub hostility: f64,
}

impl Author<'_> {
    fn spoil(&mut self, sane: f64) -> f64 {
        if self.dice.chance(self.hostility) { self.dice.pick(&HOSTILE) } else { sane }
    }

    fn number(&mut self, least: f64, most: f64) -> f64 {
        let sane = self.dice.magnitude(least, most);
        self.spoil(sane)
    }

    fn vector(&mut self, least: f64, most: f64) -> DVec3 {
        let sane = self.dice.direction() * self.dice.magnitude(least, most);
        if self.dice.chance(self.hostility / 2.0) {
            DVec3::ZERO
        } else {
            sane.with_x(self.spoil(sane.x))
        }
    }

    fn span(&mut self, least: f64, most: f64) -> WorldTime {
        WorldTime::from_secs(self.number(least, most))
    }

    /// Mostly a body that `suits`, and now and then any body or swarm that there has been.
    fn body_that(&mut self, suits: impl Fn(&BodyView) -> bool) -> BodyId {
        let fit: Vec<_> = self.gravity.bodies().take(24).filter(suits).map(BodyView::id).collect();
        let is_any = fit.is_empty() || self.dice.chance(self.hostility);
        self.dice.pick(if is_any { self.known } else { &fit })
    }

    fn body(&mut self) -> BodyId {
        self.body_that(|_| true)
    }

    fn craft(&mut self) -> BodyId {
        self.body_that(|body| body.gm() == 0.0)
    }

    fn attractor(&mut self) -> BodyId {
        self.body_that(|body| body.gm() > 0.0)
    }

    fn swarm(&mut self) -> BodyId {
        self.gravity.swarms().next_back().map_or_else(|| self.body(), |swarm| swarm.id())
    }

    fn aim(&mut self, least: f64, most: f64) -> Aim {
        let any = self.vector(least, most);
        let vector = self.dice.pick(&[any, any, DVec3::X * any.x]);
        self.dice.pick(&[Aim::Inertial(vector), Aim::Orbital(vector), Aim::Body(vector)])
    }

    fn orientation(&mut self) -> DQuat {
        DQuat::from_vec4(self.vector(0.1, 1.0).extend(self.number(0.1, 1.0)))
    }

    fn thrust(&mut self) -> Thrust {
        Thrust::new(self.number(0.01, 30.0), self.number(30.0, 3000.0), self.aim(0.5, 2.0))
    }

    fn maneuver(&mut self) -> Maneuver {
        let at = self.gravity.time() + self.span(0.1, 600.0);
        if self.dice.chance(0.5) {
            Maneuver::impulse(at, self.aim(1e-3, 3.0))
        } else if self.dice.chance(0.4) {
            Maneuver::fire(at, self.span(0.1, 300.0), self.aim(0.5, 2.0))
                .throttled(self.number(0.1, 1.0))
        } else {
            Maneuver::burn(at, self.span(0.1, 300.0), self.thrust())
        }
    }

    fn watch(&mut self) -> Watch {
        let choices = [
            Watch::Approach(self.body()),
            Watch::Altitude(self.number(1.0, 2000.0)),
            Watch::Air,
            Watch::Shadow(self.attractor()),
        ];
        self.dice.pick(&choices)
    }

    fn mass(&mut self, attracts: bool) -> BodyMass {
        match attracts {
            true => BodyMass::Gm(self.number(1.0, EARTH_GM)),
            false => BodyMass::Mass(self.number(100.0, 1e4)),
        }
    }

    /// A place in orbit, in the air, on the ground, on the way to a crash or at a body's centre.
    fn placement(&mut self, clearance: f64) -> Placement {
        let parent = if self.dice.chance(0.85) { self.attractor() } else { self.body() };
        let ground = self.gravity.body(parent).map_or(0.0, BodyView::radius) + clearance;
        let up = self.dice.direction();
        let near = |height: f64, velocity| {
            Placement::Relative(parent, StateVector::new(up * (ground + height), velocity))
        };
        match self.dice.below(12) {
            0 => Placement::World(StateVector::new(self.vector(7e3, 1e5), self.vector(0.1, 8.0))),
            1 => near(0.0, DVec3::ZERO),
            2 | 3 => near(self.number(1e-3, 100.0), self.vector(1e-3, 3.0)),
            4 => near(self.number(10.0, 3000.0), DVec3::ZERO),
            5 => near(self.number(10.0, 1000.0), up * -self.number(0.1, 10.0)),
            6 if self.dice.chance(self.hostility) => {
                Placement::Relative(parent, StateVector::default())
            }
            _ => {
                let periapsis = ground.max(500.0) * self.number(1.01, 4.0);
                let orbit = Elements::from_periapsis(periapsis, self.number(1e-3, 1.5))
                    .with_inclination(self.dice.between(0.0, 3.0))
                    .with_node(self.dice.between(0.0, TAU))
                    .with_true_anomaly(self.dice.between(-1.5, 1.5));
                Placement::Orbit(parent, orbit)
            }
        }
    }

    pub fn spawn(&mut self, motion: Motion, attracts: bool) -> Edit {
        let radius = if attracts { self.number(100.0, 2000.0) } else { self.number(1e-3, 0.1) };
        let radius = self.dice.pick(&[radius, radius, 0.0]);
        // With a mass, a body that is spawned with one of these motions attracts.
        let is_held = matches!(motion, Motion::Rails | Motion::Fixed | Motion::Kinematic);
        let is_massless = !attracts && (self.dice.chance(0.1) || is_held);
        let mass = if is_massless { BodyMass::Mass(0.0) } else { self.mass(attracts) };
        let spec = BodySpec::new(motion, mass, self.placement(radius)).with_radius(radius);
        Edit::Spawn(Box::new(spec))
    }

    fn spawn_swarm(&mut self) -> Edit {
        let (parent, step, count) =
            (self.attractor(), self.number(20.0, 200.0), 1 + self.dice.below(8));
        let spec = match self.dice.below(3) {
            0 => SwarmSpec::on_rails(parent),
            1 => SwarmSpec::integrated(step).around(parent),
            _ => SwarmSpec::self_gravitating(step, self.number(10.0, 500.0)).around(parent),
        };
        let centre = StateVector::new(self.vector(1e4, 4e4), self.vector(0.5, 2.0));
        let group = match self.dice.below(4) {
            0 => Particles::belt(count, Belt::new(self.number(8e3, 2e4), self.number(2e4, 5e4))),
            1 => Particles::cluster(count, self.number(100.0, 1000.0), 1e18).with_centre(centre),
            2 => Particles::cloud(count, self.number(1.0, 100.0), 0.1).with_centre(centre),
            _ => Particles::from_states([centre]).with_mass(self.number(1.0, 1e18)),
        };
        Edit::SpawnSwarm(Box::new(spec.with(group).with_seed(self.dice.below(1000) as u64)))
    }

    fn integrator(&mut self) -> Integrator {
        let (step, theta) = (self.span(5.0, 200.0), self.number(0.1, 1.5));
        self.dice.pick(&[
            Integrator::Auto,
            Integrator::Gauss,
            Integrator::leapfrog(step),
            Integrator::tree(step, None),
            Integrator::tree(step, Some(theta)),
        ])
    }

    pub fn collisions(&mut self) -> Edit {
        use CollisionRule::{Bounce, Ignore, Merge, Report};
        let some = Bounce(self.number(0.05, 0.9));
        Edit::SetCollisions(self.dice.pick(&[Ignore, Report, Merge, Bounce(0.0), some]))
    }

    fn force(&mut self) -> NamedForce {
        let (push, from) = (self.vector(1e-7, 0.02), self.gravity.time() + self.span(1.0, 300.0));
        let (brake, late) =
            (Push::Brake(self.dice.magnitude(1e-5, 1e-3)), Push::Late(from.as_secs(), push));
        NamedForce::new(&self.dice.pick(&[
            Push::Steady(push),
            Push::Steady(DVec3::ZERO),
            brake,
            late,
        ]))
    }

    /// A set from noon on 1 January 2000, for an orbit that may soon decay.
    fn element_set(&mut self) -> Box<ElementSet> {
        let (turns, bstar) = self.dice.pick(&[(15.5, 2e-4), (16.4, 0.5), (2.0, 0.0), (1.0, 0.0)]);
        let text = format!(
            "(epoch: (0), mean_motion: {turns:?}, eccentricity: 0.001, inclination: 0.9, node: 2.0, \
             periapsis: 1.0, mean_anomaly: {:?}, bstar: {bstar:?})",
            self.dice.between(0.0, TAU)
        );
        Box::new(ron::from_str(&text).unwrap())
    }

    /// An edit that puts no body in another place or orbit at once.
    pub fn control(&mut self) -> Edit {
        let kind = self.dice.pick(&[6, 7, 22, 22, 24, 25, 26, 27, 31, 32, 45, 46, 52]);
        self.edit(kind)
    }

    /// The variant of `Edit` with this place in its list.
    pub fn edit(&mut self, kind: usize) -> Edit {
        let (body, craft, attractor) = (self.body(), self.craft(), self.attractor());
        let (mover, view) = (self.dice.pick(&[body, craft]), self.gravity.body(craft));
        let (motion, on) = (self.dice.pick(&MOTIONS), self.dice.chance(0.75));
        match kind {
            0 => {
                let attracts = motion == Motion::Massive || (motion != Motion::Craft && !on);
                self.spawn(motion, attracts && motion != Motion::Attached)
            }
            1 => Edit::Despawn(if on { mover } else { self.swarm() }),
            2 => Edit::Impulse(mover, self.aim(1e-3, 5.0)),
            3 => Edit::Place(mover, self.placement(0.1)),
            4 => Edit::SetPosition(
                mover,
                self.vector(6400.0, 1e5) * self.dice.pick(&[1.0, 1.0, 1e20]),
            ),
            5 => Edit::SetVelocity(mover, self.vector(0.01, 12.0)),
            6 => Edit::SetOrientation(body, self.orientation()),
            7 => Edit::SetSpin(body, self.vector(1e-5, 0.02)),
            8 => Edit::SetMass(
                body,
                self.mass(self.gravity.body(body).is_some_and(|it| it.gm() > 0.0)),
            ),
            9 => Edit::SetRadius(body, self.number(1.0, EARTH_RADIUS)),
            10 => Edit::SetMotion(mover, motion),
            11 => Edit::SetUnits(self.dice.pick(&[
                Units::Si,
                Units::Km,
                Units::Au,
                Units::Dimensionless,
            ])),
            12 => Edit::SetScale(WorldScale::new(self.number(1.0, 1e6), self.number(1.0, 1e30))),
            13 => Edit::SetEpoch(on.then(|| Epoch::J2000 + self.span(1.0, 1e6))),
            14 => Edit::SetIntegrator(self.integrator()),
            15 => Edit::SetSoftening(if on { self.number(500.0, 3000.0) } else { 0.0 }),
            16 => Edit::SetRelativity(on),
            17 => self.collisions(),
            18 => Edit::PutOnRails(mover, attractor),
            19 => {
                let glider = self.body_that(|body| body.motion() == Motion::Kinematic);
                Edit::Glide(glider, self.vector(1e3, 5e4), self.span(10.0, 1000.0))
            }
            20 => Edit::Attach(mover, self.body()),
            21 => Edit::Detach(
                self.body_that(|it| matches!(it.motion(), Motion::Attached | Motion::Sgp4)),
            ),
            22 => Edit::SetThrust(craft, on.then(|| self.thrust())),
            23 => Edit::SetDryMass(craft, view.map_or(1.0, BodyView::mass) * self.number(0.3, 1.0)),
            24 => Edit::Plan(mover, self.maneuver()),
            25 => {
                let planned = view.and_then(|craft| craft.plan().first().copied());
                Edit::Cancel(craft, planned.unwrap_or_else(|| self.maneuver()))
            }
            26 => {
                let mut plan: Vec<_> = (0..self.dice.below(4)).map(|_| self.maneuver()).collect();
                plan.sort_by_key(|maneuver| on.then(|| maneuver.start()));
                Edit::SetPlan(craft, plan)
            }
            27 => Edit::Watch(mover, self.watch()),
            28 => {
                let watched = view.and_then(|craft| craft.watches().first().copied());
                Edit::Unwatch(craft, watched.unwrap_or_else(|| self.watch()))
            }
            29 => {
                let bulge = Oblateness::new(self.number(1e-4, 0.02), self.vector(0.5, 2.0));
                Edit::SetOblateness(attractor, on.then_some(bulge))
            }
            30 => {
                let air = Atmosphere::new(self.number(1e5, 1e11), self.number(5.0, 100.0));
                Edit::SetAtmosphere(attractor, on.then_some(air))
            }
            31 => Edit::SetDragArea(craft, self.number(1e-6, 0.1)),
            32 => Edit::SetForce(body, self.force()),
            33 => {
                let name = if on { Push::NAME } else { "" };
                Edit::RemoveForce(self.body_that(|body| !body.forces().is_empty()), name.into())
            }
            34 => self.spawn_swarm(),
            35 => Edit::Promote(self.swarm(), self.dice.pick(&[0, 0, 1, 2, usize::MAX]), motion),
            36 => Edit::RemoveParticle(self.swarm(), self.dice.pick(&[0, 1, 2, usize::MAX])),
            37 => Edit::HandOver(craft, self.body()),
            38 => {
                let (position, velocity) = (self.vector(0.01, 1.0), self.vector(1e-4, 0.01));
                let (orientation, spin) = (self.orientation(), self.vector(1e-4, 0.02));
                let anchor = self.craft();
                Edit::PlaceInFrame(
                    craft,
                    anchor,
                    LocalState { position, velocity, orientation, spin },
                )
            }
            39 => Edit::FollowSgp4(craft, attractor, self.element_set()),
            40 => {
                let kind = self.dice.pick(&[SystemKind::Nested, SystemKind::Isolated]);
                Edit::SetSystem(attractor, on.then_some(kind))
            }
            41 => {
                let paces = [
                    RailsPace::Natural,
                    RailsPace::Gm(self.number(1e3, 1e6)),
                    RailsPace::Period(self.span(1e3, 1e5)),
                ];
                let body = self.body_that(|body| body.motion() == Motion::Rails);
                Edit::SetRailsPace(body, self.dice.pick(&paces))
            }
            42 => Edit::MuteApsides(mover, on),
            _ => {
                let ship = self.body_that(|body| !body.vessel().parts().is_empty());
                let ship = self.dice.pick(&[ship, ship, ship, craft]);
                self.ship_edit(kind, ship)
            }
        }
    }

    /// Stages and parts of all kinds. Their torques are small, or a spin would ask for real work.
    fn vessel(&mut self) -> Vessel {
        let mut stage = || {
            let (dry, thrust) = (self.number(100.0, 1000.0), self.number(5.0, 300.0));
            let stage =
                Stage::new(dry * self.number(1.01, 5.0), dry, thrust, self.number(100.0, 400.0));
            if self.dice.chance(0.3) { stage.with_isp_at(1e8, 90.0) } else { stage }
        };
        let mut vessel =
            Vessel::staged([stage(), stage(), stage()].into_iter().take(self.dice.below(4)));
        for name in ["a", "b", "c"].into_iter().take(self.dice.below(4)) {
            let part = Part::new(name, self.number(1.0, 100.0))
                .at(self.vector(1e-9, 1e-7))
                .with_fuel(self.number(1.0, 50.0));
            let part = match self.dice.below(5) {
                0 => part.with_parachute(
                    Parachute::new(self.number(1e-5, 1e-3)).opening_at(self.number(0.1, 30.0)),
                ),
                1 => part.with_wing(self.number(1e-7, 1e-5), self.vector(0.5, 2.0)),
                2 => part.with_engine(RocketEngine::thruster(
                    self.number(0.01, 1.0),
                    200.0,
                    self.vector(0.5, 2.0),
                )),
                3 => part.with_engine(
                    RocketEngine::new(self.number(1.0, 30.0), 300.0).pushing(self.vector(0.5, 2.0)),
                ),
                _ => {
                    part.with_drag_area(self.number(1e-6, 1e-4)).in_stage(self.dice.below(3) as u32)
                }
            };
            vessel = vessel.with(if self.dice.chance(0.2) {
                part.on(self.dice.pick(&["a", "b", "stage 1"]))
            } else {
                part
            });
        }
        vessel.staging_on_command(self.dice.chance(0.2))
    }

    /// The variant of `Edit` with this place in its list, from `SetFeels` on.
    pub fn ship_edit(&mut self, kind: usize, ship: BodyId) -> Edit {
        let (body, planet, on) = (self.body(), self.attractor(), self.dice.chance(0.75));
        match kind {
            43 => Edit::SetFeels(ship, if on { Feels::Primary } else { Feels::All }),
            44 => Edit::SetVessel(ship, Box::new(self.vessel())),
            45 => Edit::SetThrottle(ship, if on { self.number(0.1, 1.0) } else { 0.0 }),
            46 => {
                let steering = Steering::new(self.vector(0.1, 1.0), self.vector(0.1, 1.0));
                Edit::SetSteering(ship, if on { Steering::NONE } else { steering })
            }
            47 => Edit::DropStage(ship),
            48 => Edit::DropPart(ship, self.dice.pick(&["a", "b", "stage 2"]).into()),
            49 => Edit::SetParachutes(ship, on),
            50 => Edit::Join(ship, self.craft()),
            51 => {
                let moments = DVec3::from_array([(); 3].map(|()| self.number(0.01, 0.02)));
                let inertia = Inertia::new(moments).with_torque(self.dice.magnitude(1e-7, 1e-5));
                Edit::SetInertia(self.dice.pick(&[ship, ship, body]), on.then_some(inertia))
            }
            52 => {
                let along = self.vector(0.5, 2.0);
                let holds = [
                    Hold::RETROGRADE,
                    Hold::SURFACE_PROGRADE,
                    Hold::UP,
                    Hold::Orbital(along),
                    Hold::Fixed(along),
                    Hold::Target(body),
                ];
                Edit::SetHold(ship, on.then_some(self.dice.pick(&holds)))
            }
            53 => {
                let site = Site::new(self.dice.between(-1.6, 1.6), self.number(0.1, 6.0));
                Edit::PlaceAt(
                    ship,
                    planet,
                    if on { site } else { site.with_height(self.number(1e-3, 1.0)) },
                )
            }
            54 => Edit::SetLandingSpeed(ship, on.then(|| self.number(1e-3, 3.0))),
            55 => match self.collisions() {
                Edit::SetCollisions(rule) => Edit::SetOwnCollisions(body, on.then_some(rule)),
                other => other,
            },
            56 => {
                let ground = Ground::new().with_flattening(if self.dice.chance(0.5) {
                    0.0
                } else {
                    self.number(1e-3, 0.1)
                });
                let hills = Hills::new(self.number(0.1, 20.0), self.number(3.0, 50.0));
                Edit::SetGround(
                    planet,
                    Box::new(if on { ground.with_terrain(&hills) } else { ground }),
                )
            }
            58 => {
                let (altitude, other) =
                    (self.number(50.0, 3000.0), self.known[self.dice.below(self.known.len())]);
                let tasks = [
                    Task::Ascend(altitude, on.then(|| self.number(0.1, 3.0))),
                    Task::Execute,
                    Task::Transfer(planet, altitude),
                    Task::Land,
                    Task::LandAt(Site::new(self.number(0.1, 1.5), self.number(0.1, 3.0))),
                    Task::Rendezvous(other),
                    Task::Dock(other),
                    Task::KeepOrbit(altitude, self.number(1.0, 20.0)),
                    Task::Coast(WorldTime::from_secs(self.number(1.0, 1e4))),
                ];
                Edit::SetAutopilot(
                    body,
                    (0..self.dice.below(4))
                        .map(|_| tasks[self.dice.below(tasks.len())].clone())
                        .collect(),
                )
            }
            60 => {
                let terms =
                    [(2, 0, -self.number(1e-5, 1e-3), 0.0), (3, 2, 1e-6, self.number(1e-7, 1e-5))];
                let field = bevy_orrery::gravity::Harmonics::new(self.number(1e3, 2e3), terms);
                Edit::SetHarmonics(planet, on.then(|| Box::new(field)))
            }
            61 => {
                let (swing, spin) = (self.number(1e-9, 1e-6), self.number(1e-6, 1e-4));
                let model = bevy_orrery::gravity::RotationModel::new(
                    [0.0, swing, 0.0],
                    [1.2, 0.0, 0.0],
                    [0.0, spin, 0.0],
                );
                let model = model.with_term([0.0, self.number(1e-6, 1e-4), 0.0], [0.01; 3]);
                Edit::SetRotationModel(self.dice.pick(&[planet, body]), on.then(|| Box::new(model)))
            }
            62 => {
                let other = self.known[self.dice.below(self.known.len())];
                Edit::SetTidalLock(self.dice.pick(&[planet, body]), on.then_some(other))
            }
            59 => {
                // A game cannot make these, but a file can hold them.
                let progress = self.dice.pick(&[
                    "(Done)",
                    "(Failed(Stuck))",
                    "(Waits(900000000000000000000000, [7, 255]))",
                ]);
                Edit::NoteProgress(body, ron::from_str(progress).unwrap())
            }
            _ => {
                let layers = [
                    (self.number(1.0, 10.0), 1e4),
                    (self.number(10.0, 50.0), self.number(1.0, 1e3)),
                ];
                let profile =
                    AirProfile::new().with_densities(layers.into_iter().take(self.dice.below(3)));
                Edit::SetAirProfile(
                    planet,
                    Box::new(profile.with_top(on.then(|| self.number(20.0, 300.0)))),
                )
            }
        }
    }
}
