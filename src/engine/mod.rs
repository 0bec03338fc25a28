//! Bodies, forces and the integrator, with no ECS in them.
//!
//! Games reach the engine through [`OrbitalGravity`](crate::gravity::OrbitalGravity). The rest of
//! the crate changes it with an [`Edit`] and reads it through a [`WorldView`].
//!
//! The integrator takes its own steps in world time, and each step leaves a polynomial from which
//! any moment inside it is read. Bodies that attract share one step. Every other body takes its
//! own steps, nested in that one and relative to its primary. `docs/architecture.md` gives the
//! order in which the folders use each other.

mod conservation;
mod edit;
mod events;
mod forces;
mod history;
mod integrate;
pub(crate) mod model;
mod nbody;
mod numeric;
mod reports;
mod schedule;
#[cfg(test)]
mod tests;
mod topology;
mod view;

use std::collections::BTreeSet;

pub use conservation::{Conservation, Unmeasured};
pub use edit::Edit;
pub use model::PrimaryInput;
pub use model::ship::{
    Feels, FlightError, Hold, Inertia, OwnTask, Parachute, Part, RocketEngine, Stage, StageBudget,
    Steering, Task, TaskProgress, Vessel,
};
pub use model::surface::{AirProfile, Ground, Hills, NamedTerrain, Relief, Site, Terrain};
pub use model::swarm::{Belt, Particles, SwarmSpec};
pub use model::{
    Atmosphere, BodyId, BodyMass, BodySpec, CollisionRule, EditError, EventKind, Force, ForceInput,
    Harmonics, Integrator, LocalState, Motion, NamedForce, Oblateness, Obstacle, Placement,
    RailsPace, RotationModel, SystemKind, Watch,
};
pub use reports::Trouble;
#[cfg(feature = "render")]
pub(crate) use view::apparent;
pub use view::{ApsisReading, Readings, Shadow};

use self::conservation::DriftMeter;
pub(crate) use self::edit::usual_landing_speed;
use self::edit::{Alarms, Dirty, Editor};
pub(crate) use self::forces::ForceLibrary;
use self::history::History;
use self::integrate::Solvers;
pub(crate) use self::integrate::restore_cost;
pub(crate) use self::model::sky_limits::term as check_harmonic_term;
pub(crate) use self::model::swarm::limits::particles as check_particles;
pub(crate) use self::model::swarm::{Projection, Shape, Swarm, SwarmMotion};
pub(crate) use self::model::{FrameAxes, Properties, State, StateError};
pub(crate) use self::model::{ship::Outcome, surface::Globe};
pub(crate) use self::numeric::{
    Compensated, CompensatedState, Errand, IS_SLICED, Lanes, Work, hash, work_in_slices,
};
pub(crate) use self::reports::Event;
use self::reports::Reports;
use self::schedule::Scheduler;
pub(crate) use self::schedule::{Advance, Progress};
use self::topology::World;
pub(crate) use self::topology::assembly::HEAD_START;
use self::view::Neighbours;
pub(crate) use self::view::{Excerpt, Scope, ViewedBody, WorldView};
use crate::units::{Units, WorldTime};

/// A [`State`] with everything derived from it that it takes to run on.
#[derive(Clone)]
pub(crate) struct Engine {
    world: World,
    scheduler: Scheduler,
    solvers: Solvers,
    dirty: Dirty,
    alarms: Alarms,
    wakes: Alarms,
    neighbours: Neighbours,
    pub library: ForceLibrary,
    pub history: History,
    pub drift: DriftMeter,
    pub reports: Reports,
    pub work: Work,
}

/// Makes a stored terrain ready, and checks what it then says of itself.
fn revive_ground(properties: &mut Properties, library: &ForceLibrary) -> Result<(), EditError> {
    if properties.surface.ground.terrain().is_none() {
        return Ok(());
    }
    properties.surface.ground.terrain.iter_mut().try_for_each(|it| library.revive_terrain(it))?;
    model::ship_limits::properties(properties)
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(Units::default())
    }
}

impl Engine {
    pub fn new(units: Units) -> Self {
        Self::around(State { units, ..State::default() }, ForceLibrary::default())
    }

