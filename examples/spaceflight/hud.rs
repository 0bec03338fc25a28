//! The instruments, the stages, the messages, the keys and the map.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiPrimaryContextPass,
    egui::{self, Align2, Color32, FontId, RichText, Ui},
};
use bevy_orrery::{gravity::BodyView, prelude::*, ship::Readings, viewer::FlightMap};

use crate::{Ship, controls::KEYS, navball};

const TITLE: Color32 = Color32::from_rgb(150, 255, 210);

pub fn plugin(app: &mut App) {
    let mut hud = Hud::default();
    hud.say("Press P to fly to the moon and back, or Z to launch by hand.".into());
    hud.seconds_left = f32::INFINITY;
    app.insert_resource(hud).add_systems(Update, listen).add_systems(EguiPrimaryContextPass, draw);
}

#[derive(Resource, Default)]
pub struct Hud {
    message: String,
    seconds_left: f32,
    map: FlightMap,
    shows_map: bool,
    /// Whether the warp follows the autopilot's flight.
    pub picks_warp: bool,
}

impl Hud {
    pub fn say(&mut self, message: String) {
        (self.message, self.seconds_left) = (message, 6.0);
    }
}

fn listen(
    (mut events, mut troubles): (MessageReader<OrbitEvent>, MessageReader<Trouble>),
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time<Real>>),
    mut hud: ResMut<Hud>,
) {
    hud.seconds_left -= time.delta_secs();
    hud.shows_map ^= keys.just_pressed(KeyCode::KeyM);
    for event in events.read().filter(|event| event.name() == "Ship" && !event.is_repeat()) {
        let (other, speed) =
            (event.other_name().unwrap_or_default(), event.ground_velocity().length());
        hud.say(match event.kind() {
            EventKind::Liftoff => format!("Liftoff from {other}."),
            EventKind::Staging => "Stage dropped.".into(),
            EventKind::SoiEnter => format!("In the sphere of {other}."),
            EventKind::Parachute => "Parachute open.".into(),
            EventKind::Landing => format!("Landed on {other} at {speed:.1} m/s."),
            EventKind::Impact => format!("Crashed at {speed:.0} m/s. R rewinds."),
            _ => continue,
        });
    }
    troubles.read().for_each(|trouble| hud.say(trouble.to_string()));
}

fn duration(seconds: f64) -> String {
    match seconds.round() as i64 {
        s if s >= 3600 => format!("{} h {:02} min", s / 3600, s / 60 % 60),
        s => format!("{} min {:02} s", s / 60, s % 60),
    }
}

fn length(metres: f64) -> String {
    if metres < 1e4 {
        format!("{:.0} m", metres.max(0.0))
    } else {
        format!("{:.1} km", metres / 1e3)
    }
}

