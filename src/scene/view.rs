//! The mapping between world space and scene space.

use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;

use super::{ReferenceFrame, frame::Framing, pull_in};
use crate::{engine::Compensated, units::WorldScale};

/// How the world's axes lie in the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum SceneAxes {
    /// For 3D: world +Z, the ecliptic's north, is scene +Y, and world +Y is scene −Z.
    #[default]
    YUp,
    /// For 2D: world X and Y are scene X and Y, and `translation.z` stays the game's.
    Flat,
}

/// A setting that the scene refused. The old value stays.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The scene scale is out of range or NaN.
    #[error("the scene scale is {0}, but must be from 1e-40 to 1e40")]
    Scale(f64),
    /// The origin is infinite or NaN.
    #[error("the origin is {0}, but must be finite")]
    Origin(DVec3),
    /// The threshold is out of range or NaN.
    #[error("the origin's threshold is {0}, but must be from 0 to 5,000 scene units")]
    Threshold(f32),
    /// A trail's length is out of range or NaN.
    #[error("a trail is to be {0} turns long, but that must be above 0 and at most 32")]
    Turns(f64),
    /// A rotating frame names one body twice.
    #[error("a rotating frame needs two bodies, but both are {0}")]
    Pair(Entity),
}

/// Marks the [`View`] that places the bodies' own entities. The plugin spawns it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(View)]
pub struct MainView;

/// Whether the game has set the scale of the main view.
pub(crate) fn has_own_scale(world: &World) -> bool {
    let views = world.try_query_filtered::<&View, With<MainView>>();
    views.is_some_and(|mut views| views.iter(world).any(|view| !view.is_scale_automatic()))
}

/// How world space is shown: where the scene's origin is, at what scale, along which axes, and in
/// which [`ReferenceFrame`].
///
/// The plugin spawns one view, marked [`MainView`], which writes the `Transform`s of the bodies' own
/// entities. Change that view to zoom, to follow a body or to draw in 2D, and use it to convert a click to
/// a world position. A view never affects the simulation.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn one_unit_a_kilometre(mut view: Single<&mut View, With<MainView>>) -> Result {
///     Ok(view.set_scale(1e-3)?)
/// }
/// ```
///
/// A scene position is `(world position − origin) × scale`. What is more than 40,000 scene units
/// from the [`FloatingOrigin`](super::FloatingOrigin) entity is pulled in along the line of sight
/// and shrunk to match, so that it looks the same and no coordinate passes 100,000.
///
/// For a map, spawn a further view. It places a [`Proxy`](super::Proxy) of each body on the `RenderLayers` of
/// the view's entity, or else on layer 1. Put the map's camera on that entity too, because its `Transform` is
/// the view's eye. See [The scene](crate::manual::scene) in the manual.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct View {
    #[reflect(ignore)]
    pub(crate) origin: Compensated,
    /// The origin as of the last [`OriginShifted`](super::OriginShifted).
    #[reflect(ignore)]
    pub(super) announced: Compensated,
    /// The true scene position that distant things are pulled toward.
    pub(crate) eye: DVec3,
    chosen_scale: Option<f64>,
    orbit_scale: Option<f64>,
    axes: SceneAxes,
    threshold: Option<f32>,
    focus: Option<Entity>,
    pub(super) frame: ReferenceFrame,
    #[reflect(ignore)]
    pub(crate) framing: Framing,
}

impl View {
    /// The world position at the scene's origin.
    pub fn origin(&self) -> DVec3 {
        self.origin.value()
    }

    /// Moves the origin, and with it a free camera. An origin that follows an entity goes back.
    pub fn set_origin(&mut self, origin: DVec3) -> Result<(), SceneError> {
        if !origin.is_finite() {
            return Err(SceneError::Origin(origin));
        }
        self.origin = origin.into();
        self.framing.recentre = false;
        Ok(())
    }

    /// Scene units per world length unit.
    ///
    /// Until it is set, the orbit scale spans 10 scene units, or 200 with [`SceneAxes::Flat`],
    /// whose units are usually pixels. With no orbit scale either, it is 1.
    pub fn scale(&self) -> f64 {
        let span = match self.axes {
            SceneAxes::YUp => 10.0,
            SceneAxes::Flat => 200.0,
        };
        self.chosen_scale.or(self.orbit_scale.map(|length| span / length)).unwrap_or(1.0)
    }

    /// Sets the scene units per world length unit. `None` makes it follow the orbit scale again.
    pub fn set_scale(&mut self, scale: impl Into<Option<f64>>) -> Result<(), SceneError> {
        match scale.into() {
            Some(scale) if !(1e-40..=1e40).contains(&scale) => Err(SceneError::Scale(scale)),
            scale => {
                self.chosen_scale = scale;
                Ok(())
            }
        }
    }

    /// Whether the scale follows the orbit scale.
    pub fn is_scale_automatic(&self) -> bool {
        self.chosen_scale.is_none()
    }

    /// How the world's axes lie in the scene.
    pub fn axes(&self) -> SceneAxes {
        self.axes
    }

    /// Sets how the world's axes lie in the scene.
    pub fn set_axes(&mut self, axes: SceneAxes) {
        self.axes = axes;
    }

    /// The scene distance that the origin may fall behind, if the game has set one.
    pub fn threshold(&self) -> Option<f32> {
        self.threshold
    }

