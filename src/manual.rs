//! Compiles the Rust examples in the manual.

#[doc = include_str!("../docs/diagnostics.md")]
struct Diagnostics;

#[doc = include_str!("../docs/first-game.md")]
struct FirstGame;

#[doc = include_str!("../docs/gravity.md")]
struct Gravity;

#[doc = include_str!("../docs/importing.md")]
struct Importing;

#[doc = include_str!("../docs/laws.md")]
struct Laws;
#[doc = include_str!("../docs/prediction.md")]
struct Prediction;

#[doc = include_str!("../docs/other-crates.md")]
struct OtherCrates;

#[doc = include_str!("../docs/replays.md")]
struct Replays;

#[doc = include_str!("../docs/scenarios.md")]
struct Scenarios;

#[doc = include_str!("../docs/scene.md")]
struct Scene;

#[doc = include_str!("../docs/swarms.md")]
struct Swarms;

#[doc = include_str!("../docs/ships.md")]
struct Ships;
#[doc = include_str!("../docs/autopilots.md")]
struct Autopilots;

#[doc = include_str!("../docs/sky.md")]
struct Sky;

#[doc = include_str!("../docs/systems.md")]
struct Systems;

#[doc = include_str!("../docs/time.md")]
struct Time;

#[doc = include_str!("../docs/transfers.md")]
struct Transfers;
#[cfg(feature = "inspector")]
#[doc = include_str!("../docs/inspector.md")]
struct Inspector;

#[doc = include_str!("../docs/flight.md")]
struct Flight;

#[cfg(feature = "inspector")]
#[doc = include_str!("../docs/viewer.md")]
struct Viewer;

#[doc = include_str!("../docs/units.md")]
struct Units;

#[doc = include_str!("../README.md")]
struct Readme;
