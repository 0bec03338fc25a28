//! The state of a run as plain data: the settings, the bodies with their steps, and the swarms.
//!
//! Nothing here is a stored format. `replay::format` converts these types to and from frozen ones,
//! so a private type can gain a field. The checksums of a run cover each field that is serialised.

mod atmosphere;
mod attitude;
mod body;
mod check;
mod controls;
mod error;
mod event;
mod force;
mod harmonics;
mod integrator;
mod kepler;
pub mod limits;
mod local_state;
mod oblateness;
mod obstacle;
mod properties;
mod rare;
mod rotation;
mod segment;
pub mod ship;
pub mod ship_limits;
pub mod sky_limits;
mod spec;
mod state;
pub mod surface;
pub mod swarm;
mod system;

pub use atmosphere::Atmosphere;
pub use attitude::Attitude;
pub use body::Body;
pub use check::{StateError, check};
pub use controls::{Burn, Controls};
pub use error::{EditError, ensure};
pub use event::{CollisionRule, EventKind, Finding, Watch};
pub use force::{Evaluate, Force, ForceInput, NamedForce, PrimaryInput};
pub use harmonics::{Column, GravityField, HIGHEST_DEGREE, Harmonics};
pub use integrator::{Census, Integrator, LEAST_THETA};
pub use kepler::Kepler;
pub use local_state::{FrameAxes, LocalState};
pub use oblateness::{Figure, Oblateness};
pub use obstacle::Obstacle;
pub use properties::{Drive, Properties, RailsPace};
pub use rare::Rare;
pub use rotation::{Rotation, RotationModel, locked_axes};
pub use segment::{Curve, Moment, Segment, Step, hermite, piece};
pub use spec::{BodyId, BodyMass, BodySpec, Motion, Placement};
pub use state::State;
pub use swarm::{Block, Recipe, Swarm, SwarmProgress, SwarmSpec};
pub use system::{DEEPEST_SYSTEM, Size, System, SystemKind};
