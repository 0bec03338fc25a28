//! Draws a planet's ground from its terrain, with each point where it is.

mod patch;

use core::fmt;
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::camera::visibility::{NoAutoAabb, NoFrustumCulling, VisibilitySystems};
use bevy::light::NotShadowCaster;
use bevy::math::{DVec3, bounding::Aabb3d};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use self::patch::{Key, Vertex};
use super::{MainView, SceneSystems, ShownSky, View, pull_in};
use crate::engine::{BodyId, Globe, Ground, Site};

/// No cell of the ground is narrower than this many scene units.
const FINEST: f64 = 1.0;

type Paint = dyn Fn(Site, f64) -> Color + Send + Sync;

/// Draws a body's whole ground in the main view, from orbit down to a landing leg.
///
/// Put it on a planet in place of a sphere mesh. A sphere is [pulled in](View) as one piece, so at a
/// metre a unit its surface is drawn far too near. This mesh follows the body's
/// [`Ground`](crate::ship::Ground), grows finer toward the camera, and has each point within 40,000
/// units of the camera exactly where it is. It is for 3D, and lives on an entity of its own, which
/// [`GroundOf`] marks.
///
/// The material's textures are mapped by longitude and latitude, with longitude 0 in the middle.
#[derive(Component, Clone)]
pub struct GroundMesh {
    material: Handle<StandardMaterial>,
    paint: Option<Arc<Paint>>,
}

impl GroundMesh {
    /// Ground of this material.
    pub fn new(material: Handle<StandardMaterial>) -> Self {
        Self { material, paint: None }
    }

    /// Tints each point by its site, whose height is that of the ground, and by its slope as rise over run.
    pub fn painted(self, paint: impl Fn(Site, f64) -> Color + Send + Sync + 'static) -> Self {
        Self { paint: Some(Arc::new(paint)), ..self }
    }
}

impl fmt::Debug for GroundMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GroundMesh").field("material", &self.material).finish_non_exhaustive()
    }
}

/// Marks the entity that draws a [`GroundMesh`]. The plugin spawns and despawns it.
#[derive(Component, Debug)]
#[relationship(relationship_target = DrawnBy)]
pub struct GroundOf(Entity);

impl GroundOf {
    /// The entity of the body.
    pub fn body(&self) -> Entity {
        self.0
    }
}

/// The entity that draws this body's ground.
#[derive(Component, Debug)]
#[relationship_target(relationship = GroundOf, linked_spawn)]
pub struct DrawnBy(Entity);

/// What a ground's mesh holds.
#[derive(Component, Default)]
struct Drawn {
    shape: (Ground, f64),
    patches: BTreeMap<Key, Vec<(Vertex, LinearRgba)>>,
    /// The eye in the body's axes, and the scale.
    shot: (DVec3, f64),
}

/// Call it once all plugins are built, so that their order does not matter.
pub(super) fn add_if_supported(app: &mut App) {
    if app.world().contains_resource::<Assets<Mesh>>() {
        let systems = (provide, draw)
            .chain()
            .in_set(SceneSystems::Place)
            .before(bevy::asset::AssetEventSystems)
            .before(VisibilitySystems::VisibilityPropagate);
        app.add_systems(PostUpdate, systems);
    }
}

fn provide(
    grounds: Query<(Entity, &GroundMesh, Option<&DrawnBy>), Changed<GroundMesh>>,
    bare: Query<&DrawnBy, Without<GroundMesh>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    for drawn in grounds.iter().filter_map(|it| it.2).chain(bare) {
        commands.entity(drawn.0).try_despawn();
    }
    for (body, ground, _) in &grounds {
        commands.spawn((
            (GroundOf(body), Drawn::default(), Visibility::Hidden),
            Mesh3d(meshes.add(Mesh::new(PrimitiveTopology::TriangleList, default()))),
            MeshMaterial3d(ground.material.clone()),
            (NoFrustumCulling, NoAutoAabb, NotShadowCaster),
        ));
    }
}

