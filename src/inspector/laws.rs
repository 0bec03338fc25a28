//! The window with the graph of laws and their measures.

use core::{cmp::Reverse, time::Duration};

use bevy::prelude::{Mut, World};
use bevy_egui::egui::epaint::CubicBezierShape;
use bevy_egui::egui::{
    Align, Checkbox, Color32, Grid, Label, Layout, Painter, Rect, RichText, ScrollArea, Sense,
    Shape, Stroke, StrokeKind, TextWrapMode, Ui, UiBuilder, Vec2, vec2,
};

use super::layout::{self, Arrow};
use super::notes::Notes;
use super::{field, form};
use crate::laws::{Every, LawKind, LawPath, LawView, Laws};
use crate::units::readable;

/// The rows of the table of paths.
const MOST_PATHS: usize = 6;
/// The length of an arrow's head, in points.
const HEAD: f32 = 7.0;
/// What the window leaves of the screen: the inspector's side, and room for its own title.
const MARGIN: Vec2 = vec2(super::field::WINDOW_WIDTH + 54.0, 64.0);

/// The row of the inspector that opens the window.
pub(super) fn opener(ui: &mut Ui, world: &World, open: &mut bool) {
    let Some(laws) = world.get_resource::<Laws>() else { return };
    ui.horizontal(|ui| {
        ui.checkbox(open, "Graph of laws");
        let faulty = laws.iter().filter(|law| law.error().is_some()).count();
        if faulty > 0 {
            ui.colored_label(form::red(ui.visuals()), format!("{faulty} at fault"));
        }
    });
    ui.separator();
}

pub(super) fn window(ui: &Ui, world: &mut World, open: &mut bool, live: bool, notes: &mut Notes) {
    let Some(mut laws) = world.get_resource_mut::<Laws>() else { return };
    let room = (ui.ctx().content_rect().size() - MARGIN).max(Vec2::splat(200.0));
    let window = field::window(ui, "Laws").id(ui.id().with("laws")).open(open);
    window.auto_sized().show(ui.ctx(), |ui| {
        ui.set_max_size(room);
        ScrollArea::both().max_width(room.x).max_height(room.y).show(ui, |ui| {
            contents(ui, &mut laws, live, notes);
        });
    });
}

fn contents(ui: &mut Ui, laws: &mut Mut<Laws>, live: bool, notes: &mut Notes) {
    // By name, so that no box moves when a switch changes the running order.
    let mut all: Vec<_> = laws.iter().collect();
    all.sort_by_key(|law| law.name());
    if all.is_empty() {
        ui.add(Label::new("The game has no laws.").extend());
        return;
    }
    let switched = graph(ui, &all, laws.bottleneck().filter(|law| law.runs() > 0), live);
    for error in all.iter().filter_map(|law| law.error()) {
        let text = RichText::new(error.to_string()).color(form::red(ui.visuals()));
        ui.add(Label::new(text).wrap());
    }
    ui.add_space(8.0);
    paths(ui, &laws.paths());
    if let Some((name, on)) = switched {
        notes.check(laws.switch(&name, on));
    }
}

fn is_idle(law: LawView) -> bool {
    !law.is_on() || law.error().is_some()
}

fn feeds(from: LawView, to: LawView) -> bool {
    if is_idle(from) || is_idle(to) {
        from.outputs().any(|output| to.inputs().any(|input| input == output))
    } else {
        from.feeds().any(|fed| fed.name() == to.name())
    }
}

/// Draws the boxes and arrows, and returns the law whose switch was clicked.
fn graph(
    ui: &mut Ui,
    all: &[LawView],
    bottleneck: Option<LawView>,
    live: bool,
) -> Option<(String, bool)> {
    let fed = |&from| (0..all.len()).filter(|&to| feeds(from, all[to])).collect();
    let links: Vec<Vec<_>> = all.iter().map(fed).collect();
    let layout = layout::layout(&links);
    let corner = ui.allocate_exact_size(layout.size, Sense::hover()).0.min.to_vec2();
    for arrow in &layout.arrows {
        let [left, right] = arrow.ends;
        let faint = !(all[left].is_on() && all[right].is_on());
        let color = ui.visuals().text_color().gamma_multiply(if faint { 0.3 } else { 1.0 });
        let heads = [links[right].contains(&left), links[left].contains(&right)];
        paint_arrow(ui.painter(), arrow, corner, heads, color);
    }
    let mut switched = None;
    for (&law, area) in all.iter().zip(layout.boxes) {
        let slowest = bottleneck.is_some_and(|slowest| slowest.name() == law.name());
        if law_box(ui, area.translate(corner), law, slowest, live) {
            switched = Some((law.name().to_owned(), !law.is_on()));
        }
    }
    switched
}

/// `heads` says whether it points to the left, and whether to the right.
fn paint_arrow(painter: &Painter, arrow: &Arrow, corner: Vec2, heads: [bool; 2], color: Color32) {
    let stroke = Stroke::new(1.3, color);
    let head = |tip, length: f32| {
        let base = tip + vec2(length, 0.0);
        let corners = vec![tip, base - vec2(0.0, length / 2.0), base + vec2(0.0, length / 2.0)];
        painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
        base
    };
    let mut lane = None;
    for (at, hop) in arrow.hops.iter().enumerate() {
        let [from, to] = hop.map(|point| point + corner);
        let from = if at == 0 && heads[0] { head(from, HEAD) } else { from };
        let to = if at + 1 == arrow.hops.len() && heads[1] { head(to, -HEAD) } else { to };
        let bend = vec2((to.x - from.x) * 0.6, 0.0);
        let points = [from, from + bend, to - bend, to];
        let fill = Color32::TRANSPARENT;
        painter.add(CubicBezierShape::from_points_stroke(points, false, fill, stroke));
        if let Some(start) = lane.replace(to) {
            painter.line_segment([start, from], stroke);
        }
    }
}

