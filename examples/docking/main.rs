//! Dock with a station in low Earth orbit, with avian for the contacts.
//!
//! Run it with `cargo run --all-features --example docking`. `flight.rs` hands the ship to the station's
//! local frame and back, and `contact.rs` joins that frame to avian. This file only shows them.

mod flight;

use bevy::{math::DVec3, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, Align2, Color32, RichText},
};
use bevy_orrery::prelude::*;
use flight::{
    BERTH, Fleet, LATCH_OFFSET, LATCH_SPEED, Order,
    contact::{self, Part, Shape},
};

const KEYS: [(&str, &str); 6] = [
    ("W  S", "forward, back"),
    ("A  D", "left, right"),
    ("R  F", "up, down"),
    ("Space", "undock"),
    ("Comma  Period", "less, more warp"),
    ("P", "pause"),
];

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, EguiPlugin::default(), OrreryPlugins, flight::plugin))
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() })
        .add_systems(Startup, dress.after(flight::spawn))
        .add_systems(Update, read_keys)
        .add_systems(EguiPrimaryContextPass, panels)
        .run();
}

fn dress(
    mut commands: Commands,
    fleet: Res<Fleet>,
    mut view: Single<&mut View, With<MainView>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let mut paint = |r, g, b| {
        let base_color = Color::srgb(r, g, b);
        MeshMaterial3d(materials.add(StandardMaterial {
            base_color,
            perceptual_roughness: 0.9,
            ..default()
        }))
    };
    let globe = Mesh3d(meshes.add(Sphere::new(1.0).mesh().uv(192, 96)));
    commands.entity(fleet.earth).insert((globe, paint(0.15, 0.35, 0.7), ScaleToRadius));

    let hulls: [(_, &[Part]); 3] = [
        (fleet.station, &contact::STATION),
        (fleet.ship, &contact::SHIP),
        (fleet.pod, &contact::POD),
    ];
    for (craft, parts) in hulls {
        commands.entity(craft).insert(Visibility::default());
        for &Part(shape, at, [x, y, z]) in parts {
            // A mesh's Y is its body's Z.
            let place = Transform::from_xyz(at[0], at[2], -at[1]);
            let drum = Mesh::from(Cylinder::new(y / 2.0, x)).rotated_by(contact::LENGTHWISE);
            let (mesh, paint) = match shape {
                Shape::Module => (drum, paint(0.85, 0.85, 0.82)),
                Shape::Port => (drum, paint(1.0, 0.5, 0.1)),
                Shape::Beam => (Cuboid::new(x, z, y).into(), paint(0.55, 0.55, 0.58)),
                Shape::Panel => (Cuboid::new(x, z, y).into(), paint(0.6, 0.42, 0.15)),
            };
            commands.spawn((Mesh3d(meshes.add(mesh)), paint, place, ChildOf(craft)));
        }
    }

    let behind = Transform::from_xyz(-12.0, 7.5, 7.5).looking_at(Vec3::X * 8.0, Vec3::Y);
    let lens = Projection::from(PerspectiveProjection { far: 2e5, ..default() });
    commands.spawn((Camera3d::default(), lens, FloatingOrigin, behind, ChildOf(fleet.ship)));
    let sunlight = DirectionalLight { illuminance: 3500.0, ..default() };
    commands
        .spawn((sunlight, Transform::default().looking_to(Vec3::new(-1.0, 0.3, -0.5), Vec3::Y)));
    Ok(view.set_scale(1.0)?)
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut orders: ResMut<TickInput<Order>>,
    mut last_push: Local<DVec3>,
    mut clock: ResMut<Clock>,
) -> Result {
    use KeyCode::*;
    let axis = |more, less| f64::from(keys.pressed(more)) - f64::from(keys.pressed(less));
    let push = DVec3::new(axis(KeyW, KeyS), axis(KeyA, KeyD), axis(KeyR, KeyF));
    if push != core::mem::replace(&mut *last_push, push) {
        orders.send(Order::Push(push));
    }
    for key in keys.get_just_pressed() {
        let warp = |factor: f64| TimeScale::World((clock.asked_warp() * factor).clamp(1.0, 100.0));
        let (less, more) = (warp(0.1), warp(10.0));
        match key {
            Space => orders.send(Order::Undock),
            Comma => clock.set_time_scale(less)?,
            Period => clock.set_time_scale(more)?,
            KeyP if clock.is_paused() => clock.resume(),
            KeyP => clock.pause(),
            _ => {}
        }
    }
    Ok(())
}