    fn around(state: State, library: ForceLibrary) -> Self {
        let (scheduler, solvers, dirty, alarms, history, drift, reports, work) = Default::default();
        let world = World::new(state);
        let (wakes, neighbours) = Default::default();
        Self {
            world,
            scheduler,
            solvers,
            dirty,
            alarms,
            wakes,
            neighbours,
            library,
            history,
            drift,
            reports,
            work,
        }
    }

    /// An engine that goes on from `state`. The steps in progress are computed again, not cut.
    pub fn from_state(mut state: State, library: &ForceLibrary) -> Result<Self, StateError> {
        model::check(&state)?;
        state.fired.sort_unstable();
        for properties in state.bodies.iter_mut().map(|body| &mut body.properties) {
            let revived = properties.forces.iter_mut().try_for_each(|force| library.revive(force));
            let revived = revived.and_then(|()| revive_ground(properties, library));
            revived.map_err(|error| StateError::Body(properties.label(), error))?;
        }
        let mut engine = Self::around(state, library.clone());
        Scheduler::resume(&mut engine.parts().0)?;
        Ok(engine)
    }

    /// An engine at world time zero with the bodies as they are now. They must have no manoeuvres,
    /// and there must be no swarms, since those are tied to the old times.
    ///
    /// With `reversed`, every velocity and spin is negated. Gravity, with its bulges and its first
    /// relativistic terms, is the same both ways in time, so such a run retraces the past.
    pub fn restarted(&self, reversed: bool) -> Result<Self, StateError> {
        let mut engine = Self::from_state(self.world.restarted(reversed), &self.library)?;
        let (editor, _) = &mut engine.parts();
        (0..editor.world.bodies.len()).for_each(|index| {
            edit::renew_conic(editor, index);
            if editor.world.properties(index).rotation.is_some() {
                edit::rebase(editor, index);
                editor.set_alarm(index);
            }
        });
        Ok(engine)
    }

    fn parts(&mut self) -> (Editor<'_>, &mut Scheduler) {
        let Self {
            world,
            scheduler,
            solvers,
            dirty,
            alarms,
            wakes,
            neighbours,
            library,
            history,
            drift,
            reports,
            work,
        } = self;
        *neighbours = Neighbours::default();
        (
            Editor { world, library, dirty, alarms, wakes, solvers, history, drift, reports, work },
            scheduler,
        )
    }

