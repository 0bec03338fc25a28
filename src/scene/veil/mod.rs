//! Shadows and atmospheres, drawn on a clear shell around a body so that it keeps its own material.

use bevy::asset::{AssetEventSystems, embedded_asset};
use bevy::camera::visibility::VisibilitySystems;
use bevy::light::NotShadowCaster;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, ShaderType};
use bevy::shader::ShaderRef;

use super::{MainView, SceneSystems, Starlight, View, sky::ShownSky};
use crate::engine::{BodyId, Properties, apparent};
use crate::orbit::StateVector;

/// The shadows that one body can show at once.
const MOST_SHADOWS: usize = 4;
/// A body whose radius is a smaller share of its distance than this is a dot, and needs no veil.
const SMALLEST: f64 = 5e-4;
/// The shell is this much larger than what it covers, so that its flat faces stay clear of that.
const CLEARANCE: f32 = 1.01;
/// The glow is drawn up to this many scale heights.
const RIM_DEPTH: f32 = 8.0;

/// Lets other bodies cast their shadows on this one, with soft edges, in the light of a [`Starlight`].
///
/// Any body that has this casts a shadow too. Bodies count as spheres, and light takes its time, so
/// an eclipse falls where and when it really does. The shadow is drawn over the game's own material,
/// for a 3D camera of the main view that is outside the body's air. It needs the
/// [`OrrerySkyPlugin`](super::OrrerySkyPlugin).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{prelude::*, scene::{AtmosphereRim, Eclipses, Starlight}};
/// fn dress(mut commands: Commands, gravity: Res<OrbitalGravity>) {
///     let [Some(sun), Some(earth), Some(moon)] = ["Sun", "Earth", "Moon"].map(|it| gravity.find(it)) else {
///         return;
///     };
///     commands.entity(sun.entity()).insert(Starlight);
///     commands.entity(moon.entity()).insert(Eclipses);
///     commands.entity(earth.entity()).insert((Eclipses, AtmosphereRim::new(Color::srgb(0.3, 0.55, 1.0), 25.0)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Eclipses;

/// Gives a body the soft, glowing edge of an atmosphere, on the side that a [`Starlight`] lights.
///
/// It is only a look, for a 3D camera of the main view that is outside the air. Such a body's shadow
/// is a dim red, as Earth's is on the Moon. It needs the [`OrrerySkyPlugin`](super::OrrerySkyPlugin).
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
pub struct AtmosphereRim {
    color: Color,
    scale_height: f64,
}

impl AtmosphereRim {
    /// A glow of this colour, whose opacity sets how thick it is. It thins by a factor of e in each
    /// `scale_height`, which is in world units. Two or three times the true one looks best.
    pub fn new(color: impl Into<Color>, scale_height: f64) -> Self {
        Self { color: color.into(), scale_height }
    }
}

/// The shell that is drawn around a body.
#[derive(Component)]
#[relationship(relationship_target = Veiled)]
struct VeilOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = VeilOf, linked_spawn)]
struct Veiled(Entity);

/// Vectors are along the scene's axes, and lengths in the body's radii.
#[derive(ShaderType, Clone, Default, PartialEq)]
struct Optics {
    /// The place of the body in the scene, and its radius there.
    body: Vec4,
    /// Its pole, and its equatorial radius over its polar one.
    pole: Vec4,
    /// The place and the radius of the star.
    star: Vec4,
    /// The colour and the thickness of the air.
    air: Vec4,
    /// The scale height, and how red the shadows are.
    extras: Vec4,
    /// The place and the radius of each body whose shadow is near.
    casters: [Vec4; MOST_SHADOWS],
}

#[derive(Asset, TypePath, AsBindGroup, Clone, Default)]
struct Veil {
    #[uniform(0)]
    optics: Optics,
}

impl Material for Veil {
    fn fragment_shader() -> ShaderRef {
        "embedded://bevy_orrery/scene/veil/veil.wgsl".into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }
}

#[derive(Resource)]
struct Shell(Handle<Mesh>);

pub(super) fn add(app: &mut App) {
    embedded_asset!(app, "veil.wgsl");
    let shell = Shell(app.world_mut().add_asset(Sphere::new(1.0).mesh().uv(64, 32)));
    let draw = (hang, draw).chain().in_set(SceneSystems::Place).before(AssetEventSystems);
    app.add_plugins(MaterialPlugin::<Veil>::default())
        .insert_resource(shell)
        .add_systems(PostUpdate, draw.before(VisibilitySystems::VisibilityPropagate));
}

type Wanted = Or<(With<Eclipses>, With<AtmosphereRim>)>;

