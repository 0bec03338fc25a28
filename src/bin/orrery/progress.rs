//! A progress bar on a terminal, and warnings that keep clear of it.

use std::fmt::Display;

use bevy::prelude::*;
use bevy_orrery::prelude::*;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure;

const STEPS: u64 = 1000;

pub struct ProgressMeter(ProgressBar);

impl ProgressMeter {
    pub fn new(visible: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left");
        let bar = if visible { ProgressBar::new(STEPS) } else { ProgressBar::hidden() };
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    /// Shows this share as done.
    pub fn set(&self, share: f64) {
        let done = (share * STEPS as f64) as u64;
        if done != self.0.position() {
            self.0.set_position(done);
        }
    }

    /// Shows that the way from tick `first` to `last` is done up to `tick`.
    pub fn set_tick(&self, tick: u64, first: u64, last: u64) {
        self.set(tick.saturating_sub(first) as f64 / last.saturating_sub(first) as f64);
    }

    pub fn warn(&self, warning: impl Display) {
        self.0.suspend(|| failure::warn(warning));
    }

    pub fn warn_of_trouble(&self, world: &mut World) {
        world.resource_mut::<Messages<Trouble>>().drain().for_each(|trouble| self.warn(trouble));
    }
}
