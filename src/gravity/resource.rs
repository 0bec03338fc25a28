use core::fmt;

use bevy::{math::DVec3, prelude::*};

use super::awaited::Awaited;
use super::binding::{Bindings, MovingBodies};
use super::{BodyRef, Input, Journal, Stamp};
use crate::engine::{Edit, EditError, Engine, Integrator};
use crate::orbit::Aim;
use crate::units::{Epoch, Units, WorldScale, WorldTime};

/// The simulated sky: it holds every body, and is the one way to read or change them exactly.
///
/// A body's components are copies, made after each tick, and are enough for simple reads. Use this resource
/// for the rest: to find a body by name, to ask for its orbit or its position relative to another, to run its
/// engine, and to change the settings of the world.
///
/// Reads give the state that the last tick reached. Changes are [`Edit`]s, which wait in a queue
/// until the next part of the tick, or the end of the frame, and are applied once. So a read does not show an
/// edit that was just sent. An edit that cannot be applied is reported as a
/// [`Trouble`](crate::gravity::Trouble) and changes nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// /// Pushes the ship away from the body that it orbits, if it is within 7,000 km of the centre.
/// fn keep_clear(mut gravity: ResMut<OrbitalGravity>) {
///     let Some(ship) = gravity.find("Ship") else { return };
///     let Some(state) = ship.primary().and_then(|planet| ship.relative_to(planet)) else { return };
///     let ship = ship.id();
///     if state.position.length() < 7.0e6 {
///         gravity.impulse(ship, state.position.normalize());
///     }
/// }
/// ```
///
/// The default units are SI. For others, insert [`OrbitalGravity::new`] when building the app.
/// Inserting one in a running app starts a new run at tick 0, and despawns the old bodies. See
/// [Gravity](crate::manual::gravity) in the manual.
#[derive(Resource, Default)]
pub struct OrbitalGravity {
    pub(crate) engine: Engine,
    pub(crate) journal: Journal,
    /// Changes whenever a stored state or a new run replaces the running one.
    pub(crate) restores: u64,
    pub(crate) edits: super::edit_log::EditLog,
    pub(crate) rollbacks: super::rollback::Rollbacks,
    pub(super) bindings: Bindings,
    pub(super) moving: MovingBodies,
    pub(super) queued: Vec<Edit<BodyRef>>,
    /// The events at which to pause.
    pub(super) awaited: Awaited,
    /// Which run the plugin has taken it for. A fresh one has 0.
    pub(super) mark: u64,
    pub(super) sample_period: Option<WorldTime>,
}

impl fmt::Debug for OrbitalGravity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OrbitalGravity")
            .field("units", &self.units())
            .field("time", &self.time())
            .field("bodies", &self.bodies().len())
            .field("swarms", &self.swarms().len())
            .finish_non_exhaustive()
    }
}

impl OrbitalGravity {
    /// An empty world in these units.
    pub fn new(units: Units) -> Self {
        Self { engine: Engine::new(units), ..Self::default() }
    }

    /// The units of every number that goes in or comes out.
    pub fn units(&self) -> Units {
        self.engine.view().units()
    }

    /// The world time that reads refer to.
    pub fn time(&self) -> WorldTime {
        self.engine.now()
    }

    /// The date at world time zero, if there is one.
    pub fn epoch(&self) -> Option<Epoch> {
        self.engine.view().epoch()
    }

    /// The date now, if there is an epoch.
    pub fn date(&self) -> Option<Epoch> {
        Some(self.epoch()? + self.time())
    }

    /// The orbit scale and the mass scale, or `None` until they are set or a body has mass.
    ///
    /// Unless the game sets them, the first tick with mass chooses them for good: the heaviest
    /// body's mass, and the median distance of the others from it.
    pub fn scale(&self) -> Option<WorldScale> {
        self.engine.view().scale()
    }

    /// The world time in physics units, in which an orbit at the orbit scale takes 2π.
    pub fn physics_time(&self) -> Option<f64> {
        Some(self.time().as_secs() / self.scale()?.time(self.units()))
    }

    /// A hash of every bit of the state of the bodies and swarms, to compare runs or peers.
    pub fn checksum(&self) -> u64 {
        self.engine.view().checksum()
    }

    /// The integrator's steps since the app started or a state was restored.
    pub fn steps(&self) -> u64 {
        self.engine.steps()
    }

    /// Queues an edit.
    pub fn send(&mut self, edit: Edit<impl Into<BodyRef>>) {
        self.queued.push(edit.named_by(Into::into));
    }

    /// Applies and journals an edit at once, from inside the step.
    pub(crate) fn apply_now(&mut self, stamp: Stamp, edit: Edit) -> Result<(), EditError> {
        if !self.engine.is_repeat(&edit) {
            self.engine.apply(&edit)?;
            self.edits.note(edit.body().copied());
            self.moving.valid = false;
            self.journal.note(stamp, || Input::Edit(edit));
        }
        Ok(())
    }

    /// Queues a change of a body's velocity, in world axes.
    pub fn impulse(&mut self, body: impl Into<BodyRef>, dv: DVec3) {
        self.send(Edit::Impulse(body, Aim::Inertial(dv)));
    }

    /// Queues a change of the orbit scale and the mass scale.
    pub fn set_scale(&mut self, scale: WorldScale) {
        self.queued.push(Edit::SetScale(scale));
    }

    /// How the bodies that attract are moved.
    pub fn integrator(&self) -> Integrator {
        self.engine.view().integrator()
    }

    /// Queues a change of how the bodies that attract are moved.
    pub fn set_integrator(&mut self, integrator: Integrator) {
        self.queued.push(Edit::SetIntegrator(integrator));
    }

    /// The Plummer length `ε`: a body pulls with `GM·r / (r² + ε²)^(3/2)`. It is zero unless set.
    pub fn softening(&self) -> f64 {
        self.engine.view().softening()
    }

    /// Queues a change of the Plummer length.
    pub fn set_softening(&mut self, length: f64) {
        self.queued.push(Edit::SetSoftening(length));
    }

    /// Queues a change of the date at world time zero.
    pub fn set_epoch(&mut self, epoch: impl Into<Option<Epoch>>) {
        self.queued.push(Edit::SetEpoch(epoch.into()));
    }

    /// Sets whether every body's apsides go unreported, whatever [`Edit::MuteApsides`] has said.
    ///
    /// It changes no path, so it is no edit: it takes effect at once, outlasts a load, and is not
    /// recorded. A game whose logic reads apsides should use the edit.
    pub fn mute_all_apsides(&mut self, muted: bool) {
        if self.engine.mutes_apsides() != muted {
            self.engine.mute_apsides(muted);
            self.edits.note(None);
        }
    }

    /// Runs the [`WorldSample`](super::WorldSample) schedule at every later multiple of `period`.
    /// `None`, or a period that is not positive, stops that.
    pub fn sample_every(&mut self, period: impl Into<Option<WorldTime>>) {
        self.sample_period = period.into().filter(|&period| period > WorldTime::ZERO);
    }
}
