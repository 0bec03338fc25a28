//! Changing the world: by a game's [`Edit`], by a planned manoeuvre, or by an event.
//!
//! Each file is a set of functions over an [`Editor`], which cuts the steps that a change bears on
//! and invalidates what was derived from them.

mod alarms;
mod apply;
mod attitude;
mod carry;
mod collide;
mod controls;
mod editor;
mod event;
mod failure;
mod local_frame;
mod motion;
mod properties;
mod rails;
mod request;
mod ship;
mod spawn;
pub mod swarm;
pub mod systems;

pub use alarms::Alarms;
pub use apply::{apply, is_repeat, refusal};
pub use attitude::rebase;
pub use controls::run_controls;
pub use editor::{Change, Dirty, Editor};
pub use event::commit;
pub use failure::{decay, recover};
pub use rails::{follow_primary, patch_conic, renew_conic, settle_rails};
pub use request::Edit;
pub use ship::{
    freeze,
    landing::{blame_terrain, usual_landing_speed},
};
