//! The path that a body has taken, as a line.

mod path;
mod retrace;

use core::f64::consts::TAU;

use bevy::prelude::*;

use super::{Reference, SceneError, Subjects, View, sky::ShownSky};
use crate::{engine::BodyId, gravity::OrbitalGravity, units::WorldTime};
use path::Path;
use retrace::Track;

/// How many times a body's `GM` its primary must have to be the frame of its trail. Pluto has 8
/// times Charon's; nearer equals circle a point between them, which the world's frame shows better.
const CLEARLY_HEAVIER: f64 = 4.0;

/// What a [`Trail`] or a prediction is drawn relative to in an inertial view. In any other
/// [`ReferenceFrame`](super::ReferenceFrame) it is drawn in that frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum PathFrame {
    /// The nearest primary that is clearly heavier than the body, or else the world.
    #[default]
    Primary,
    /// The world's own frame.
    World,
    /// This body, or the world while there is no such body.
    Body(Entity),
}

impl PathFrame {
    /// The body that this stands for now, for a line of body `id`.
    pub(crate) fn body(self, gravity: &OrbitalGravity, id: BodyId) -> Option<BodyId> {
        match self {
            Self::World => None,
            Self::Body(entity) => gravity.body(entity).map(|body| body.id()),
            Self::Primary => {
                let body = gravity.body(id)?;
                core::iter::successors(body.primary(), |primary| primary.primary())
                    .find(|primary| primary.gm() >= CLEARLY_HEAVIER * body.gm())
                    .map(|primary| primary.id())
            }
        }
    }
}

/// Shows the path that a body has taken.
///
/// The path is kept in world units and sampled from the integrator's steps, so origin shifts,
/// changes of scale and any warp leave it smooth. It starts anew when the body is moved by an edit
/// or a stored state is restored, and when the view changes its frame. With the `gizmos` feature
/// the plugin draws it; a game can also draw [`Self::points`] itself.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
pub struct Trail {
    turns: f64,
    frame: PathFrame,
    #[reflect(ignore)]
    path: Path,
    #[reflect(ignore)]
    last_point: Option<LastPoint>,
    #[reflect(ignore)]
    points: Vec<Vec3>,
}

/// When, and in which frames, the newest point was added to the path.
#[derive(Clone, Copy, Debug)]
struct LastPoint {
    time: WorldTime,
    frame: Reference,
    view: Reference,
    restores: u64,
}

impl Default for Trail {
    /// One turn, relative to the primary.
    fn default() -> Self {
        let (path, last_point, points) = default();
        Self { turns: 1.0, frame: PathFrame::Primary, path, last_point, points }
    }
}

impl Trail {
    /// A trail of this length in turns of the direction of motion. One turn is one orbit.
    pub fn new(turns: f64) -> Result<Self, SceneError> {
        let mut trail = Self::default();
        trail.set_turns(turns).map(|()| trail)
    }

    /// The same trail relative to something else.
    pub fn with_frame(self, frame: PathFrame) -> Self {
        Self { frame, ..self }
    }

    /// Its greatest length, in turns.
    pub fn turns(&self) -> f64 {
        self.turns
    }

    /// Sets its greatest length, in turns.
    pub fn set_turns(&mut self, turns: f64) -> Result<(), SceneError> {
        if !(turns > 0.0 && turns <= 32.0) {
            return Err(SceneError::Turns(turns));
        }
        self.turns = turns;
        Ok(())
    }

    /// What it is drawn relative to.
    pub fn frame(&self) -> PathFrame {
        self.frame
    }

    /// Sets what it is drawn relative to from now on. The part so far keeps its shape.
    pub fn set_frame(&mut self, frame: PathFrame) {
        self.frame = frame;
    }

    /// Forgets the path so far.
    pub fn clear(&mut self) {
        self.path = Path::default();
        self.last_point = None;
        self.points.clear();
    }

    /// The line in scene space as of this frame, from its oldest point to the body.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Adds the path since the last frame, and finds the scene points.
    fn update(&mut self, sky: &ShownSky, id: BodyId, view: &View) -> Option<()> {
        let (time, restores) = (sky.moment(id), sky.gravity.restores);
        let seen_in = view.framing.reference;
        let frame = match seen_in {
            Reference::World => self.frame.body(&sky.gravity, id).into(),
            frame => frame,
        };
        let last = (self.last_point)
            .filter(|last| last.restores == restores && last.view == seen_in && last.time <= time);
        let since = last.map_or(time, |last| last.time);
        let length = self.turns * TAU;
        let track = Track { sky, id, frame, is_of_view: seen_in != Reference::World };
        let stretch = retrace::retrace(track, since..=time, length)?;
        let (oldest, newest) = (stretch.states.last()?.position, stretch.states.first()?.position);

        match last.filter(|_| stretch.is_whole) {
            Some(last) if last.frame != frame => self.path.move_head_to(oldest),
            Some(last) if sky.gravity.rollbacks.has_revised(last.time) => {}
            Some(_) if stretch.is_estimate || !retrace::is_jump(self.path.head(), oldest) => {}
            _ => self.path = Path::default(),
        }
        for state in stretch.states.iter().rev() {
            self.path.push(state);
        }
        self.path.trim(length);
        self.last_point = Some(LastPoint { time, frame, view: seen_in, restores });

        let body = sky.position(id)?.offset_from(view.origin);
        self.points.clear();
        self.points.extend(self.path.positions().map(|at| view.draw_beside(body, at - newest)));
        Some(())
    }
}

pub(super) fn extend(subjects: Subjects, sky: ShownSky, mut trails: Query<(Entity, &mut Trail)>) {
    for (entity, mut trail) in &mut trails {
        if subjects.of(entity).and_then(|it| trail.update(&sky, it.id, it.view)).is_none() {
            trail.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::time::TimePlugin;

    use super::*;
    use crate::clock::{Driver, run_tick};
    use crate::gravity::{RunState, restore};
    use crate::prelude::*;

    #[test]
    fn restoring_a_state_drops_the_trail() {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, OrreryPlugins));
        let world = app.world_mut();
        world.resource_mut::<Clock>().set_driver(Driver::Game);
        let earth = world.spawn(Body::massive(5.972e24)).id();
        let orbit = Orbit::circular(7e6).around(earth);
        let ship = world.spawn((Body::craft(), orbit, Trail::default())).id();
        for _ in 0..50 {
            app.update();
            run_tick(app.world_mut());
        }
        let points = |app: &App| app.world().get::<Trail>(ship).unwrap().points().len();
        assert!(points(&app) > 3);

        let state = RunState::capture(app.world_mut()).unwrap();
        restore(app.world_mut(), state.start(&default()).unwrap(), true);
        app.update();
        assert_eq!(points(&app), 1);
    }
}
