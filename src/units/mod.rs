//! Unit systems, world time, dates and the scale between world and physics space.

mod date;
mod epoch;
mod quantity;
#[cfg(feature = "inspector")]
pub(crate) mod readable;
mod scale;
mod system;
mod time;
pub(crate) mod utc;

pub use epoch::{Epoch, EpochError};
pub use quantity::{Quantity, QuantityError};
pub use scale::WorldScale;
pub use system::{ASTRONOMICAL_UNIT, GRAVITATIONAL_CONSTANT, Units};
pub use time::WorldTime;
