//! The solar system with its moons, fields and asteroids, through the plugin.

use bevy::prelude::*;
use bevy_orrery::prelude::*;

use crate::{game, reference::YEAR};

const YEARS: f64 = 10.0;
/// About three weeks in a frame.
const WARP: f64 = 1e8;
const ROUNDS: usize = 3;

pub fn run() -> Result {
    let mut best = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        for (name, best) in ["solar_system_full", "solar_system"].into_iter().zip(&mut best) {
            let mut app = game::empty();
            Scenario::built_in(name)?.load(app.world_mut())?;
            app.world_mut().resource_mut::<Clock>().set_time_scale(TimeScale::World(WARP))?;
            game::take_edits(&mut app);
            *best = best.min(game::timed(&mut app, YEARS * YEAR).seconds);
        }
    }
    println!("solar_system_full for {YEARS} years, best of {ROUNDS}");
    println!(
        "{:.2} years a second, at {:.0} times the cost of solar_system\n",
        YEARS / best[0],
        best[0] / best[1]
    );
    Ok(())
}
