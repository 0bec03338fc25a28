//! What a planet is like near its surface: the shape of its ground, and the layers of its air.

mod air;
mod ground;
mod hills;
mod site;
mod terrain;

pub use air::{Air, AirProfile, Layer};
pub use ground::{Globe, Ground};
pub use hills::Hills;
use serde::Serialize;
pub use site::Site;
pub use terrain::{NamedTerrain, Relief, Terrain};

use super::rare::Blank;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Surface {
    pub ground: Ground,
    pub air: AirProfile,
}

impl Blank for Surface {
    #[inline(always)]
    fn blank() -> &'static Self {
        static BLANK: Surface = Surface { ground: Ground::new(), air: AirProfile::new() };
        &BLANK
    }
}
