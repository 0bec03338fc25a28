//! A planet's ground as square patches on the faces of a cube, finer toward the eye.

use core::f64::consts::{FRAC_PI_4, PI, TAU};

use bevy::math::DVec3;

use crate::engine::{Globe, Site};

/// The cells along a side of a patch.
const CELLS: usize = 12;

/// The vertices along a side. The outermost hang down as a skirt, which hides the gaps between
/// patches of different sizes.
const SIDE: usize = CELLS + 3;

/// A patch is split while the eye is within this many of its widths. A cell then spans under 3°.
const NEARNESS: f64 = 1.8;

/// The same for the widest patches, which are seen from straight above and not at a slant.
const FROM_SPACE: f64 = 7.0;

/// Every patch is at least this deep, so that a planet's limb is round from afar.
const SHALLOWEST: u8 = 2;

/// No patch is deeper. On Earth its cells are then 20 cm wide.
const DEEPEST: u8 = 22;

/// Which patch: a face, and a square of that face's grid of `2^depth` by `2^depth`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    face: u8,
    depth: u8,
    square: [u32; 2],
}

impl Key {
    /// The vertical at a place on the patch, from 0 to 1 each way.
    fn up(self, place: [f64; 2]) -> DVec3 {
        let [x, y] = [0, 1].map(|at| {
            let share = (f64::from(self.square[at]) + place[at]) / f64::from(1 << self.depth);
            libm::tan(FRAC_PI_4 * (2.0 * share - 1.0))
        });
        let axis = |offset: u8| DVec3::AXES[usize::from((self.face + offset) % 3)];
        let sign = if self.face < 3 { 1.0 } else { -1.0 };
        (axis(0) * sign + axis(1) * (x * sign) + axis(2) * y).normalize()
    }

    /// Its width in radians, roughly.
    fn arc(self) -> f64 {
        PI / 2.0 / f64::from(1 << self.depth)
    }

    fn quarters(self) -> [Self; 4] {
        let [x, y] = self.square.map(|at| 2 * at);
        [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|square| Self {
            depth: self.depth + 1,
            square,
            ..self
        })
    }
}

/// The patches that an eye at this place in the body's axes can see. None has cells under `finest`.
pub fn choose(globe: &Globe, eye: DVec3, finest: f64) -> Vec<Key> {
    let lowest = globe.radius * globe.roundness() + globe.relief.lowest().min(0.0);
    let dip = |distance: f64| libm::acos((lowest / distance).min(1.0));
    // The vertical leans from the radius by up to the flattening.
    let horizon = dip(eye.length()) + dip(globe.outer_radius()) + 2.0 * (1.0 - globe.roundness());
    let mut open = Vec::from_iter((0..6).map(|face| Key { face, depth: 0, square: [0; 2] }));
    let mut chosen = Vec::new();
    while let Some(key) = open.pop() {
        let (up, width) = (key.up([0.5; 2]), key.arc() * globe.radius);
        if libm::atan2(up.cross(eye).length(), up.dot(eye)) > horizon + key.arc() {
            continue;
        }
        let nearness = if key.depth < SHALLOWEST + 2 { FROM_SPACE } else { NEARNESS };
        let is_near =
            || eye.distance(globe.position_along(up, globe.height(up))) < nearness * width;
        let can_split = key.depth < DEEPEST && width > 2.0 * finest * CELLS as f64;
        if key.depth < SHALLOWEST || (can_split && is_near()) {
            open.extend(key.quarters());
        } else {
            chosen.push(key);
        }
    }
    chosen
}

/// One point of a patch, in the body's axes.
pub struct Vertex {
    pub position: DVec3,
    pub normal: DVec3,
    /// With the height of the ground there.
    pub site: Site,
    /// On a map of longitude and latitude.
    pub uv: [f32; 2],
}

pub fn vertices(globe: &Globe, key: Key) -> Vec<Vertex> {
    let points = Vec::from_iter((0..SIDE * SIDE).map(|at| {
        let up = key.up([at % SIDE, at / SIDE].map(|step| (step as f64 - 1.0) / CELLS as f64));
        let height = globe.height(up);
        (globe.position_along(up, height), Site::from_up(up).with_height(height))
    }));
    let middle = Site::from_up(key.up([0.5; 2])).longitude();
    let drop =
        key.arc() * globe.radius / CELLS as f64 * (globe.relief.slope().min(1.0) + key.arc() / 8.0);
    let vertex = |outer: usize| {
        let [x, y] = [outer % SIDE, outer / SIDE].map(|step| step.clamp(1, SIDE - 2));
        let at = y * SIDE + x;
        let ((position, site), place) = (points[at], |at: usize| points[at].0);
        let normal = (place(at + 1) - place(at - 1)).cross(place(at + SIDE) - place(at - SIDE));
        // Counted from the middle, so that no cell spans the seam of the map.
        let longitude = middle + (site.longitude() - middle + PI).rem_euclid(TAU) - PI;
        Vertex {
            position: if at == outer { position } else { position - site.up() * drop },
            normal: normal.normalize_or(site.up()),
            site,
            uv: [0.5 + longitude / TAU, 0.5 - site.latitude() / PI].map(|share| share as f32),
        }
    };
    (0..SIDE * SIDE).map(vertex).collect()
}

/// The corners of the triangles of the patch with this place in a mesh.
pub fn indices(patch: usize) -> impl Iterator<Item = u32> {
    let cells =
        (0..SIDE - 1).flat_map(move |y| (0..SIDE - 1).map(move |x| (patch * SIDE + y) * SIDE + x));
    cells.flat_map(|at| {
        [at, at + 1, at + SIDE + 1, at, at + SIDE + 1, at + SIDE].map(|at| at as u32)
    })
}