fn draw(
    mut contexts: EguiContexts,
    ship: Single<Entity, With<Ship>>,
    (mut gravity, mut clock, mut hud): (ResMut<OrbitalGravity>, ResMut<Clock>, ResMut<Hud>),
) -> Result {
    let (context, screen) = (contexts.ctx_mut()?.clone(), contexts.ctx_mut()?.content_rect());
    let Some((body, readings)) = gravity.body(*ship).and_then(|it| Some((it, it.readings()?)))
    else {
        return Ok(());
    };
    panel(&context, "Flight", Align2::LEFT_TOP, |ui| {
        let time = [
            ("Time", duration(gravity.time().as_secs())),
            ("Warp", format!("{:.0}×", clock.warp())),
        ];
        table(ui, instruments(body, &readings).into_iter().chain(time));
    });
    panel(&context, "Stages", Align2::RIGHT_BOTTOM, |ui| stages(ui, body, &readings));
    panel(&context, "Keys", Align2::LEFT_BOTTOM, |ui| {
        table(ui, KEYS.map(|(key, job)| (key, job.into())))
    });
    if !body.tasks().is_empty() {
        panel(&context, "Autopilot", Align2::RIGHT_TOP, |ui| {
            for (number, task) in body.tasks().iter().enumerate() {
                let target = task
                    .target()
                    .and_then(|&id| gravity.body(id))
                    .map(|it| format!(" to {}", it.name()));
                let text = RichText::new(task.name().to_owned() + &target.unwrap_or_default());
                ui.label(if number == 0 { text.color(Color32::GOLD) } else { text });
            }
        });
    }
    let painter = context.layer_painter(egui::LayerId::background());
    navball::paint(&painter, screen.center_bottom() - egui::vec2(0.0, 100.0), body, &readings);
    if hud.seconds_left > 0.0 {
        let text =
            painter.layout(hud.message.clone(), FontId::proportional(16.0), Color32::GOLD, 700.0);
        let area = Align2::CENTER_TOP
            .anchor_size(screen.center_top() + egui::vec2(0.0, 12.0), text.size());
        painter.rect_filled(area.expand(5.0), 4.0, Color32::from_black_alpha(190));
        painter.galley(area.min, text, Color32::GOLD);
    }
    if hud.shows_map {
        let area = screen.shrink2(egui::vec2(270.0, 48.0)).with_max_y(screen.bottom() - 220.0);
        let window = egui::Window::new("Map").title_bar(false).fixed_rect(area);
        window.show(&context, |ui| hud.map.show(ui, &mut gravity, &mut clock, *ship));
    }
    Ok(())
}

fn instruments(body: BodyView, it: &Readings) -> [(&'static str, String); 8] {
    let apsis = |apsis: Option<bevy_orrery::ship::ApsisReading>| match apsis {
        Some(apsis) if apsis.altitude > 0.0 && !it.is_landed => length(apsis.altitude),
        _ => "none".into(),
    };
    [
        (
            if it.is_landed { "Landed on" } else { "Flying over" },
            body.primary().map_or("", BodyView::name).into(),
        ),
        ("Altitude", length(it.altitude)),
        ("Over ground", length(it.clearance)),
        ("Climb", format!("{:.1} m/s", it.vertical_speed + 1e-6)),
        ("Apoapsis", apsis(it.apoapsis)),
        ("Periapsis", apsis(it.periapsis)),
        ("Air load", format!("{:.1} kPa", it.dynamic_pressure / 1e3)),
        ("G-load", format!("{:.1} g", it.g_load)),
    ]
}

fn stages(ui: &mut Ui, body: BodyView, readings: &Readings) {
    let rows = body.stages_at(readings.pressure).into_iter().rev().map(|stage| {
        let name = format!("Stage {}", stage.stage.unwrap_or_default());
        (name, format!("{:.0} m/s in {}", stage.delta_v, duration(stage.seconds)))
    });
    table(ui, rows.chain([("In vacuum".into(), format!("{:.0} m/s", body.delta_v()))]));
    let throttle = body.throttle() as f32;
    let bar = egui::ProgressBar::new(throttle).text(format!("Throttle {:.0}%", 100.0 * throttle));
    ui.add(bar.desired_width(210.0).corner_radius(2.0));
}

fn panel(context: &egui::Context, title: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let window = egui::Window::new(title).title_bar(false).auto_sized().interactable(false);
    let frame = egui::Frame::new()
        .fill(Color32::from_black_alpha(200))
        .inner_margin(8.0)
        .corner_radius(5.0);
    window.frame(frame).anchor(corner, corner.to_sign() * -8.0).show(context, |ui| {
        ui.visuals_mut().widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        ui.label(RichText::new(title).color(TITLE));
        contents(ui);
    });
}

fn table(ui: &mut Ui, rows: impl IntoIterator<Item = (impl Into<egui::WidgetText>, String)>) {
    egui::Grid::new(ui.id()).min_row_height(0.0).min_col_width(70.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.strong(value);
            ui.end_row();
        }
    });
}
