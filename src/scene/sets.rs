use bevy::prelude::*;

/// The scene's work in `PostUpdate`, in order. It follows
/// [`ApplyEdits`](crate::gravity::ApplyEdits) and comes before Bevy's transform propagation.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SceneSystems {
    /// Settles each view's scale, frame and origin. Move cameras before this.
    Origin,
    /// Writes the `Transform` of each entity that has a world position, and of each proxy.
    Place,
    /// Brings the points of trails and orbit lines up to date.
    Lines,
}