fn hang(
    bare: Query<Entity, (Wanted, With<BodyId>, Without<Veiled>)>,
    shell: Res<Shell>,
    mut materials: ResMut<Assets<Veil>>,
    mut commands: Commands,
) {
    for body in &bare {
        let material = MeshMaterial3d(materials.add(Veil::default()));
        commands.spawn((
            VeilOf(body),
            Mesh3d(shell.0.clone()),
            material,
            NotShadowCaster,
            Visibility::Hidden,
        ));
    }
}

/// Whether any of the shadow of a ball falls on one of radius 1  at the origin. Each is a place and a radius.
fn is_shading(caster: (DVec3, f64), star: (DVec3, f64)) -> bool {
    let (axis, between) = ((caster.0 - star.0).normalize(), caster.0.distance(star.0));
    let beyond = -caster.0.dot(axis);
    let penumbra = caster.1 + beyond * (star.1 + caster.1) / between;
    // A shadow that takes under a thousandth of the light cannot be seen.
    let is_deep = caster.1 * (between + beyond) > 0.03 * star.1 * beyond;
    beyond > 0.0 && is_deep && (caster.0 + axis * beyond).length() < 1.2 + penumbra
}

type Subject<'a> =
    (&'a BodyId, Has<Eclipses>, Option<&'a AtmosphereRim>, Option<&'a InheritedVisibility>);
type Hung<'a> = (&'a VeilOf, &'a MeshMaterial3d<Veil>, &'a mut Transform, &'a mut Visibility);

fn draw(
    (view, sky): (Single<&View, With<MainView>>, ShownSky),
    (bodies, stars): (Query<Subject, Wanted>, Query<&BodyId, With<Starlight>>),
    mut veils: Query<Hung>,
    mut materials: ResMut<Assets<Veil>>,
) {
    let world = sky.engine();
    let optics = |body: Entity| {
        let (&id, has_shadows, rim, seen) = bodies.get(body).ok()?;
        let own: &Properties =
            world.body(id).filter(|_| seen.is_none_or(|it| it.get()))?.properties;
        let origin = sky.shown(id)?;
        let (place, shrink) = view.draw(origin.position.offset_from(view.origin));
        let size = own.radius * view.scale() * shrink;
        if size <= SMALLEST * view.eye.distance(place.as_dvec3()) {
            return None;
        }
        let ball = |other: BodyId| {
            let state: StateVector = sky.shown(other).filter(|_| other != id)?.relative_to(&origin);
            let radius = world.body(other)?.properties.radius;
            Some((apparent(state, world.units()) / own.radius, radius / own.radius))
        };
        let lights = stars.iter().filter_map(|&star| ball(star));
        let star = lights.min_by(|a, b| a.0.length().total_cmp(&b.0.length()))?;
        let packed =
            |(place, radius): (DVec3, f64)| view.direction_to_scene(place).extend(radius as f32);

        let mut optics =
            Optics { body: place.extend(size as f32), star: packed(star), ..default() };
        let casters = bodies.iter().filter(|other| has_shadows && other.1);
        let casters = casters.filter_map(|other| Some((ball(*other.0)?, other.2.is_some())));
        let casters = casters.filter(|&(caster, _)| is_shading(caster, star));
        for (slot, (caster, has_air)) in optics.casters.iter_mut().zip(casters) {
            *slot = packed(caster);
            optics.extras.y = optics.extras.y.max(f32::from(has_air));
        }
        let pole = view.direction_to_scene(sky.orientation(id)? * DVec3::Z);
        optics.pole = pole.extend(own.globe().roundness().recip() as f32);
        if let Some(rim) = rim.filter(|rim| rim.scale_height > 0.0) {
            optics.air = rim.color.to_linear().to_vec4();
            optics.extras.x = (rim.scale_height / own.radius).clamp(1e-5, 1.0) as f32;
        }
        (optics.extras.x > 0.0 || optics.casters[0].w > 0.0).then_some(optics)
    };
    for (&VeilOf(body), material, mut transform, mut visibility) in &mut veils {
        let optics = optics(body);
        visibility.set_if_neq(if optics.is_some() {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        let Some(optics) = optics else { continue };
        let size = optics.body.w * CLEARANCE * (1.0 + RIM_DEPTH * optics.extras.x);
        *transform = Transform::from_translation(optics.body.xyz()).with_scale(Vec3::splat(size));
        if let Some(mut veil) = materials.get_mut(material)
            && veil.optics != optics
        {
            veil.optics = optics;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_moon_shades_earth_only_near_the_line_to_the_sun() {
        let (sun, moon) =
            ((DVec3::X * 23_455.0, 109.0), |x: f64, y: f64| (DVec3::new(x, y, 0.0), 0.272));
        // The penumbra is 0.55 of Earth's radius there.
        assert!(is_shading(moon(60.0, 0.0), sun) && is_shading(moon(60.0, 1.5), sun));
        assert!(!is_shading(moon(60.0, 2.0), sun) && !is_shading(moon(-60.0, 0.0), sun));
    }
}
