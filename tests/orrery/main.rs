//! Tests through the public API. They share one binary, because each binary links all of Bevy.

mod accuracy;
mod accuracy_reference;
mod architecture;
#[cfg(feature = "inspector")]
mod card;
mod clock;
#[cfg(feature = "cli")]
mod command;
#[cfg(feature = "cli")]
mod command_cases;
#[cfg(feature = "cli")]
mod command_events;
#[cfg(feature = "cli")]
mod command_replays;
mod conservation;
mod diagnostics;
mod docking;
mod element_sets;
mod files;
mod flight;
mod frames;
mod fuzz;
mod game;
mod gravity;
mod guards;
mod import;
#[cfg(feature = "inspector")]
mod inspector;
#[cfg(feature = "inspector")]
mod inspector_measures;
mod laws;
mod lifecycle;
mod local_frame;
mod multiplayer;
mod pilots;
mod prediction;
mod prelude;
mod random;
mod reflection;
mod replay;
mod scenario;
mod scenario_errors;
mod scenario_flight;
mod scenario_limits;
mod scenario_reload;
mod scenario_writing;
mod scene;
mod scene_lines;
mod ships;
mod sky;
mod slingshot;
mod station;
mod swarms;
mod systems;
#[cfg(feature = "inspector")]
mod viewer;
mod views;