    pub fn view(&self) -> WorldView<'_> {
        WorldView::new(&self.world, &self.history)
    }

    pub fn now(&self) -> WorldTime {
        self.world.now
    }

    /// The autopilot that decides next, and when.
    pub fn next_wake(&self) -> Option<(WorldTime, BodyId)> {
        self.wakes.first()
    }

    /// Carries out an edit, or changes nothing and says why not.
    pub fn apply(&mut self, edit: &Edit) -> Result<(), EditError> {
        let outcome = self.apply_in_batch(edit);
        self.end_batch();
        outcome
    }

    /// As [`Self::apply`], for one of many edits. Until [`Self::end_batch`], the list of all bodies
    /// still holds those that were despawned, so read bodies by id only.
    pub fn apply_in_batch(&mut self, edit: &Edit) -> Result<(), EditError> {
        edit::apply(&mut self.parts().0, edit)
    }

    pub fn end_batch(&mut self) {
        self.world.compact();
    }

    /// Whether an edit only repeats a setting, as a throttle that is sent in every tick does.
    pub fn is_repeat(&self, edit: &Edit) -> bool {
        edit::is_repeat(&self.world, edit)
    }

    /// The report of a refused edit.
    pub fn refusal(&self, edit: &Edit, error: EditError) -> Trouble {
        edit::refusal(&self.world, edit, error)
    }

    /// Makes edits to the bodies of an engine that has yet to step, with the roster and the spheres
    /// as they were before the first. One by one, each edit would go over all bodies to renew them.
    ///
    /// So no edit may build on a role that another gives: none may spawn, or move or attach a body
    /// that has had rails laid around it by an earlier one.
    pub fn in_bulk<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        self.world.begin_bulk();
        let outcome = edit(self);
        self.world.end_bulk();
        outcome
    }

    /// Runs up to a time, or to an earlier event or end of a step if `go_on` returns false there.
    /// All that is due at the time reached has happened. Stopping cuts nothing.
    pub fn advance<'a>(
        &mut self,
        run: impl Into<Advance<'a>>,
        go_on: impl FnMut(Progress) -> bool,
    ) {
        let (mut editor, scheduler) = self.parts();
        scheduler.advance(&mut editor, run.into(), go_on);
        self.end_batch();
    }

    /// Runs up to a time with no stop on the way.
    pub fn run_through(&mut self, until: WorldTime) {
        self.advance(Advance { may_sprint: true, ..until.into() }, |_| true);
    }

    /// The world seconds that the background gets through in a real one, if it has steps to work on.
    pub fn pace(&self) -> Option<f64> {
        let Solvers { leapfrog, swarms, .. } = &self.solvers;
        leapfrog.pace(&self.world).into_iter().chain(swarms.pace(&self.world)).reduce(f64::min)
    }

    /// Steps taken since the engine was made or restored, counting the shared step as one.
    pub fn steps(&self) -> u64 {
        self.solvers.steps
    }

    /// The pairs that were searched closely for events in those steps.
    pub fn close_looks(&self) -> u64 {
        self.solvers.close_looks
    }

    /// See [`Neighbours::search`].
    pub fn near(&self, id: BodyId, distance: f64, visit: impl FnMut(BodyId, f64) -> f64) {
        self.neighbours.search(&self.world, id, distance, visit);
    }

    pub fn mutes_apsides(&self) -> bool {
        self.world.mutes_apsides
    }

    /// Sets whether all apsides go unreported. It changes no path.
    pub fn mute_apsides(&mut self, muted: bool) {
        if core::mem::replace(&mut self.world.mutes_apsides, muted) != muted {
            self.parts().0.invalidate(edit::Change::Events);
        }
    }

    /// Stops the members of the systems that hold no craft and none of `needed`, and whose heads are
    /// not `awake`. The rest of the world sees a system as a point, and so moves as it would have.
    pub fn rest_systems(&mut self, needed: &[BodyId], awake: &BTreeSet<BodyId>) {
        let world = &self.world;
        let named = world.all_properties().filter_map(|it| it.ship.hold?.target());
        let named = BTreeSet::from_iter(needed.iter().copied().chain(named));
        let is_needed =
            |it: &&model::Body| !it.properties.attracts || named.contains(&it.properties.id);
        let around =
            world.bodies.iter().filter(is_needed).flat_map(|it| world.systems_around(&it.segment));
        let held = BTreeSet::from_iter(around.map(|system| system.head));
        let heads = world.systems.iter().map(|system| system.head);
        self.world.dormant = heads.filter(|it| !held.contains(it) && !awake.contains(it)).collect();
    }

    /// The heads of the systems that [`Self::rest_systems`] has stopped, less any that a craft has entered.
    pub fn resting_systems(&self) -> &BTreeSet<BodyId> {
        &self.world.dormant
    }

    /// Whether a stopped system is needed after all, so that this engine can go no further.
    pub fn has_woken(&self) -> bool {
        self.dirty.has_woken
    }

    /// Keeps the present scale for good, if there is one.
    pub fn settle_scale(&mut self) {
        self.world.scale = self.view().scale();
    }

    /// Whether the drift can be measured, without the cost of measuring it.
    #[cfg(feature = "inspector")]
    pub fn check_conservation(&self) -> Result<(), Unmeasured> {
        self.drift.check(&self.world)
    }

    pub fn conservation(&self) -> Result<Conservation, Unmeasured> {
        self.drift.read(&self.world)
    }

    /// Takes over the steps that led to this state, from an engine that went on past it.
    pub fn inherit_history(&mut self, mut history: History) {
        history.rewind_to(&self.world);
        self.history = history;
    }

    /// Takes over the orbits that another engine has made for the same swarms.
    pub fn inherit_rails(&mut self, other: &Self) {
        for swarm in &mut self.world.swarms {
            if let Some(twin) = other.world.swarm(swarm.id()) {
                swarm.inherit_ellipses(twin);
            }
        }
    }
}
