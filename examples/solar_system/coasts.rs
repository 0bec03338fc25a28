//! Where Earth has land.

use bevy::prelude::*;

const COASTS: &str = include_str!("data/coasts.txt");
/// The table's units in a whole turn.
const TURN: i32 = 7200;

/// For each twentieth of a degree of longitude, the latitudes at which a coast crosses it.
pub struct Coasts(Vec<Vec<f32>>);

/// The whole numbers on each line of one of the example's tables.
pub fn rows(table: &str) -> impl Iterator<Item = Vec<i32>> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split(' ').flat_map(str::parse).collect())
}

impl Coasts {
    pub fn read() -> Self {
        let mut crossings = vec![Vec::new(); TURN as usize];
        for ring in rows(COASTS) {
            let mut from = IVec2::from_slice(&ring);
            for step in ring.chunks_exact(2).skip(1).map(IVec2::from_slice) {
                for x in step.x.min(0)..step.x.max(0) {
                    let latitude = from.y as f32 + step.y as f32 * (x as f32 + 0.5) / step.x as f32;
                    crossings[(from.x + x).rem_euclid(TURN) as usize].push(latitude / 20.0);
                }
                from += step;
            }
        }
        crossings.iter_mut().for_each(|meridian| meridian.sort_by(|a, b| b.total_cmp(a)));
        Self(crossings)
    }

    /// The share of land within `reach` degrees of a longitude and latitude. The north pole is at
    /// sea, so there is land after an odd number of coasts on the way from there.
    pub fn land(&self, place: Vec2, reach: f32) -> f32 {
        let samples = [[-0.75, 0.25], [-0.25, -0.75], [0.25, 0.75], [0.75, -0.25]].map(|offset| {
            let Vec2 { x, y } = place + Vec2::from(offset) * reach;
            let meridian = &self.0[((x * 20.0).floor() as i32).rem_euclid(TURN) as usize];
            meridian.partition_point(|&coast| coast > y) % 2
        });
        samples.iter().sum::<usize>() as f32 / 4.0
    }
}
