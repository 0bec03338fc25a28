//! The Sun, the planets and 21 moons for three years, through the plugin and with REBOUND's IAS15.

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{gravity::SystemKind, prelude::*};

use crate::game::{self, Physics};
use crate::{peer, reference::YEAR};

const SPAN: f64 = 3.0 * YEAR;
/// About 57 frames.
const WARP: f64 = 1e8;
/// The ways take turns and the best of each counts, so that other load on the machine favours none.
const ROUNDS: usize = 3;
/// The tilt of the ecliptic at J2000, in seconds of arc.
const OBLIQUITY: f64 = 84_381.448;

/// A name, its planet, its `GM`, and its position and velocity from that planet.
type Moon = (&'static str, &'static str, f64, [f64; 3], [f64; 3]);

/// At J2000, in km and equatorial axes. Rounded from JPL Horizons.
#[rustfmt::skip]
const MOONS: [Moon; 20] = [
    ("Phobos", "Mars", 0.0007087546, [-1989.5, -8743.0, -3181.9], [1.843207, -0.043105, -1.018332]),
    ("Deimos", "Mars", 9.61557e-05, [10364.3, -15748.3, -13946.0], [1.040924, 0.843450, -0.178939]),
    ("Io", "Jupiter", 5959.916, [399714.2, 114358.2, 61202.8], [-5.397084, 14.968996, 7.040714]),
    ("Europa", "Jupiter", 3202.739, [-561244.4, -319494.3, -158085.8], [7.462297, -10.637562, -4.848763]),
    ("Ganymede", "Jupiter", 9887.834, [-821345.0, -615085.4, -304338.8], [6.987638, -7.557920, -3.527810]),
    ("Callisto", "Jupiter", 7179.289, [325079.7, 1673657.7, 796197.6], [-8.072972, 1.381788, 0.535382]),
    ("Mimas", "Saturn", 2.503524, [140988.0, -116419.9, -2074.6], [9.354336, 11.043717, -1.233696]),
    ("Enceladus", "Saturn", 7.211454, [161709.3, -173142.4, -1183.2], [9.219249, 8.606798, -1.428735]),
    ("Tethys", "Saturn", 41.21108, [217034.5, -199135.9, -9397.7], [7.600760, 8.343473, -1.203983]),
    ("Dione", "Saturn", 73.11637, [228547.9, -299408.8, 2229.2], [7.931828, 6.063575, -1.131174]),
    ("Rhea", "Saturn", 153.9425, [-524762.2, -23099.0, 49542.2], [0.431812, -8.443388, 0.604466]),
    ("Titan", "Saturn", 8978.138, [-946802.8, 824098.4, 27082.2], [-3.561344, -4.045247, 0.584286]),
    ("Iapetus", "Saturn", 120.5121, [-2853778.5, -2271208.8, 160572.4], [1.920770, -2.405398, -0.810764]),
    ("Miranda", "Uranus", 4.319517, [-104300.7, 34893.0, -68892.7], [-3.877761, -0.987632, 5.353953]),
    ("Ariel", "Uranus", 83.46344, [175692.2, -19388.5, -72906.8], [-1.825490, 1.768363, -4.878689]),
    ("Umbriel", "Uranus", 85.09338, [99974.2, 45033.6, -242331.9], [-4.217632, 1.359454, -1.465998]),
    ("Titania", "Uranus", 226.9437, [-63255.0, 127998.7, -411926.9], [-3.525410, 0.597260, 0.717668]),
    ("Oberon", "Uranus", 205.3234, [-560596.2, 144933.5, -72735.7], [-0.574826, -0.701942, 3.017458]),
    ("Triton", "Neptune", 1427.598, [-205673.0, 10023.5, 288878.1], [2.990838, 2.480163, 2.043324]),
    ("Charon", "Pluto", 105.88, [-6837.9, -8796.6, -16123.7], [-0.144326, -0.115989, 0.124457]),
];

fn start(kind: Option<SystemKind>) -> Result<App> {
    let mut app = game::solar_system(Physics::Newtonian, WARP)?;
    let (sin, cos) = libm::sincos((OBLIQUITY / 3600.0).to_radians());
    let ecliptic = |[x, y, z]: [f64; 3]| DVec3::new(x, y * cos + z * sin, z * cos - y * sin);
    for (name, planet, gm, position, velocity) in MOONS {
        let mut gravity = app.world_mut().resource_mut::<OrbitalGravity>();
        let planet = gravity.find(planet).ok_or("a planet is missing")?.entity();
        gravity.send(Edit::SetSystem(planet, kind));
        let orbit = Orbit::from_state(ecliptic(position), ecliptic(velocity)).around(planet);
        app.world_mut().spawn((Name::new(name), Body::massive_gm(gm), orbit));
    }
    game::take_edits(&mut app);
    Ok(app)
}

pub fn run() -> Result {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (mut nested, mut automatic) = (start(Some(SystemKind::Nested))?, start(None)?);
        let theirs = peer::ias15(nested.world().resource(), SPAN)?;
        rounds.push([theirs, game::timed(&mut nested, SPAN), game::timed(&mut automatic, SPAN)]);
    }
    let best = |way: usize| rounds.iter().map(|round| round[way].seconds).fold(f64::MAX, f64::min);
    let app = start(None)?;
    let gravity = app.world().resource::<OrbitalGravity>();
    let number = |name| gravity.bodies().position(|body| body.name() == name).unwrap_or(0);
    let pairs = MOONS.iter().map(|moon| (moon.0, moon.1)).chain([("Moon", "Earth")]);
    println!("The Sun, the planets and 21 moons for 3 years, best of {ROUNDS}");
    println!("{:<12}{:>8.3} s", "IAS15", best(0));
    for (way, label) in [(1, "Nested"), (2, "Auto")] {
        let misses = pairs.clone().map(|(moon, planet)| {
            let [ours, theirs] = [way, 0].map(|way| &rounds[0][way].positions);
            let gap = |all: &[DVec3]| all[number(moon)] - all[number(planet)];
            (1000.0 * gap(ours).distance(gap(theirs)), moon)
        });
        let (miss, moon) = misses.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        let (seconds, ratio) = (best(way), best(0) / best(way));
        println!(
            "{label:<12}{seconds:>8.3} s, {ratio:.1} times as fast; {moon} is furthest off, by {miss:.1} m"
        );
    }
    println!();
    Ok(())
}
