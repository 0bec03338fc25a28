//! The library's warnings about the dates that it reads, which a game finds in its log.

use std::fmt::Debug;

use bevy::log::tracing::{Event, Metadata, Subscriber, field::Field, subscriber};
use bevy::log::tracing_subscriber::{self, Layer, layer::Context, layer::SubscriberExt};

use crate::failure::warn;

struct DateWarnings;

impl<S: Subscriber> Layer<S> for DateWarnings {
    /// The commands have their own words for all else that the library logs.
    fn enabled(&self, metadata: &Metadata, _: Context<S>) -> bool {
        metadata.target().starts_with("bevy_orrery::units")
    }

    fn on_event(&self, event: &Event, _: Context<S>) {
        event.record(&mut |_: &Field, message: &dyn Debug| warn(format_args!("{message:?}")));
    }
}

/// Prints a warning for each doubtful date, in an argument or in a file, that is read from here on.
pub fn print_date_warnings() {
    // It is refused only if there is a subscriber already, and this command has no other.
    subscriber::set_global_default(tracing_subscriber::registry().with(DateWarnings)).ok();
}
