//! Short runs that together reach each of the engine's kernels.

use core::time::Duration;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_orrery::prelude::*;

const BODIES: &str = r#"
    (name: "Sun", gm: 1.3e11, radius: 7e5, j2: 1e-6),
    (name: "Home", gm: 4e5, radius: 6400, parent: "Sun", orbit: (a: 1.5e8), system: Nested, rotation_period: "1 d",
     atmosphere: ("1.2 kg/m^3", 8), harmonics: (6400, [(2, 0, -5e-4, 0), (3, 1, 2e-6, 0)])),
    (name: "Moon", gm: 5e3, radius: 1700, parent: "Home", orbit: (a: 6e4), rotation: Locked),
    (name: "Rock", gm: 1, motion: Rails, parent: "Sun", orbit: (a: 4e8)),
    (name: "Low", mass: 900, motion: Craft, radius: 0.01, drag_area: "4 m^2", parent: "Home", orbit: (a: 6600)),
    (name: "Chute", mass: 90, motion: Craft, drag_area: "40 m^2", parent: "Home", position: (6403, 0, 0)),
    (name: "Far", parent: "Sun", orbit: (a: 2e8), watches: [Approach("Home")]),
    (name: "Rocket", parent: "Moon", site: (5, 9), mass: 800, stages: [(3000, 500, "30 kN", 300)], throttle: 1)"#;

const SWARMS: &str = r#"
    (name: "Belt", parent: "Sun", particles: [Belt(count: 40, inner: 3e8, outer: 4e8)]),
    (name: "Dust", parent: "Sun", motion: Integrated(step: 5), particles: [Belt(count: 40, inner: 3e8, outer: 4e8)])"#;

#[cfg_attr(target_family = "wasm", wasm_bindgen_test::wasm_bindgen_test)]
pub fn each_kernel() {
    let points = (0..100)
        .map(|n| format!(r#"(name: "{n}", gm: 1, position: ({n}e6, {}e6, 0))"#, n * n % 17));
    let points = Vec::from_iter(points).join(",");
    for fields in [
        format!("relativity: true, bodies: [{BODIES}], swarms: [{SWARMS}]"),
        format!("bodies: [{}]", BODIES.replace("system: Nested,", "")),
        format!("integrator: Leapfrog(step: 5), bodies: [{points}]"),
        format!("integrator: Tree(step: 5), bodies: [{points}]"),
    ] {
        let mut app = App::new();
        // Every system runs on this thread.
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, OrreryPlugins));
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
        }
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
        let scenario =
            Scenario::from_ron(&format!("(units: Km, time_scale: World(500), {fields})"));
        scenario.unwrap().load(app.world_mut()).unwrap();
        app.world_mut().resource_mut::<Clock>().set_governor(false);
        (0..4).for_each(|_| app.update());
        let gravity = app.world().resource::<OrbitalGravity>();
        assert!(gravity.time().as_secs() > 20.0);
        let last = gravity.bodies().next_back().unwrap();
        assert!(gravity.predict(last, &Predict::new(WorldTime::from_secs(10.0))).is_ok());
    }
}
