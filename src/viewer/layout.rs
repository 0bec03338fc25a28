//! Placing names beside their bodies so that none overlaps another.

use bevy_egui::egui::{Align2, Pos2, Rect, Vec2, vec2};

/// The radius of a dot, in points.
pub(super) const DOT: f32 = 2.5;

/// A name goes to the first of these sides of its body that is clear.
const SIDES: [(Align2, Vec2); 4] = [
    (Align2::LEFT_BOTTOM, vec2(1.0, -1.0)),
    (Align2::LEFT_TOP, vec2(1.0, 1.0)),
    (Align2::RIGHT_BOTTOM, vec2(-1.0, -1.0)),
    (Align2::RIGHT_TOP, vec2(-1.0, 1.0)),
];

/// What has been placed so far, most important first.
#[derive(Default)]
pub(super) struct Layout {
    names: Vec<Rect>,
    spots: Vec<Pos2>,
    /// The windows over the picture.
    covered: Vec<Rect>,
}

impl Layout {
    /// A layout that keeps names out from under these windows.
    pub fn around(covered: Vec<Rect>) -> Self {
        Self { covered, ..Self::default() }
    }

    /// Whether a body here could not be told from one that has a name.
    pub fn is_crowded(&self, at: Pos2) -> bool {
        self.spots.iter().any(|spot| spot.distance(at) < 3.0 * DOT)
    }

    /// Finds room for a name of this size beside a disc, on the side given if that is still clear,
    /// so that names do not hop about. Returns the room and its side.
    pub fn place(
        &mut self,
        at: Pos2,
        radius: f32,
        size: Vec2,
        side: usize,
    ) -> Option<(Rect, usize)> {
        let beside = |side: usize| {
            let (anchor, way) = SIDES[side % SIDES.len()];
            (anchor.anchor_size(at + way * 0.75 * (radius + 2.0 * DOT), size), side)
        };
        let is_clear = |(room, _): &(Rect, usize)| {
            !self.names.iter().chain(&self.covered).any(|name| name.expand(1.0).intersects(*room))
                && !self.spots.iter().any(|&spot| room.expand(DOT).contains(spot))
        };
        let found = [side].into_iter().chain(0..SIDES.len()).map(beside).find(is_clear)?;
        self.names.push(found.0);
        self.spots.push(at);
        Some(found)
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

#[cfg(test)]
mod tests {
    use bevy_egui::egui::pos2;

    use super::*;

    #[test]
    fn a_name_goes_to_the_side_that_no_window_covers() {
        let window = Rect::from_min_max(pos2(100.0, 0.0), pos2(400.0, 300.0));
        let (mut layout, size) = (Layout::around(vec![window]), vec2(50.0, 16.0));
        assert!(layout.place(pos2(90.0, 100.0), 0.0, size, 0).unwrap().0.right() < 90.0);
        assert_eq!(layout.place(pos2(250.0, 150.0), 0.0, size, 0), None);
    }

    #[test]
    fn names_in_a_crowd_never_overlap_and_keep_their_sides() {
        let (mut layout, size) = (Layout::default(), vec2(50.0, 16.0));
        let places = (0..200).map(|n| pos2((n * 37 % 211) as f32, (n * 53 % 197) as f32));
        let rooms: Vec<_> = places.filter_map(|at| layout.place(at, 0.0, size, 0)).collect();
        assert!(rooms.len() > 10 && rooms.iter().any(|room| room.1 != 0));
        for (index, room) in rooms.iter().enumerate() {
            assert!(rooms[..index].iter().all(|other| !other.0.intersects(room.0)));
        }
        assert_eq!(layout.place(pos2(900.0, 900.0), 0.0, size, 3).unwrap().1, 3);
    }
}
