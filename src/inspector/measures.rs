//! The measures of the run, and the plots of its drift.

use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy_egui::egui::{Color32, Ui};
use egui_plot::{Line, Plot};

use super::field;
use crate::diagnostics::{
    ACHIEVED_WARP, ANGULAR_MOMENTUM_DRIFT, ENERGY_DRIFT, STEP_RATE, TICK_RATE,
};
use crate::gravity::OrbitalGravity;
use crate::units::{Quantity, Units, readable};

/// About two for each point of a plot's width.
const MOST_SAMPLES: usize = 512;
const PLOT_HEIGHT: f32 = 110.0;
/// The rounding of the sums. A plot spans at least this, so that noise looks small.
const ROUNDING: f64 = 1e-15;

/// The drift over the whole of the run since the last restore.
#[derive(Default)]
pub(super) struct DriftHistory {
    /// The world seconds, and the drifts of energy and angular momentum.
    samples: Vec<[f64; 3]>,
    /// One measurement in two to this power is kept.
    halvings: u32,
    count: u64,
    last: Option<Instant>,
    restores: u64,
}

impl DriftHistory {
    /// Takes the newest measurement, if it has not been seen.
    pub fn collect(&mut self, world: &World) {
        let Some((store, gravity)) =
            world.get_resource::<DiagnosticsStore>().zip(world.get_resource::<OrbitalGravity>())
        else {
            return;
        };
        let drifts = store
            .get_measurement(&ENERGY_DRIFT)
            .zip(store.get_measurement(&ANGULAR_MOMENTUM_DRIFT));
        let (last, now) = (drifts.map(|(energy, _)| energy.time), gravity.time().as_secs());
        if self.restores != gravity.restores {
            *self = Self { last, restores: gravity.restores, ..default() };
        }
        if core::mem::replace(&mut self.last, last) != last
            && let Some((energy, momentum)) = drifts
            && self.samples.last().is_none_or(|sample| sample[0] < now)
        {
            self.push([now, energy.value, momentum.value]);
        }
    }

    fn push(&mut self, sample: [f64; 3]) {
        if self.count.trailing_zeros() >= self.halvings {
            self.samples.push(sample);
        }
        self.count += 1;
        if self.samples.len() > MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
    }
}

pub(super) fn panel(ui: &mut Ui, world: &World, history: &DriftHistory) {
    let store = world.get_resource::<DiagnosticsStore>();
    let Some(store) = store.filter(|store| store.get(&TICK_RATE).is_some()) else {
        ui.label("For the measures of the run, add OrreryDiagnosticsPlugin to the app.");
        return;
    };
    let text = |path: &DiagnosticPath, write: fn(f64) -> String| {
        store.get_measurement(path).map_or("none".into(), |measured| write(measured.value))
    };
    let whole = |rate: f64| readable::number(rate.round());
    field::grid(ui, "measures", |ui| {
        let help = "Ticks in a real second.";
        field::reading(ui, "Ticks a second", text(&TICK_RATE, whole), help);
        let help = "World time in a real second.";
        field::reading(ui, "Achieved warp", text(&ACHIEVED_WARP, readable::time), help);
        let help =
            "The integrator's steps in a real second. It picks their lengths, whatever the ticks.";
        field::reading(ui, "Steps a second", text(&STEP_RATE, whole), help);
    });
    ui.separator();
    if let Err(why) = world.resource::<OrbitalGravity>().engine.check_conservation() {
        ui.label(format!("No drift to plot: {why}."));
        return;
    }
    let help = "The integrator's error, as a share of the attracting bodies' total, over world \
                time. Edits and collisions do not count, and a restore starts it anew.";
    for (column, name, path, color) in [
        (1, "Energy drift", ENERGY_DRIFT, Color32::from_rgb(235, 170, 70)),
        (2, "Angular momentum drift", ANGULAR_MOMENTUM_DRIFT, Color32::from_rgb(100, 170, 240)),
    ] {
        ui.horizontal(|ui| {
            ui.label(name).on_hover_text(help);
            ui.strong(text(&path, |drift| format!("{drift:.1e}")));
        });
        plot(ui, name, history.samples.iter().map(|sample| [sample[0], sample[column]]), color);
    }
}

fn plot(ui: &mut Ui, name: &str, samples: impl Iterator<Item = [f64; 2]> + Clone, color: Color32) {
    // Both axes count in a unit of their own, so that their marks fall on round numbers.
    let end = samples.clone().last().map_or(0.0, |[time, _]| time);
    let (unit, count) = readable::unit_for(Quantity::Time, end, Units::Si);
    let seconds = if count > 0.0 { end / count } else { 1.0 };
    let largest = samples.clone().fold(ROUNDING, |largest, [_, drift]| largest.max(drift.abs()));
    let power = libm::log10(largest).floor();
    let size = libm::exp10(power);
    let points: Vec<_> = samples.map(|[time, drift]| [time / seconds, drift / size]).collect();
    Plot::new(name)
        .height(PLOT_HEIGHT)
        // The last mark's label may reach past the plot.
        .width(ui.available_width() - 16.0)
        .include_y(0.0)
        .include_y(ROUNDING / size)
        .y_axis_min_width(44.0)
        .x_axis_formatter(|mark, _| format!("{} {unit}", readable::number(mark.value)))
        .y_axis_formatter(|mark, _| readable::number(mark.value * size))
        .show_x(false)
        .show_y(false)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show(ui, |plot| plot.line(Line::new(name, points).color(color)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_history_is_thinned_evenly_and_keeps_its_start() {
        let mut history = DriftHistory::default();
        (0..10_000).for_each(|time| history.push([time.into(), 0.0, 0.0]));
        let times: Vec<_> = history.samples.iter().map(|sample| sample[0]).collect();
        assert_eq!(times, (0..10_000).step_by(32).map(f64::from).collect::<Vec<_>>());
    }
}
