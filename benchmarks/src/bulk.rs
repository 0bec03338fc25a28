//! How the cost of changing every craft in one frame grows with their number.

use std::time::Instant;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{clock::run_tick, gravity::BodyView, prelude::*};

use crate::game;

/// Ten times the craft may cost this many times as much.
const TARGET: f64 = 15.0;
const TRIES: usize = 3;
/// A prime that divides no number of craft, so that its multiples visit each craft once.
const STRIDE: usize = 7919;
const PLANET_RADIUS: f64 = 6.378e6;
const ORBIT_RADIUS: f64 = 7e6;

/// A planet, a station and many craft, in a game at a warp of 1. The craft have no radius, since the
/// search for collisions among them is a cost of its own, which `craft_day` shows.
struct Fleet {
    app: App,
    planet: Entity,
    station: Entity,
    /// In a scattered order.
    craft: Vec<Entity>,
}

/// Places a craft, given its share of the way through the fleet.
type Start = fn(f64) -> Orbit;

fn in_orbit(share: f64) -> Orbit {
    Orbit::from_elements(Elements::new(ORBIT_RADIUS + 1e6 * share, 0.01).with_mean_anomaly(share))
}

/// On the way to the ground, which it meets in the second tick, at an instant of its own.
fn falling(share: f64) -> Orbit {
    let (sin, cos) = libm::sincos(6.0 * share);
    let up = DVec3::new(cos, sin, 0.0);
    Orbit::from_state(up * (PLANET_RADIUS + 21.0 + 10.0 * share), up * -1000.0)
}

impl Fleet {
    /// The fleet after one tick, so that every craft is in the middle of a step.
    fn new(count: usize, start: Start, rule: CollisionRule) -> Result<Self> {
        let mut app = game::empty();
        let world = app.world_mut();
        world.resource_mut::<Clock>().set_time_scale(TimeScale::World(1.0))?;
        world.resource_mut::<OrbitalGravity>().set_collisions(rule);
        let planet = world.spawn((Body::massive(5.972e24), Radius(PLANET_RADIUS))).id();
        let orbit = Orbit::circular(2.0 * ORBIT_RADIUS).around(planet);
        let station = world.spawn((Body::craft().with_mass(4e5), orbit)).id();
        let spawned: Vec<_> = (0..count)
            .map(|index| {
                let orbit = start(index as f64 / count as f64).around(planet);
                world.spawn((Body::craft().with_mass(100.0), orbit)).id()
            })
            .collect();
        let craft = (0..count).map(|index| spawned[index * STRIDE % count]).collect();
        game::take_edits(&mut app);
        app.update();
        Ok(Self { app, planet, station, craft })
    }

    fn orbiting(count: usize) -> Result<Self> {
        Self::new(count, in_orbit, CollisionRule::default())
    }

    fn send(&mut self, edit: impl Fn(Entity) -> Edit<Entity>) {
        let mut gravity = self.app.world_mut().resource_mut::<OrbitalGravity>();
        self.craft.iter().for_each(|&craft| gravity.send(edit(craft)));
    }

    /// Fails unless `holds` is true of each craft, or of its absence.
    fn check(&self, holds: impl Fn(Option<BodyView>) -> bool) -> Result {
        let gravity = self.app.world().resource::<OrbitalGravity>();
        match self.craft.iter().filter(|&&craft| !holds(gravity.body(craft))).count() {
            0 => Ok(()),
            wrong => Err(format!("{wrong} craft are not as the benchmark means them to be").into()),
        }
    }

    /// The milliseconds of a frame with one tick, in which each craft gets an edit.
    fn timed_edit(
        mut self,
        edit: impl Fn(Entity) -> Edit<Entity>,
        took_effect: impl Fn(BodyView) -> bool,
    ) -> Result<f64> {
        let time = millis(|| {
            self.send(edit);
            self.app.update();
        });
        self.check(|craft| craft.is_some_and(&took_effect))?;
        Ok(time)
    }
}

