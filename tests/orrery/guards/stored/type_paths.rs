//! The type paths of reflected types, which Bevy's scenes and remote protocol store.

use bevy::reflect::{TypePath, TypeRegistry};
use bevy_orrery::{
    clock, gravity, laws, local_frame, orbit, pilot, prediction, replay, scenario, scene, ship,
    units,
};
#[cfg(feature = "inspector")]
use bevy_orrery::{inspector, viewer};

/// Checks that types, exported by the first module, have the path of the second.
macro_rules! assert_paths {
    ($public:ident, $module:literal, $($name:ident),+) => {
        for (found, name) in [$((<$public::$name>::type_path(), stringify!($name))),+] {
            let found = found.split('<').next().unwrap();
            assert_eq!(found, format!("bevy_orrery::{}::{name}", $module));
        }
    };
}

#[test]
fn each_public_type_keeps_its_path() {
    assert_paths!(clock, "clock::control", Speed, Driver);
    assert_paths!(clock, "clock::rate", TimeScale);
    assert_paths!(gravity, "engine::body", BodyId, Motion, BodyMass, Placement);
    assert_paths!(gravity, "engine::events", EventKind, Watch, CollisionRule);
    assert_paths!(gravity, "engine::forces::local", Atmosphere);
    assert_paths!(gravity, "engine::forces::oblateness", Oblateness);
    assert_paths!(gravity, "engine::leapfrog::choice", Integrator);
    assert_paths!(local_frame, "engine::local_frame", LocalState);
    assert_paths!(gravity, "gravity", SystemKind, RailsPace);
    assert_paths!(gravity, "gravity::binding", BodyRef);
    assert_paths!(
        gravity,
        "gravity::body",
        Body,
        WorldPosition,
        WorldVelocity,
        WorldOrientation,
        Spin,
        Radius
    );
    assert_paths!(gravity, "gravity::orbit", Orbit);
    assert_paths!(gravity, "gravity", Harmonics, RotationModel, TidalLock);
    #[cfg(feature = "inspector")]
    assert_paths!(inspector, "inspector::panels", InspectorPanel);
    assert_paths!(laws, "laws::law", Every, LawKind);
    assert_paths!(local_frame, "local_frame::frame", WorldState);
    assert_paths!(local_frame, "local_frame::member", InFrame);
    assert_paths!(orbit, "orbit::elements", Elements);
    assert_paths!(orbit, "orbit::lambert", Sense, Branch, Route);
    assert_paths!(orbit, "orbit::maneuver", Aim, Thrust, Maneuver);
    assert_paths!(orbit, "orbit", StateVector);
    assert_paths!(orbit, "orbit::transfer", Apsis);
    #[cfg(feature = "gizmos")]
    assert_paths!(prediction, "prediction::gizmos", PredictionGizmos);
    assert_paths!(prediction, "prediction::line", PredictionLine);
    assert_paths!(prediction, "prediction::path", PathPoint, Ending);
    assert_paths!(prediction, "prediction::request", Predict);
    assert_paths!(replay, "replay::game::identity", Recorded);
    assert_paths!(replay, "replay::resource", ReplayMode);
    assert_paths!(scenario, "scenario::looks", Looks);
    assert_paths!(scenario, "scenario", Scenario);
    assert_paths!(scenario, "scenario::write", ScenarioOptions);
    assert_paths!(scene, "scene::frame", ReferenceFrame);
    #[cfg(feature = "gizmos")]
    assert_paths!(
        scene,
        "scene::gizmos",
        LineColor,
        TrailGizmos,
        OrbitLineGizmos,
        LagrangeMarks,
        LagrangeGizmos
    );
    assert_paths!(scene, "scene::orbit_line", OrbitLine);
    assert_paths!(scene, "scene::origin", FloatingOrigin);
    assert_paths!(scene, "scene::place", ScaleToRadius);
    assert_paths!(scene, "scene::proxy", Proxy);
    assert_paths!(scene, "scene::relative", RelativePosition);
    #[cfg(feature = "render")]
    assert_paths!(scene, "scene::swarm_mesh", NoSwarmMesh);
    assert_paths!(scene, "scene::trail", PathFrame, Trail);
    assert_paths!(scene, "scene::view", SceneAxes, MainView, View);
    assert_paths!(
        ship,
        "ship",
        AirProfile,
        Feels,
        Hold,
        Inertia,
        Landed,
        Parachute,
        Part,
        RocketEngine,
        Site,
        Stage,
        Steering,
        Vessel
    );
    assert_paths!(pilot, "pilot", OwnTask);
    assert!(pilot::Task::<u8>::type_path().starts_with("bevy_orrery::pilot::Task<"));
    assert_paths!(units, "units::epoch", Epoch);
    assert_paths!(units, "units::scale", WorldScale);
    assert_paths!(units, "units::system", Units);
    assert_paths!(units, "units::time", WorldTime);
    #[cfg(feature = "inspector")]
    assert_paths!(viewer, "viewer::labels", Overlay);
}

#[test]
fn the_private_types_inside_public_ones_keep_their_paths() {
    let mut registry = TypeRegistry::new();
    registry.register::<gravity::Orbit>();
    for path in ["bevy_orrery::gravity::orbit::Start", "bevy_orrery::orbit::elements::Anomaly"] {
        assert!(registry.get_with_type_path(path).is_some(), "{path}");
    }
}
