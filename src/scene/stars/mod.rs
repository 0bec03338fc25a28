//! The stars behind everything else, from a table.

use bevy::asset::{AssetEventSystems, embedded_asset};
use bevy::camera::visibility::NoFrustumCulling;
use bevy::light::NotShadowCaster;
use bevy::math::DVec3;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;

use super::{MainView, SceneSystems, View};

/// A sky of stars that are infinitely far away, drawn for each 3D camera of the main view.
///
/// Spawn it on an entity of its own. Each star is a dot whose size and brightness follow its
/// magnitude, and the sky turns with the view's frame of reference. It needs the
/// [`OrrerySkyPlugin`](super::OrrerySkyPlugin).
///
/// ```
/// # use bevy::{math::DVec3, prelude::*};
/// # use bevy_orrery::scene::StarField;
/// fn spawn_sky(mut commands: Commands) {
///     commands.spawn(StarField::new([(DVec3::X, -1.4, Color::WHITE), (DVec3::Z, 2.0, Color::srgb(1.0, 0.9, 0.7))]));
/// }
/// ```
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility)]
pub struct StarField(Vec<(DVec3, f32, Color)>);

impl StarField {
    /// Each star is a direction in world axes, a visual magnitude and a colour. The brightest real
    /// star has a magnitude of −1.4, and the faintest that the eye sees about 6. A star with no
    /// direction is left out.
    pub fn new(stars: impl IntoIterator<Item = (DVec3, f32, Color)>) -> Self {
        Self(stars.into_iter().collect())
    }

    /// Four corners for each star. The shader spreads them by their texture coordinates, in pixels.
    fn mesh(&self) -> Mesh {
        let (mut places, mut corners, mut colors) = (Vec::new(), Vec::new(), Vec::new());
        for &(direction, magnitude, color) in &self.0 {
            let Some(direction) = direction.try_normalize().filter(|_| magnitude.is_finite())
            else {
                continue;
            };
            // A screen has far less range than the sky, so bright stars grow instead.
            let steps = (6.0 - magnitude).clamp(-4.0, 10.0);
            let (radius, light) =
                (1.3 + 0.04 * steps.max(0.0) * steps, 0.05 * ops::exp(0.6 * steps));
            for corner in [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)] {
                places.push(direction.as_vec3());
                corners.push(corner);
                colors.push((color.to_linear() * light.min(1.6)).with_alpha(radius).to_vec4());
            }
        }
        let firsts = (0..places.len() as u32).step_by(4);
        Mesh::new(PrimitiveTopology::TriangleList, default())
            .with_inserted_indices(Indices::U32(
                firsts.flat_map(|first| [0, 1, 2, 0, 2, 3].map(|at| first + at)).collect(),
            ))
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, places)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, corners)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
    }
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Stars {}

const SHADER: &str = "embedded://bevy_orrery/scene/stars/stars.wgsl";

impl Material for Stars {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Add
    }

    /// They are drawn before all else that is clear.
    fn depth_bias(&self) -> f32 {
        -1e6
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }
}

pub(super) fn add(app: &mut App) {
    embedded_asset!(app, "stars.wgsl");
    let draw = (dress, turn).in_set(SceneSystems::Place).before(AssetEventSystems);
    app.add_plugins(MaterialPlugin::<Stars>::default()).add_systems(PostUpdate, draw);
}

fn dress(
    fields: Query<(Entity, &StarField), Changed<StarField>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<Stars>>),
    mut commands: Commands,
) {
    for (entity, field) in &fields {
        let (mesh, mut entity) = (field.mesh(), commands.entity(entity));
        if mesh.count_vertices() == 0 {
            entity.try_remove::<Mesh3d>();
        } else {
            let material = MeshMaterial3d(materials.add(Stars {}));
            entity.try_insert((
                Mesh3d(meshes.add(mesh)),
                material,
                NoFrustumCulling,
                NotShadowCaster,
            ));
        }
    }
}

fn turn(view: Single<&View, With<MainView>>, mut fields: Query<&mut Transform, With<StarField>>) {
    let [x, y, z] = DVec3::AXES.map(|axis| view.direction_to_scene(axis));
    let turned = Transform::from_rotation(Quat::from_mat3(&Mat3::from_cols(x, y, z)));
    fields.iter_mut().for_each(|mut transform| _ = transform.set_if_neq(turned));
}
