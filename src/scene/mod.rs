//! From world space to Bevy's `Transform`: the floating origin, the scene scale, and lines.
//!
//! Everything here only reads the simulation, and none of it needs a renderer.

#[cfg(feature = "gizmos")]
mod canvas;
mod frame;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(feature = "render")]
mod ground;
#[cfg(any(feature = "gizmos", feature = "render"))]
mod layers;
mod light;
mod orbit_line;
mod origin;
mod place;
mod proxy;
mod pull_in;
mod relative;
mod sets;
mod sky;
#[cfg(feature = "render")]
mod sky_plugin;
#[cfg(feature = "render")]
mod stars;
mod swarm;
#[cfg(feature = "render")]
mod swarm_mesh;
mod trail;
#[cfg(feature = "render")]
mod veil;
mod view;
mod view_frame;

use bevy::{prelude::*, transform::TransformSystems};

pub use frame::ReferenceFrame;
#[cfg(feature = "gizmos")]
pub use gizmos::{LagrangeGizmos, LagrangeMarks, LineColor, OrbitLineGizmos, TrailGizmos};
#[cfg(feature = "render")]
pub use ground::{DrawnBy, GroundMesh, GroundOf};
pub use light::Starlight;
pub use orbit_line::OrbitLine;
pub use origin::{FloatingOrigin, OriginShifted};
pub use place::ScaleToRadius;
pub use proxy::{Proxy, ProxyAppeared};
pub use relative::{BodySpace, RelativePosition};
pub use sets::SceneSystems;
#[cfg(feature = "render")]
pub use sky_plugin::OrrerySkyPlugin;
#[cfg(feature = "render")]
pub use stars::StarField;
pub use swarm::SwarmPoints;
#[cfg(feature = "render")]
pub use swarm_mesh::NoSwarmMesh;
pub use trail::{PathFrame, Trail};
#[cfg(feature = "render")]
pub use veil::{AtmosphereRim, Eclipses};
pub use view::{MainView, SceneAxes, SceneError, View};

#[cfg(feature = "gizmos")]
pub(crate) use canvas::{Canvas, facing};
pub(crate) use frame::Reference;
pub(crate) use proxy::Subjects;
pub(crate) use sky::ShownSky;
pub(crate) use view::has_own_scale;

use crate::clock::Inboxes;
use crate::gravity::{ApplyEdits, GravityPlugin};
use crate::plugin::require;

/// Spawns the main [`View`] and places entities in it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct OrreryScenePlugin;

/// Builds the [`OrreryScenePlugin`], as far as it knows of no neighbour.
pub(crate) fn build(app: &mut App) {
    require::<GravityPlugin>(app);
    Inboxes::add::<OriginShifted>(app);
    app.world_mut().spawn(MainView);
    #[cfg(any(feature = "gizmos", feature = "render"))]
    layers::add(app);
    app.init_resource::<place::Resized>()
        .add_observer(origin::rescue)
        .configure_sets(
            PostUpdate,
            (SceneSystems::Origin, SceneSystems::Place, SceneSystems::Lines)
                .chain()
                .after(ApplyEdits)
                .before(TransformSystems::Propagate),
        )
        .add_systems(First, place::restore_scales)
        .add_systems(
            PostUpdate,
            (
                (relative::follow_bodies, origin::follow).chain().in_set(SceneSystems::Origin),
                (proxy::keep_up, place::place_proxies).chain().in_set(SceneSystems::Place),
                (place::place, place::check_parents).in_set(SceneSystems::Place),
                (orbit_line::trace, trail::extend, sky::forget_the_past)
                    .chain()
                    .in_set(SceneSystems::Lines),
            ),
        );
}

/// Adds the drawing that the app's other plugins support. Only the first call has any effect.
#[cfg(any(feature = "gizmos", feature = "render"))]
pub(crate) fn finish(app: &mut App) {
    #[derive(Resource)]
    struct Finished;

    if app.world().contains_resource::<Finished>() {
        return;
    }
    app.insert_resource(Finished);
    #[cfg(feature = "gizmos")]
    gizmos::add_if_supported(app);
    #[cfg(feature = "render")]
    swarm_mesh::add_if_supported(app);
    #[cfg(feature = "render")]
    ground::add_if_supported(app);
}
