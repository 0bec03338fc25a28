//! The plot of delta-v over departures and flight times.

use bevy_egui::egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Stroke, Ui, Vec2, WidgetInfo,
    WidgetType, pos2, vec2,
};

use crate::inspector::form::Form;
use crate::orbit::{LaunchWindow, WindowCell};
use crate::units::{Quantity, WorldTime, readable};

const HEIGHT: f32 = 220.0;
/// The room for the labels at the left and at the foot.
const GUTTER: Vec2 = vec2(56.0, 16.0);
/// From the least delta-v to [`DEAREST`] times that. The first stops are close, to show the valley.
const COLORS: [Color32; 5] = [
    Color32::from_rgb(255, 244, 170),
    Color32::from_rgb(110, 205, 130),
    Color32::from_rgb(40, 145, 160),
    Color32::from_rgb(45, 75, 135),
    Color32::from_rgb(28, 26, 58),
];
const DEAREST: f64 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub departure: WorldTime,
    pub flight: WorldTime,
}

impl From<WindowCell> for Pick {
    fn from(WindowCell { departure, flight, .. }: WindowCell) -> Self {
        Self { departure, flight }
    }
}

pub(super) struct Chart<'a> {
    pub window: &'a LaunchWindow,
    /// The first departure.
    pub start: WorldTime,
    /// In seconds: from the first departure to the last, the shortest flight and the longest.
    pub spans: [f64; 3],
    pub now: WorldTime,
    pub flyby: bool,
    /// The departures and flight times that cannot be flown, in order.
    pub blocked: &'a [(WorldTime, WorldTime)],
}

impl Chart<'_> {
    fn cost(&self, cell: WindowCell) -> f64 {
        cell.departure_dv + if self.flyby { 0.0 } else { cell.arrival_dv }
    }

    fn is_open(&self, cell: &WindowCell) -> bool {
        cell.departure >= self.now
            && self.blocked.binary_search(&(cell.departure, cell.flight)).is_err()
    }

    fn best(&self) -> Option<WindowCell> {
        let coming = self.window.cells().filter(|cell| self.is_open(cell));
        coming.min_by(|&one, &other| self.cost(one).total_cmp(&self.cost(other)))
    }

    pub fn cheapest(&self) -> Option<Pick> {
        self.best().map(Pick::from)
    }

    /// Draws the plot with a ring at the pick, and returns a new one.
    pub fn show(&self, ui: &mut Ui, form: &Form, pick: Option<Pick>) -> Option<Pick> {
        let least = self.best().map_or(0.0, |cell| self.cost(cell));
        let [bright, dark] = [least, DEAREST * least].map(|dv| form.text(Quantity::Speed, dv));
        ui.label(format!("Flight time over departure. Bright is {bright}, dark {dark} or more."));
        let size = vec2(ui.available_width(), HEIGHT) + vec2(0.0, GUTTER.y);
        let (whole, painter) = ui.allocate_painter(size, Sense::hover());
        let area = Rect::from_min_size(whole.rect.min + vec2(GUTTER.x, 0.0), size - GUTTER);
        let response = ui.interact(area, whole.id.with("cells"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Launch window plot"));

        let [columns, rows] = self.window.size();
        let side = area.size() / vec2(columns as f32, rows as f32);
        let mut mesh = Mesh::default();
        for (column, row) in (0..columns).flat_map(|x| (0..rows).map(move |y| (x, y))) {
            let corner = area.left_bottom() + side * vec2(column as f32, -1.0 - row as f32);
            let color = match self.window.cell(column, row) {
                Some(cell) if self.is_open(&cell) => color(self.cost(cell) / least),
                _ => ui.visuals().extreme_bg_color,
            };
            mesh.add_colored_rect(Rect::from_min_size(corner, side), color);
        }
        painter.add(mesh);
        let centres = area.shrink2(side / 2.0);
        self.label_axes(&painter, area, ui.visuals().text_color());
        if let Some(pick) = pick.or_else(|| self.cheapest()) {
            let centre = self.place(pick, centres);
            painter.circle_stroke(centre, 5.0, Stroke::new(3.5, Color32::BLACK));
            painter.circle_stroke(centre, 6.0, Stroke::new(1.5, Color32::WHITE));
        }

        let under = |pointer: Pos2| {
            let pointer = centres.clamp(pointer);
            let [column, row] =
                [(pointer.x - area.left()) / side.x, (area.bottom() - pointer.y) / side.y];
            self.window.cell(column as usize, row as usize).filter(|cell| self.is_open(cell))
        };
        let picked = response.interact_pointer_pos().and_then(under);
        if let Some(cell) = response.hover_pos().and_then(under) {
            response.on_hover_text_at_pointer(form.text(Quantity::Speed, self.cost(cell)));
        }
        picked.map(Pick::from)
    }

    fn place(&self, pick: Pick, centres: Rect) -> Pos2 {
        let [departures, shortest, longest] = self.spans;
        let share = |part: f64, whole: f64| if whole > 0.0 { (part / whole) as f32 } else { 0.0 };
        let across = share((pick.departure - self.start).as_secs(), departures);
        let up = share(pick.flight.as_secs() - shortest, longest - shortest);
        centres.clamp(centres.lerp_inside(vec2(across, 1.0 - up)))
    }

    fn label_axes(&self, painter: &Painter, area: Rect, color: Color32) {
        let [departures, shortest, longest] = self.spans;
        let passed = (self.now - self.start).as_secs();
        for (share, beside, below) in [
            (0.0, Align2::RIGHT_BOTTOM, Align2::LEFT_TOP),
            (0.5, Align2::RIGHT_CENTER, Align2::CENTER_TOP),
            (1.0, Align2::RIGHT_TOP, Align2::RIGHT_TOP),
        ] {
            let at = area.lerp_inside(vec2(share, 1.0 - share));
            let flight = readable::time(shortest + (longest - shortest) * f64::from(share));
            let wait = match departures * f64::from(share) - passed {
                ..=0.0 => "now".into(),
                seconds => format!("in {}", readable::time(seconds)),
            };
            let font = FontId::proportional(11.0);
            painter.text(pos2(area.left() - 4.0, at.y), beside, flight, font.clone(), color);
            painter.text(pos2(at.x, area.bottom() + 2.0), below, wait, font, color);
        }
    }
}

/// The colour of a transfer that costs this many times the least.
fn color(ratio: f64) -> Color32 {
    let share = (libm::log(ratio) / libm::log(DEAREST)).clamp(0.0, 1.0).sqrt() as f32;
    let place = if share.is_nan() { 1.0 } else { share } * (COLORS.len() - 1) as f32;
    let stop = (place as usize).min(COLORS.len() - 2);
    COLORS[stop].lerp_to_gamma(COLORS[stop + 1], place - stop as f32)
}