/// A vector in a body's axes as one in those of a mesh, whose +Y is the body's +Z.
fn in_mesh(vector: DVec3) -> [f32; 3] {
    [vector.x as f32, vector.z as f32, -vector.y as f32]
}

impl Drawn {
    /// Brings the patches up to date for an eye. Returns whether they have changed.
    fn choose(&mut self, globe: &Globe, paint: Option<&Paint>, (eye, scale): (DVec3, f64)) -> bool {
        let mut keys = patch::choose(globe, eye, FINEST / scale);
        keys.sort_unstable();
        if self.patches.keys().eq(&keys) {
            return false;
        }
        let tinted = |vertex: Vertex| {
            let up = vertex.site.up();
            let slope = vertex.normal.cross(up).length() / vertex.normal.dot(up);
            let color = paint.map_or(LinearRgba::WHITE, |paint| paint(vertex.site, slope).into());
            (vertex, color)
        };
        let mut old = core::mem::take(&mut self.patches);
        self.patches.extend(keys.into_iter().map(|key| {
            (
                key,
                old.remove(&key).unwrap_or_else(|| {
                    patch::vertices(globe, key).into_iter().map(tinted).collect()
                }),
            )
        }));
        true
    }

    /// Writes all but the positions.
    fn dress(&self, mesh: &mut Mesh) {
        let all = || self.patches.values().flatten();
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_NORMAL,
            Vec::from_iter(all().map(|it| in_mesh(it.0.normal))),
        );
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, Vec::from_iter(all().map(|it| it.0.uv)));
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_COLOR,
            Vec::from_iter(all().map(|it| it.1.to_f32_array())),
        );
        mesh.insert_indices(Indices::U32(
            (0..self.patches.len()).flat_map(patch::indices).collect(),
        ));
        // Bevy sorts by the centre of this box, and would otherwise search every point for it.
        mesh.final_aabb = Some(Aabb3d::new(Vec3::ZERO, Vec3::ZERO));
    }

    /// Writes each point relative to the eye, pulled in by its own distance.
    fn place(&self, mesh: &mut Mesh) {
        let (eye, scale) = self.shot;
        let points = self.patches.values().flatten().map(|(vertex, _)| {
            let sight = (vertex.position - eye) * scale;
            in_mesh(sight * pull_in::shrink(sight.length()))
        });
        mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(points));
    }
}

type Parts<'a> = (&'a GroundOf, &'a Mesh3d, &'a mut Drawn, &'a mut Transform, &'a mut Visibility);

fn draw(
    view: Single<&View, With<MainView>>,
    sky: ShownSky,
    bodies: Query<(&BodyId, &GroundMesh, Option<&Visibility>), Without<GroundOf>>,
    mut grounds: Query<Parts>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    for (of, mesh, mut drawn, mut transform, mut visibility) in &mut grounds {
        let shown = bodies.get(of.0).ok().filter(|it| it.2 != Some(&Visibility::Hidden)).and_then(
            |(&id, looks, _)| {
                let body = sky.engine().body(id).filter(|body| body.properties.radius > 0.0)?;
                Some((body.properties, looks, sky.position(id)?, sky.orientation(id)?))
            },
        );
        visibility.set_if_neq(if shown.is_some() {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        let Some((properties, looks, centre, orientation)) = shown else { continue };
        let eye =
            orientation.conjugate() * (view.offset_of(view.eye) - centre.offset_from(view.origin));
        let (ground, shot) = (&properties.surface.ground, (eye, view.scale()));
        transform.set_if_neq(
            Transform::from_translation(view.eye.as_vec3())
                .with_rotation(view.rotation(orientation)),
        );
        if (ground, properties.radius) != (&drawn.shape.0, drawn.shape.1) {
            *drawn = Drawn { shape: (ground.clone(), properties.radius), ..default() };
        }
        if drawn.shot != shot
            && let Some(mut mesh) = meshes.get_mut(mesh)
        {
            drawn.shot = shot;
            if drawn.choose(&properties.globe(), looks.paint.as_deref(), shot) {
                drawn.dress(&mut mesh);
            }
            drawn.place(&mut mesh);
        }
    }
}
