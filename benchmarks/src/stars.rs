//! Many star systems on one clock, each beside itself alone.

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::prelude::*;

use crate::{game, reference::YEAR};

const LIGHT_YEAR: f64 = 9.460_730_472_580_8e15;
const AU: f64 = 1.495_978_707e11;
/// About 19 frames.
const WARP: f64 = 1e8;
const ROUNDS: usize = 5;

/// Runs these stars, each with eight planets, for a year. Returns the seconds that took, and each
/// planet's position from its star.
fn year(numbers: std::ops::Range<u32>) -> Result<(f64, Vec<DVec3>)> {
    let mut app = game::empty();
    let world = app.world_mut();
    world.resource_mut::<Clock>().set_time_scale(TimeScale::World(WARP))?;
    let mut pairs = Vec::new();
    for number in numbers {
        let [mass, x, y, z, ..] = game::spread(number + 1);
        let cell = UVec3::new(number % 5, number / 5 % 5, number / 25).as_dvec3();
        let (place, drift) = (cell * 4.0 * LIGHT_YEAR, (DVec3::new(x, y, z) - 0.5) * 4e4);
        let star = Body::massive(2e30 * (0.7 + 0.6 * mass));
        let star = world.spawn((star, WorldPosition(place), WorldVelocity(drift))).id();
        for planet in 0..8 {
            let [shape, tilt, phase, ..] = game::spread(8 * number + planet + 1);
            let orbit = Elements::new(0.4 * AU * libm::pow(1.8, planet.into()), 0.1 * shape)
                .with_inclination(0.05 * tilt)
                .with_mean_anomaly(6.0 * phase);
            let orbit = Orbit::from_elements(orbit).around(star);
            pairs.push((world.spawn((Body::massive(6e24), orbit)).id(), star));
        }
    }
    game::take_edits(&mut app);
    let seconds = game::timed(&mut app, YEAR).seconds;
    let gravity = app.world().resource::<OrbitalGravity>();
    let gaps =
        pairs.iter().map(|&(planet, star)| Some(gravity.body(planet)?.relative_to(star)?.position));
    Ok((seconds, gaps.collect::<Option<_>>().ok_or("a planet is gone")?))
}

pub fn run() -> Result {
    let mut best = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        best = [best[0].min(year(0..10)?.0), best[1].min(year(0..100)?.0)];
    }
    let mut miss = 0.0_f64;
    for (number, together) in (0..).zip(year(0..100)?.1.chunks(8)) {
        let alone = year(number..number + 1)?.1;
        miss = together.iter().zip(alone).map(|(a, b)| a.distance(b)).fold(miss, f64::max);
    }
    println!("Star systems of 9 bodies for a year, under the automatic integrator");
    println!("10 take {:.2} ms and 100 take {:.2} ms", best[0] * 1e3, best[1] * 1e3);
    println!("ten times the systems take {:.1} times as long", best[1] / best[0]);
    println!("a planet is at most {miss:.3} m from where it is with its star alone\n");
    Ok(())
}