    /// Sets the scene distance that the origin may fall behind before it is moved.
    ///
    /// With `None`, the default, it follows a world position in every frame, and a free camera
    /// after 1,000 units.
    pub fn set_threshold(&mut self, distance: impl Into<Option<f32>>) -> Result<(), SceneError> {
        match distance.into() {
            Some(distance) if !(0.0..=5000.0).contains(&distance) => {
                Err(SceneError::Threshold(distance))
            }
            distance => {
                self.threshold = distance;
                Ok(())
            }
        }
    }

    /// The entity in focus.
    pub fn focus(&self) -> Option<Entity> {
        self.focus
    }

    /// Keeps a body, or any entity with a world position, at the scene's origin.
    ///
    /// A free camera then travels with it and is not recentred, so one that looks at
    /// `Vec3::ZERO` looks at the focus. A camera that has a world position, or whose ancestor has
    /// one, keeps the origin for itself. The focus ends with its entity.
    pub fn set_focus(&mut self, entity: impl Into<Option<Entity>>) {
        self.focus = entity.into();
    }

    /// Where a world position is drawn. With [`SceneAxes::Flat`], `z` is zero.
    pub fn to_scene(&self, world: DVec3) -> Vec3 {
        self.draw(Compensated::from(world).offset_from(self.origin)).0
    }

    /// The world position that is drawn at a scene position. With [`SceneAxes::Flat`], `z` is
    /// that of the origin.
    pub fn to_world(&self, scene: Vec3) -> DVec3 {
        self.origin.plus(self.offset_at(scene), DVec3::ZERO).value()
    }

    /// The world offset from the origin that is drawn at a scene position.
    pub(crate) fn offset_at(&self, scene: Vec3) -> DVec3 {
        let drawn = self.flatten(scene.as_dvec3());
        let sight = drawn - self.eye;
        let real = drawn + sight * (pull_in::stretch(sight.length()) - 1.0);
        self.offset_of(real)
    }

    /// Turns a world direction to the scene's axes. It is not scaled.
    pub fn direction_to_scene(&self, world: DVec3) -> Vec3 {
        self.turn(world).as_vec3()
    }

    /// Turns a scene direction, such as a picking ray's, to the world's axes. It is not scaled.
    pub fn direction_to_world(&self, scene: Vec3) -> DVec3 {
        self.turn_back(scene.as_dvec3())
    }

    /// The scene units that one world length unit spans at a world position: the scale, less
    /// what the pull-in takes.
    pub fn scale_at(&self, world: DVec3) -> f64 {
        self.scale() * self.draw(Compensated::from(world).offset_from(self.origin)).1
    }

    /// Where an offset from the origin is drawn, and the factor by which things there shrink.
    pub(crate) fn draw(&self, offset: DVec3) -> (Vec3, f64) {
        let real = self.span(offset);
        let sight = real - self.eye;
        let shrink = pull_in::shrink(sight.length());
        let drawn = if shrink < 1.0 { self.eye + sight * shrink } else { real };
        (drawn.as_vec3(), shrink)
    }

    /// A world offset in scene axes and units, before any pull-in.
    pub(super) fn span(&self, offset: DVec3) -> DVec3 {
        self.flatten(self.turn(offset)) * self.scale()
    }

    /// The inverse of [`Self::span`].
    pub(super) fn offset_of(&self, span: DVec3) -> DVec3 {
        self.turn_back(span) / self.scale()
    }

    /// Drops the part of a scene vector that belongs to the game.
    pub(super) fn flatten(&self, scene: DVec3) -> DVec3 {
        if self.axes == SceneAxes::Flat { scene.with_z(0.0) } else { scene }
    }

    /// A world orientation as a `Transform`'s. A mesh's axes are turned as the world's are, so
    /// that in 3D its +Y is the body's +Z.
    pub(super) fn rotation(&self, world: DQuat) -> Quat {
        let local = self.framing.pose.rotation.conjugate() * world;
        let axis = self.lay_out(local.xyz());
        DQuat::from_xyzw(axis.x, axis.y, axis.z, local.w).normalize().as_quat()
    }

    pub(super) fn set_eye(&mut self, eye: DVec3) {
        if eye.is_finite() {
            self.eye = self.flatten(eye).clamp_length_max(pull_in::EYE_RANGE);
        }
    }

    pub(crate) fn follow_scale(&mut self, scale: Option<WorldScale>) {
        self.orbit_scale = scale.map(WorldScale::length);
    }

    /// A world vector along the scene's axes.
    fn turn(&self, world: DVec3) -> DVec3 {
        self.lay_out(self.framing.pose.rotation.conjugate() * world)
    }

    /// A vector along the frame's axes as one along the scene's.
    fn lay_out(&self, local: DVec3) -> DVec3 {
        match self.axes {
            SceneAxes::YUp => DVec3::new(local.x, local.z, -local.y),
            SceneAxes::Flat => local,
        }
    }

    fn turn_back(&self, scene: DVec3) -> DVec3 {
        let local = match self.axes {
            SceneAxes::YUp => DVec3::new(scene.x, -scene.z, scene.y),
            SceneAxes::Flat => scene,
        };
        self.framing.pose.rotation * local
    }
}