fn panels(
    mut contexts: EguiContexts,
    fleet: Res<Fleet>,
    gravity: Res<OrbitalGravity>,
    clock: Res<Clock>,
) -> Result {
    let frame = gravity.local_frame(fleet.station);
    let Some(ship) = frame.and_then(|frame| frame.state_of(fleet.ship)) else { return Ok(()) };
    let (mover, advice) = if flight::is_docked(&gravity, &fleet) {
        ("the station", "Docked. Space undocks.".into())
    } else if gravity.frame_of(fleet.ship).is_some() {
        ("avian", format!("Line up with the orange port, and touch it below {LATCH_SPEED} m/s."))
    } else {
        (
            "the orbit engine",
            format!(
                "Fly to the station. In {:.0} m more, avian takes over the ship.",
                (ship.position.length() - flight::HAND_OVER_RANGE[0]).max(0.0).ceil()
            ),
        )
    };
    let (to_go, speed) = (BERTH - ship.position, ship.velocity);
    let judged = |text, good| {
        RichText::new(text).color(if good { Color32::LIGHT_GREEN } else { Color32::GOLD })
    };
    let way = |value: f64, names: [&str; 2]| {
        format!("{:.2} m{}", value.abs(), names[usize::from(value < 0.0)])
    };
    let aligned = to_go.yz().length() < LATCH_OFFSET;
    let held = if clock.is_paused() {
        ", paused"
    } else if clock.is_warp_held() {
        ", held"
    } else {
        ""
    };
    let readings = [
        ("Moved by", RichText::new(mover).strong()),
        ("Warp", RichText::new(format!("{:.0}×{held}", clock.warp())).strong()),
        ("Port", RichText::new(way(to_go.x, [" ahead", " behind"])).strong()),
        ("", judged(way(to_go.y, [" left", " right"]), aligned)),
        ("", judged(way(to_go.z, [" up", " down"]), aligned)),
        ("Speed", judged(way(speed.x, ["/s forward", "/s back"]), speed.x < LATCH_SPEED)),
        ("", RichText::new(way(speed.y, ["/s left", "/s right"])).strong()),
        ("", RichText::new(way(speed.z, ["/s up", "/s down"])).strong()),
    ];

    let context = contexts.ctx_mut()?;
    table(context, Align2::LEFT_TOP, readings);
    table(context, Align2::LEFT_BOTTOM, KEYS.map(|(key, job)| (key, RichText::new(job).strong())));
    let top = context.content_rect().center_top() + egui::vec2(0.0, 12.0);
    let painter = context.layer_painter(egui::LayerId::background());
    painter.text(top, Align2::CENTER_TOP, advice, egui::FontId::proportional(18.0), Color32::GOLD);
    Ok(())
}

fn table<const N: usize>(context: &egui::Context, corner: Align2, rows: [(&str, RichText); N]) {
    let id = rows[0].0;
    let window = egui::Window::new(id).title_bar(false).auto_sized().interactable(false);
    window.anchor(corner, corner.to_sign() * -8.0).show(context, |ui| {
        egui::Grid::new(id).min_col_width(60.0).show(ui, |ui| {
            for (name, value) in rows {
                ui.label(name);
                ui.label(value);
                ui.end_row();
            }
        });
    });
}
