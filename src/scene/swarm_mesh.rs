//! Draws each swarm as one mesh of points.

use core::iter::repeat_n;

use bevy::camera::visibility::{NoAutoAabb, NoFrustumCulling, VisibilitySystems};
use bevy::light::NotShadowCaster;
use bevy::math::bounding::Aabb3d;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

use super::{SceneSystems, SwarmPoints, swarm::Lens};
use crate::engine::{BodyId, Particles};
use crate::gravity::{Swarm, SwarmView};
use crate::units::WorldTime;

/// Keeps the plugin from drawing a [`Swarm`], for a game that draws its [`SwarmPoints`] itself.
/// Add it when the swarm is spawned or has [`Appeared`](crate::gravity::Appeared).
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct NoSwarmMesh;

/// What a swarm's mesh holds.
#[derive(Component)]
struct Drawn {
    mesh: Handle<Mesh>,
    /// The count of restores, the swarm, and how many particles it had.
    cast: (u64, BodyId, usize),
    /// The start of its step, the moment shown and the view.
    shot: (WorldTime, (WorldTime, Lens)),
}

/// The material that the plugin made for a swarm, as opposed to one of the game's.
#[derive(Component)]
struct Stock(AssetId<StandardMaterial>);

/// Call it once all plugins are built, so that their order does not matter.
pub(super) fn add_if_supported(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<Assets<Mesh>>()
        && world.contains_resource::<Assets<StandardMaterial>>()
    {
        let draw = draw
            .in_set(SceneSystems::Place)
            .before(bevy::asset::AssetEventSystems)
            .before(VisibilitySystems::VisibilityPropagate);
        app.add_systems(PostUpdate, draw).add_observer(undress);
    }
}

fn color(group: &Particles) -> LinearRgba {
    Srgba::from_f32_array(group.srgba()).into()
}

/// The colour of all particles, if they have only one. Colours by vertex more than double a mesh.
fn shared_color(swarm: SwarmView) -> Option<LinearRgba> {
    let first = color(swarm.groups().first()?);
    swarm.groups().iter().all(|group| color(group) == first).then_some(first)
}

/// A mesh with all but the positions.
fn blank(swarm: SwarmView) -> Mesh {
    let mut mesh = Mesh::new(PrimitiveTopology::PointList, default());
    if shared_color(swarm).is_none() {
        let colors = (swarm.groups().iter())
            .flat_map(|group| repeat_n(color(group).to_f32_array(), group.count()));
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, colors.collect::<Vec<_>>());
    }
    if swarm.count() < swarm.swarm.count() {
        mesh.insert_indices(Indices::U32(swarm.indices().map(|index| index as u32).collect()));
    }
    // Bevy sorts by the centre of this box, and would otherwise search every point for it.
    mesh.final_aabb = Some(Aabb3d::new(Vec3::ZERO, Vec3::ZERO));
    mesh
}

fn fill(mesh: &mut Mesh, swarm: SwarmView, points: &SwarmPoints) {
    let mut positions = match mesh.remove_attribute(Mesh::ATTRIBUTE_POSITION) {
        Some(VertexAttributeValues::Float32x3(positions)) => positions,
        _ => Vec::new(),
    };
    points.write(swarm, &mut positions);
    swarm.swarm.progress.gone.iter().for_each(|&index| positions[index] = [0.0; 3]);
    mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, positions);
}

type Dress<'a> = (
    Entity,
    Option<&'a mut Drawn>,
    Option<&'a Visibility>,
    Option<&'a MeshMaterial3d<StandardMaterial>>,
    Option<&'a Stock>,
);

fn draw(
    points: SwarmPoints,
    mut swarms: Query<Dress, (With<Swarm>, Without<NoSwarmMesh>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let gravity = &*points.sky.gravity;
    for (entity, drawn, visibility, material, stock) in &mut swarms {
        let Some(swarm) = gravity.swarm(entity).filter(|swarm| swarm.count() > 0) else {
            if drawn.is_some() {
                commands.entity(entity).try_remove::<(Drawn, Mesh3d)>();
            }
            continue;
        };
        if visibility == Some(&Visibility::Hidden) {
            continue;
        }
        let cast = (gravity.restores, swarm.id(), swarm.count());
        let shot = (swarm.swarm.progress.start, points.shot(swarm));
        if let Some(mut drawn) = drawn.filter(|drawn| drawn.cast == cast) {
            if drawn.shot != shot
                && let Some(mut mesh) = meshes.get_mut(&drawn.mesh)
            {
                fill(&mut mesh, swarm, &points);
                drawn.shot = shot;
            }
            continue;
        }

        let mut mesh = blank(swarm);
        fill(&mut mesh, swarm, &points);
        let (mesh, mut entity) = (meshes.add(mesh), commands.entity(entity));
        let unbounded = (NoFrustumCulling, NoAutoAabb, NotShadowCaster);
        entity.try_insert((Mesh3d(mesh.clone()), Drawn { mesh, cast, shot }, unbounded));
        if material.is_none_or(|material| stock.is_some_and(|stock| stock.0 == material.id())) {
            let material = materials.add(StandardMaterial {
                base_color: shared_color(swarm).unwrap_or(LinearRgba::WHITE).into(),
                unlit: true,
                alpha_mode: AlphaMode::Blend,
                ..default()
            });
            entity.try_insert((Stock(material.id()), MeshMaterial3d(material)));
        }
    }
}

fn undress(removed: On<Remove, Swarm>, drawn: Query<(), With<Drawn>>, mut commands: Commands) {
    if drawn.contains(removed.entity) {
        commands.entity(removed.entity).try_remove::<(Drawn, Mesh3d)>();
    }
}
