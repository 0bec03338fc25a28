//! The cost of a Lambert transfer over a grid of departures and flight times.

use core::ops::RangeInclusive;

use super::{Transfer, TransferError};
use crate::orbit::{Conic, Route};
use crate::units::WorldTime;

/// Enough for a plot of 2,048 cells a side. [`TransferError::Grid`] states the same number.
const MAX_CELLS: usize = 1 << 22;

/// The data of a porkchop plot: [`Transfer::lambert`] for each departure and flight time.
#[derive(Clone, Debug, PartialEq)]
pub struct LaunchWindow {
    size: [usize; 2],
    cells: Vec<Option<WindowCell>>,
    best: Transfer,
}

/// The times and the cost of one transfer in a [`LaunchWindow`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowCell {
    /// When the craft leaves.
    pub departure: WorldTime,
    /// How long it flies.
    pub flight: WorldTime,
    /// The size of the first impulse. Between planets, its square is the launch energy C₃.
    pub departure_dv: f64,
    /// The size of the second impulse, which a flyby does without.
    pub arrival_dv: f64,
}

impl LaunchWindow {
    /// Tries `size[0]` departures and `size[1]` flight times, evenly spaced with both ends included.
    /// The states of both conics are at `now`.
    ///
    /// If no cell has a transfer, the error is that of the last.
    pub fn new(
        orbit: &Conic,
        target: &Conic,
        now: WorldTime,
        departures: RangeInclusive<WorldTime>,
        flights: RangeInclusive<WorldTime>,
        size: [usize; 2],
        route: Route,
    ) -> Result<Self, TransferError> {
        let count = size[0].saturating_mul(size[1]);
        if !(1..=MAX_CELLS).contains(&count) || departures.is_empty() || flights.is_empty() {
            return Err(TransferError::Grid);
        }
        let mut cells = Vec::with_capacity(count);
        let mut best = Err(TransferError::Grid);
        for departure in spread(&departures, size[0]) {
            for flight in spread(&flights, size[1]) {
                let found = Transfer::lambert(orbit, target, now, departure, flight, route);
                cells.push(found.as_ref().ok().and_then(|transfer| {
                    let mut sizes = transfer.impulses();
                    let (departure_dv, arrival_dv) = (sizes.next()?, sizes.next()?);
                    Some(WindowCell { departure, flight, departure_dv, arrival_dv })
                }));
                best = Transfer::cheaper(best, found);
            }
        }
        Ok(Self { size, cells, best: best? })
    }

    /// The numbers of departures and of flight times.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The cell with these indices, or `None` if it has no transfer or is outside the grid.
    pub fn cell(&self, departure: usize, flight: usize) -> Option<WindowCell> {
        let [departures, flights] = self.size;
        (departure < departures && flight < flights)
            .then(|| self.cells[departure * flights + flight])?
    }

    /// Every cell that has a transfer, by departure and then by flight time.
    pub fn cells(&self) -> impl Iterator<Item = WindowCell> {
        self.cells.iter().flatten().copied()
    }

    /// The transfer of the cell with the least delta-v in all.
    pub fn best(&self) -> &Transfer {
        &self.best
    }
}

fn spread(range: &RangeInclusive<WorldTime>, count: usize) -> impl Iterator<Item = WorldTime> {
    let start = range.start().as_attos();
    let (span, gaps) = (range.end().as_attos() - start, (count as i128 - 1).max(1));
    // Dividing first keeps the products in range, and the remainder makes the last one exact.
    (0..count as i128)
        .map(move |n| WorldTime::from_attos(start + span / gaps * n + span % gaps * n / gaps))
}