/// Returns whether its switch was clicked.
fn law_box(ui: &mut Ui, area: Rect, law: LawView, slowest: bool, live: bool) -> bool {
    let visuals = ui.visuals();
    let mark = match law.error() {
        Some(_) => Some(("at fault", form::red(visuals))),
        None => slowest.then_some(("bottleneck", visuals.warn_fg_color)),
    };
    let plain = visuals.widgets.noninteractive.bg_stroke;
    let stroke = mark.map_or(plain, |(_, color)| Stroke::new(1.5, color));
    ui.painter().rect(area, 4.0, visuals.extreme_bg_color, stroke, StrokeKind::Inside);

    let inside = UiBuilder::new().id_salt(law.name()).max_rect(area.shrink2(vec2(7.0, 4.0)));
    let ui = &mut ui.new_child(inside.layout(Layout::top_down(Align::Min)));
    ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
    ui.style_mut().interaction.selectable_labels = false;
    ui.spacing_mut().item_spacing.y = 1.0;
    let mut on = law.is_on();
    let switch = ui.add_enabled(live, Checkbox::new(&mut on, RichText::new(law.name()).strong()));
    let clicked = switch.on_hover_ui(|ui| details(ui, law)).changed();
    if !law.is_on() {
        ui.multiply_opacity(0.5);
    }
    ui.spacing_mut().interact_size.y = 0.0;
    let small = |text: String| RichText::new(text).size(11.5);
    ui.label(small(rate(law)));
    ui.label(small(match law.runs() {
        0 => "not run yet".into(),
        _ => format!("{} × {}/s", span(law.run_time()), rounded(law.achieved_rate())),
    }));
    ui.horizontal(|ui| {
        ui.label(small(format!("{} skipped", readable::number(law.skipped() as f64))));
        if let Some((text, color)) = mark {
            ui.label(small(text.into()).color(color));
        }
    });
    clicked
}

fn details(ui: &mut Ui, law: LawView) {
    ui.strong(law.name());
    for (verb, values) in
        [("Reads", Vec::from_iter(law.inputs())), ("Writes", law.outputs().collect())]
    {
        if !values.is_empty() {
            ui.label(format!("{verb} {}.", values.join(", ")));
        }
    }
    match law.kind() {
        LawKind::Immediate => {}
        LawKind::Undersampled => _ = ui.label("Undersampled: it never holds up a tick."),
        LawKind::BackSynchronised(delay) => {
            let delay = readable::time(delay);
            ui.label(format!("Back-synchronised: its result is due after {delay}."));
        }
    }
    ui.label(format!("Runs so far: {}.", law.runs()));
}

fn rate(law: LawView) -> String {
    let every = match law.every() {
        Every::Tick => "every tick".into(),
        Every::Ticks(ticks) => format!("every {ticks} ticks"),
        Every::WorldSeconds(period) => format!("every {}", readable::time(period)),
        Every::RealSeconds(period) => format!("every {} real", readable::time(period)),
        Every::Change => "on change".into(),
        Every::Event(kind) => format!("on {}", kind.name()),
    };
    if law.kind() == LawKind::Immediate { every } else { format!("{every}, async") }
}

/// The paths with the longest latency. They are listed in their own order, which holds still.
fn paths(ui: &mut Ui, paths: &[LawPath]) {
    let mut shown: Vec<_> = (0..paths.len()).collect();
    shown.sort_by_key(|&at| Reverse(paths[at].latency()));
    shown.truncate(MOST_PATHS);
    shown.sort_unstable();

    ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
    Grid::new("paths").striped(true).min_col_width(84.0).show(ui, |ui| {
        let mut title = |text, help| ui.label(text).on_hover_text(help);
        title("Latency", "The sum of the run times of the path's laws.");
        let help = "The changes that could pass along it in a second: one over the latency.";
        title("Interactivity", help);
        let help = "The world time between the inputs of each of its laws, summed. Zero is best.";
        title("Consistency", help);
        title("Path", "Each law reads what the one before it writes.");
        ui.end_row();
        for path in shown.iter().map(|&at| &paths[at]) {
            ui.strong(span(path.latency()));
            ui.strong(format!("{}/s", rounded(path.interactivity_rate())));
            ui.strong(readable::time(path.consistency()));
            ui.label(path.laws().iter().map(|law| law.name()).collect::<Vec<_>>().join(" › "));
            ui.end_row();
        }
    });
    if paths.len() > MOST_PATHS {
        ui.weak(format!("and {} with less latency", paths.len() - MOST_PATHS));
    }
}

/// A measure to two digits, beyond which it would only flicker.
fn rounded(value: f64) -> String {
    readable::number(format!("{value:.1e}").parse().unwrap_or(value))
}

fn span(span: Duration) -> String {
    match span.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", rounded(seconds)),
        seconds @ 1e-3.. => format!("{} ms", rounded(seconds * 1e3)),
        seconds => format!("{} µs", rounded(seconds * 1e6)),
    }
}