fn millis(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

fn despawn(count: usize) -> Result<f64> {
    let mut fleet = Fleet::orbiting(count)?;
    let time = millis(|| {
        for &craft in &fleet.craft {
            fleet.app.world_mut().despawn(craft);
        }
        fleet.app.update();
    });
    let left = fleet.app.world().resource::<OrbitalGravity>().bodies().len() - 2;
    if left == 0 { Ok(time) } else { Err(format!("{left} craft were not despawned").into()) }
}

fn attach(count: usize, carrier: fn(&Fleet) -> Entity) -> Result<f64> {
    let fleet = Fleet::orbiting(count)?;
    let carrier = carrier(&fleet);
    fleet.timed_edit(|craft| Edit::Attach(craft, carrier), |it| it.motion() == Motion::Attached)
}

fn detach(count: usize) -> Result<f64> {
    let mut fleet = Fleet::orbiting(count)?;
    let station = fleet.station;
    fleet.send(|craft| Edit::Attach(craft, station));
    fleet.app.update();
    fleet.timed_edit(Edit::Detach, |craft| craft.motion() == Motion::Craft)
}

fn merge(count: usize) -> Result<f64> {
    let mut fleet = Fleet::new(count, falling, CollisionRule::Merge)?;
    fleet.check(|craft| craft.is_some())?;
    let time = millis(|| fleet.app.update());
    fleet.check(|craft| craft.is_none())?;
    Ok(time)
}

fn put_on_rails(count: usize) -> Result<f64> {
    let fleet = Fleet::orbiting(count)?;
    let planet = fleet.planet;
    fleet.timed_edit(|craft| Edit::PutOnRails(craft, planet), |it| it.motion() == Motion::Rails)
}

fn watch(count: usize) -> Result<f64> {
    let fleet = Fleet::orbiting(count)?;
    let watch = Watch::Approach(fleet.station);
    fleet.timed_edit(|craft| Edit::Watch(craft, watch), |craft| craft.watches().len() == 1)
}

/// A tick of ten world minutes, in which the station and each craft take new steps.
fn watched_tick(count: usize) -> Result<f64> {
    let mut fleet = Fleet::orbiting(count)?;
    let watch = Watch::Approach(fleet.station);
    fleet.send(|craft| Edit::Watch(craft, watch));
    fleet.app.update();
    fleet.check(|craft| craft.is_some_and(|craft| craft.watches().len() == 1))?;
    let world = fleet.app.world_mut();
    world.resource_mut::<Clock>().set_time_scale(TimeScale::World(36_000.0))?;
    Ok(millis(|| run_tick(world)))
}

/// Gives the milliseconds for a number of craft.
type Measure = fn(usize) -> Result<f64>;

fn table(title: &str, few: usize, rows: &[(&str, Measure)]) -> Result {
    println!("{title:<32}{few:>10}{:>10}{:>8}", 10 * few, "ratio");
    for (name, measure) in rows {
        let best = |count| -> Result<f64> {
            (0..TRIES).try_fold(f64::MAX, |best, _| Ok(best.min(measure(count)?)))
        };
        let (few, many) = (best(few)?, best(10 * few)?);
        let ratio = many / few;
        let verdict = if ratio <= TARGET { "within" } else { "OVER" };
        println!("{name:<32}{few:>10.2}{many:>10.2}{ratio:>8.1}  {verdict} the target of {TARGET}");
    }
    println!();
    Ok(())
}

pub fn run() -> Result {
    let frames: [(&str, Measure); 7] = [
        ("despawned", despawn),
        ("attached to a planet", |count| attach(count, |fleet| fleet.planet)),
        ("attached to one station", |count| attach(count, |fleet| fleet.station)),
        ("detached", detach),
        ("merged into a planet", merge),
        ("put on rails", put_on_rails),
        ("given a watch", watch),
    ];
    table("All craft in one frame, in ms", 2000, &frames)?;
    table("One tick, in ms", 1000, &[("each watching an approach", watched_tick)])
}
