//! Surfaces that need no image file. All are made up, but for Earth's coasts.

use core::f32::consts::{PI, TAU};

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::{chores::breathe, coasts::Coasts};

/// The outer edge of Saturn's A ring, in its radii.
pub const RINGS_EDGE: f32 = 2.27;

/// A number from 0 to 1 for each point of a lattice.
fn random(cell: IVec3) -> f32 {
    let mixed = cell.as_uvec3().wrapping_mul(UVec3::new(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
    let stir = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    (stir(stir(mixed.x ^ mixed.y ^ mixed.z)) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise around 0, within about ±0.5, with this many sizes of detail.
fn noise(mut point: Vec3, octaves: u32) -> f32 {
    let (mut sum, mut weight) = (0.0, 0.6);
    for _ in 0..octaves {
        let (cell, part) = (point.floor().as_ivec3(), point - point.floor());
        let part = part * part * (3.0 - 2.0 * part);
        let along = |y, z| {
            random(cell + IVec3::new(0, y, z)).lerp(random(cell + IVec3::new(1, y, z)), part.x)
        };
        let across = |z| along(0, z).lerp(along(1, z), part.y);
        sum += weight * (across(0).lerp(across(1), part.z) - 0.5);
        (point, weight) = (point.yzx() * 2.03 + 7.1, weight * 0.56);
    }
    sum
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    SmoothStepCurve.sample_clamped((value - from) / (to - from))
}

/// One row of an image whose sRGB and opacity are a function of the place, from 0 to 1 each way.
fn row(size: UVec2, y: u32, color: &impl Fn(Vec2) -> Vec4) -> impl Iterator<Item = u8> {
    let places = (0..size.x).map(move |x| (UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2());
    places.flat_map(|place| (color(place) * 255.0).to_array().map(|part| part as u8))
}

fn image_of(size: UVec2, texels: Vec<u8>) -> Image {
    let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    Image::new(size, TextureDimension::D2, texels, format, usage)
}

fn image(size: UVec2, color: impl Fn(Vec2) -> Vec4) -> Image {
    image_of(size, (0..size.y).flat_map(|y| row(size, y, &color)).collect())
}

/// The larger deserts and Greenland's ice as a likeness: a longitude and latitude, and how far each reaches.
const DESERTS: [[f32; 4]; 8] = [
    [10.0, 23.0, 34.0, 11.0],
    [48.0, 25.0, 18.0, 14.0],
    [64.0, 38.0, 16.0, 12.0],
    [96.0, 40.0, 22.0, 9.0],
    [132.0, -25.0, 20.0, 10.0],
    [19.0, -25.0, 9.0, 9.0],
    [-110.0, 34.0, 10.0, 13.0],
    [-69.0, -32.0, 5.0, 20.0],
];
const GREENLAND: [f32; 4] = [-42.0, 74.0, 22.0, 14.0];

/// Real coasts, with a made-up climate and weather.
fn earth(point: Vec3, coasts: &Coasts) -> Vec3 {
    let place = Vec2::new(ops::atan2(point.y, point.x), ops::asin(point.z)).map(f32::to_degrees);
    let from =
        |[x, y, wide, tall]: [f32; 4]| ((place - Vec2::new(x, y)) / Vec2::new(wide, tall)).length();
    let (land, rough) = (coasts.land(place, 0.09), noise(point * 9.0, 5));
    let mut ground = Vec3::new(0.03, 0.13, 0.33)
        .lerp(Vec3::new(0.05, 0.27, 0.43), 0.5 * coasts.land(place, 0.6));
    if land > 0.0 {
        let dry = ramp(1.2, 0.6, DESERTS.map(from).into_iter().fold(9.0, f32::min) + rough);
        let green = Vec3::new(0.2, 0.36, 0.15)
            .lerp(Vec3::new(0.42, 0.42, 0.32), ramp(52.0, 72.0, place.y.abs()));
        let soil = green.lerp(Vec3::new(0.76, 0.65, 0.44), dry) * (1.0 + 0.5 * rough);
        let ice = ramp(1.0, 0.85, from(GREENLAND) + 0.3 * rough).max(ramp(-58.0, -62.0, place.y));
        ground = ground.lerp(soil.lerp(Vec3::splat(0.93), ice), land);
    }
    ground = ground.lerp(Vec3::splat(0.9), ramp(78.0, 80.0, place.y + 14.0 * rough));
    let wind = Vec3::new(4.0, 4.0, 8.0) * point + 1.5 * noise(point * 3.0, 2);
    ground.lerp(Vec3::ONE, (0.85 - 0.4 * land) * ramp(0.08, 0.3, noise(wind + 20.0, 7)))
}

fn giant(point: Vec3, color: Vec3, contrast: f32) -> Vec3 {
    let latitude = point.z + 0.05 * contrast * noise(point * Vec3::new(7.0, 7.0, 16.0), 4);
    let belts = noise(Vec3::new(0.3, 0.7, latitude * 9.0), 4) * contrast;
    color.lerp(Vec3::splat(0.95), (2.5 * belts).clamp(0.0, 0.8))
        + belts.min(0.0) * Vec3::new(0.7, 1.0, 1.1)
}

fn jupiter(point: Vec3, color: Vec3) -> Vec3 {
    let spot = ((point - Vec3::new(0.93, 0.0, -0.37)) * Vec3::new(1.0, 1.0, 1.8)).length();
    giant(point, color, 1.0).lerp(Vec3::new(0.74, 0.38, 0.25), ramp(0.16, 0.1, spot))
}

/// Dark plains, and craters of three sizes with bright rims.
fn rock(point: Vec3, color: Vec3) -> Vec3 {
    let mut light =
        1.0 - 0.35 * ramp(0.02, 0.14, noise(point * 1.7, 6)) + 0.3 * noise(point * 24.0, 4);
    for cells in [5.0, 13.0, 31.0] {
        let (cell, part) = ((point * cells).floor().as_ivec3(), (point * cells).fract_gl());
        let [x, y, z] = [1, 2, 3].map(|n| random(cell + 100 * n));
        let radii = part.distance(0.35 + 0.3 * Vec3::new(x, y, z)) / (0.12 + 0.16 * random(cell));
        light += 0.3 * ramp(0.25, 0.0, (radii - 0.95).abs()) - 0.15 * ramp(0.9, 0.6, radii);
    }
    color * light * 0.9
}

fn mars(point: Vec3, color: Vec3) -> Vec3 {
    let ice = ramp(0.965, 0.975, point.z.abs() + 0.06 * noise(point * 8.0, 4));
    rock(point + 4.0, color).lerp(color, 0.3).lerp(Vec3::splat(0.92), ice)
}

/// Paints a body's map in longitude and latitude.
pub async fn of(name: String, color: Color) -> Image {
    let coasts = (name == "Earth").then(Coasts::read);
    let (width, paint): (u32, fn(Vec3, Vec3) -> Vec3) = match &*name {
        "Earth" => (2048, rock),
        "Mars" => (1024, mars),
        "Jupiter" => (1024, jupiter),
        "Saturn" => (512, |point, color| giant(point, color, 0.45)),
        "Venus" | "Uranus" | "Neptune" | "Titan" => (512, |point, color| giant(point, color, 0.2)),
        "Moon" | "Mercury" | "Pluto" => (1024, rock),
        _ => (512, rock),
    };
    let color = |place: Vec2| {
        let (ring, height) = ops::sin_cos(place.y * PI);
        let point = (Vec2::from_angle(place.x * TAU) * ring).extend(height);
        coasts
            .as_ref()
            .map_or_else(|| paint(point, color.to_srgba().to_vec3()), |coasts| earth(point, coasts))
            .extend(1.0)
    };
    let (size, mut texels) = (UVec2::new(width, width / 2), Vec::new());
    for y in 0..size.y {
        texels.extend(row(size, y, &color));
        breathe().await;
    }
    image_of(size, texels)
}

/// Saturn's C, B and A rings from above, with the planet's shadow toward −X.
pub fn rings() -> Image {
    image(UVec2::splat(1024), |place| {
        let point = (2.0 * place - 1.0) * RINGS_EDGE;
        let radius = point.length();
        let between = |inner: f32, outer: f32| {
            ramp(inner - 0.01, inner, radius) * ramp(outer, outer - 0.01, radius)
        };
        let cover = 0.22 * between(1.24, 1.53)
            + 0.92 * between(1.53, 1.95)
            + 0.08 * between(1.95, 2.03)
            + 0.65 * between(2.03, 2.21)
            + 0.5 * between(2.23, RINGS_EDGE);
        let grooves = 1.0 + 0.45 * noise(Vec3::X * radius * 22.0, 3);
        let shade = if point.x < 0.0 {
            ramp(0.98, 1.02, (point * Vec2::new(0.4, 1.0)).length())
        } else {
            1.0
        };
        (Vec3::new(0.86, 0.79, 0.66) * grooves * shade.max(0.08)).extend(cover)
    })
}

pub fn glow() -> Image {
    image(UVec2::splat(256), |place| {
        let radius = (2.0 * place - 1.0).length();
        let light = ramp(1.0, 0.0, radius) * 0.22 / (radius + 0.08);
        (Vec3::new(1.0, 0.78, 0.45) * light).extend(1.0)
    })
}
