//! From the pad to a moon's ground in seeded random worlds. `ORRERY_SEEDS=0..200` runs that range.

use super::*;
use crate::random::dice::Dice;
use crate::random::seeds::{self, Outcome, note, require};

struct Globe {
    gravity: f64,
    radius: f64,
    hills: f64,
}

impl Globe {
    fn gm(&self) -> f64 {
        self.gravity * self.radius * self.radius
    }

    /// The delta-v between the ground and an orbit: that of two impulses, and a twentieth for gravity.
    fn climb(&self, altitude: f64) -> f64 {
        let [first, second] = hohmann(self.gm(), self.radius, self.radius + altitude);
        1.05 * ((self.gravity * self.radius).sqrt() + first + second)
    }

    fn fields(&self, dice: &mut Dice) -> String {
        let (gm, Self { radius, hills, .. }) = (self.gm(), self);
        let day = TAU * (radius / self.gravity).sqrt() * dice.between(10.0, 60.0);
        let (count, seed) = (dice.between(10.0, 60.0).round(), dice.below(1000));
        format!(
            r#"gm: {gm:e}, radius: {radius:e}, rotation_period: {day:e},
            terrain: {{"hills": (height: {hills}, count: {count}, seed: {seed})}}"#
        )
    }
}

/// A scenario, and the delta-v that its mission needs by closed forms.
fn world(dice: &mut Dice) -> (String, f64) {
    let radius = dice.magnitude(2e5, 6.5e6);
    let home = Globe {
        gravity: dice.between(3.0, 12.0),
        radius,
        hills: dice.between(0.0, 0.004 * radius).min(5e3),
    };
    let radius = radius * dice.between(0.12, 0.35);
    let gravity = home.gravity * radius / home.radius * dice.between(0.5, 1.0);
    let moon = Globe { gravity, radius, hills: dice.between(0.0, 0.015 * radius).min(6e3) };
    let (axis, e, tilt) =
        (home.radius * dice.magnitude(12.0, 60.0), dice.between(0.0, 0.3), dice.between(0.0, 40.0));

    let scale_height = dice.between(3e3, 9e3).min(0.012 * home.radius);
    let (density, top) =
        (dice.magnitude(0.02, 2.5), if dice.chance(0.7) { 12.5 * scale_height } else { 0.0 });
    let air =
        format!("atmosphere: (density: {density}, scale_height: {scale_height}, top: {top}),");
    let (parking, arrival) =
        (top + home.hills + 0.04 * home.radius, moon.hills + 0.1 * moon.radius);

    let [leave, excess] = hohmann(home.gm(), home.radius + parking, axis);
    let circular = (moon.gm() / (moon.radius + arrival)).sqrt();
    let capture = (excess * excess + 2.0 * circular * circular).sqrt() - circular;
    // Rising through air takes most of the speed that would throw a stone as high.
    let ascent = home.climb(parking) + 0.5 * (2.0 * home.gravity * top).sqrt();
    let need = ascent + leave + capture + moon.climb(arrival);

    // Each stage has a tenth of its mass dry, and gives the same delta-v.
    let (isp, count) = (dice.between(280.0, 400.0), (need / 3000.0).ceil().max(2.0));
    let ratio = libm::exp(1.25 * need / count / (isp * G0));
    let (mut above, mut stages) = (1000.0, Vec::new());
    for _ in 0..count as usize {
        let mass = above * (ratio - 1.0) / (1.0 - 0.1 * ratio);
        above += mass;
        let thrust = above * home.gravity * dice.between(1.5, 2.2);
        stages.insert(
            0,
            format!("(mass: {mass}, dry_mass: {}, thrust: {thrust}, isp: {isp})", 0.1 * mass),
        );
    }
    let (motions, feels) = dice.pick(&[(["Fixed", "Rails"], "Primary"), (["Massive"; 2], "All")]);
    let inertia = dice.pick(&["", "inertia: (1000, 9000, 9000), torque: 3000,"]);
    let [node, periapsis, anomaly, longitude] = [(); 4].map(|()| dice.between(0.0, 360.0));
    let text = format!(
        r#"(bodies: [(name: "Home", motion: {}, {} {}),
        (name: "Moon", motion: {}, parent: "Home", {},
         orbit: (a: {axis}, e: {e}, i: {tilt}, node: {node}, periapsis: {periapsis}, mean_anomaly: {anomaly})),
        (name: "Ship", parent: "Home", site: (latitude: {}, longitude: {longitude}), mass: 1000, drag_area: {},
         feels: {feels}, {inertia} stages: [{}],
         autopilot: [Ascend(altitude: {parking}), Transfer(to: "Moon", altitude: {arrival}), Land])])"#,
        motions[0],
        if top > 0.0 { &air } else { "" },
        home.fields(dice),
        motions[1],
        moon.fields(dice),
        dice.between(-50.0, 50.0),
        libm::cbrt(above * above) / 800.0,
        stages.join(", "),
    );
    (text, need)
}

fn mission(seed: u64) -> Outcome {
    let (text, need) = world(&mut Dice::new(seed));
    note(format_args!("it needs {need:.0} m/s"));
    note(&text);
    let mut game = start_text(&text);
    game.clock().set_governor(true);
    let events = finish_anyhow(&mut game, 1e7);
    let (ship, done) = (body(&game, "Ship"), of_ship(&events, EventKind::TaskDone).count());
    require(done == 3, || format!("after {done} tasks, {}", ship.task_failure().unwrap()))?;
    let landing = of_ship(&events, EventKind::Landing).last().unwrap();
    let speed = landing.ground_velocity().length();
    require(landing.other_name() == Some("Moon") && speed < 3.0, || {
        format!("it lands at {speed:.1} m/s")
    })
}

#[test]
fn rockets_with_a_quarter_to_spare_reach_the_ground_of_a_moon() {
    seeds::run(
        module_path!(),
        "rockets_with_a_quarter_to_spare_reach_the_ground_of_a_moon",
        0..24,
        mission,
    );
}
