//! What the search for contacts costs among many craft that have radii.

use bevy::prelude::*;
use bevy_orrery::{orbit::ElementSet, prelude::*, units::Epoch};

use crate::{child, game, peer::Outcome};

const DAY: f64 = 86_400.0;
const ROUNDS: usize = 3;
const SATELLITES: u32 = 30_000;

pub fn craft() -> Result {
    let mut best = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        for (best, radius) in best.iter_mut().zip(["0", "0.01"]) {
            *best = best.min(Outcome::parse(&child::run("day", 1, &["5000", radius])?)?.seconds);
        }
    }
    println!("5,000 craft in low orbit for a day, on one thread, best of {ROUNDS}");
    println!("{:.2} s as points, and {:.2} s with radii of 10 m", best[0], best[1]);
    println!("radii take {:.2} times as long\n", best[1] / best[0]);
    Ok(())
}

pub fn satellites() -> Result {
    println!("{SATELLITES} satellites under SGP4 with radii of 10 m for a day, on two threads");
    println!("{}", child::run("satellites", 2, &[])?);
    Ok(())
}

/// The element set of a satellite that is 400 to 1,400 km up.
fn element_set(number: u32) -> Result<ElementSet> {
    let [height, shape, tilt, node, periapsis, phase] = game::spread(number);
    let (turns, e) = (15.5 - 2.8 * height, (50_000.0 * shape) as u32);
    let [i, node, periapsis, phase] =
        [30.0 + 70.0 * tilt, 359.0 * node, 359.0 * periapsis, 359.0 * phase];
    let lines = [
        "1 00001U 00001A   00001.50000000  .00000000  00000-0  10000-4 0    1".into(),
        format!("2 00001 {i:8.4} {node:8.4} {e:07} {periapsis:8.4} {phase:8.4} {turns:11.8}    1"),
    ];
    let [one, two] = lines.map(|line| {
        let value = |it: char| it.to_digit(10).unwrap_or(u32::from(it == '-'));
        format!("{line}{}", line.chars().map(value).sum::<u32>() % 10)
    });
    Ok(ElementSet::from_tle(&one, &two)?)
}

#[derive(Resource, Default)]
struct Impacts(usize);

/// Flies the satellites, in a process of their own.
pub fn fly_satellites(_: &[String]) -> Result {
    let mut app = game::solar_system(game::Physics::Newtonian, 1e5)?;
    let count = |mut events: MessageReader<OrbitEvent>, mut impacts: ResMut<Impacts>| {
        impacts.0 += events.read().filter(|event| event.kind() == EventKind::Impact).count();
    };
    app.init_resource::<Impacts>().add_systems(Update, count);
    let world = app.world_mut();
    let mut gravity = world.resource_mut::<OrbitalGravity>();
    gravity.set_epoch(Epoch::J2000);
    let earth = gravity.find("Earth").ok_or("there is no Earth")?.entity();
    for number in 1..=SATELLITES {
        let satellite = world.spawn((Body::craft(), Radius(0.01))).id();
        let follow = Edit::FollowSgp4(satellite, earth, Box::new(element_set(number)?));
        world.resource_mut::<OrbitalGravity>().send(follow);
    }
    game::take_edits(&mut app);
    let seconds = game::timed(&mut app, DAY).seconds;
    let gravity = app.world().resource::<OrbitalGravity>();
    let left = gravity.bodies().filter(|body| body.motion() == Motion::Sgp4).count();
    println!(
        "{seconds:.1} s, with {} contacts; {left} still follow SGP4",
        app.world().resource::<Impacts>().0
    );
    Ok(())
}
