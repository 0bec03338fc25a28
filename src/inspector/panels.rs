use bevy::prelude::*;

/// A part of the inspector, for [`Inspector::show_panel`](super::Inspector::show_panel). Each suits
/// a width of about 300 points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum InspectorPanel {
    /// Pause, step, speed, warp and the date.
    Time,
    /// The scales, their warnings, and the selected body in all three spaces.
    Scales,
    /// The list of bodies, and the selected one or a new one.
    Bodies,
    /// The selected body's manoeuvres, its prediction and its launch windows.
    Plan,
    /// The integrator, softening, collisions and relativity, and saving as a scenario.
    World,
    /// The rates and the drift of the run, and the graph of laws.
    Measures,
    /// Recording, playback, files and codes.
    Replay,
    /// The last errors and confirmations. It takes no room while there are none.
    Notes,
}
