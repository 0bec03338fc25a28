//! A craft's instruments, controls and parts.

use bevy::math::DVec3;
use bevy_egui::egui::{ComboBox, Ui};

use super::field;
use super::form::{Form, caption};
use crate::engine::{Edit, Feels, Hold, Inertia, Parachute, Part, Readings, RocketEngine, Vessel};
use crate::gravity::BodyView;
use crate::scenario::read::NAMED_HOLDS;
use crate::units::Quantity;

const FEELS: &[(Feels, &str, &str)] = &[
    (Feels::All, "All", "It feels the gravity of every body."),
    (Feels::Primary, "Primary", "It feels its primary alone, as on patched conics."),
];

/// Draws the sections for a craft, and returns the edit that the user made.
pub(super) fn sections(ui: &mut Ui, form: &mut Form, body: BodyView) -> Option<Edit> {
    let mut edit = None;
    if let Some(readings) = body.readings() {
        ui.collapsing("Instruments", |ui| instruments(ui, form, &readings));
    }
    ui.collapsing("Flight", |ui| edit = flight(ui, form, body));
    ui.collapsing("Stages and parts", |ui| edit = parts(ui, form, body).or(edit.take()));
    edit
}

fn instruments(ui: &mut Ui, form: &Form, it: &Readings) {
    use Quantity::{Angle, Length, Number, Pressure, Speed};
    let rows = [
        ("Latitude", Angle, Some(it.site.latitude()), "North of the equator."),
        ("Longitude", Angle, Some(it.site.longitude()), "East of the primary's own +X."),
        ("Altitude", Length, Some(it.altitude), "Over sea level."),
        ("Clearance", Length, Some(it.clearance), "Of its underside over the ground."),
        ("Surface speed", Speed, Some(it.surface_speed), "Relative to the ground and the air."),
        ("Climb", Speed, Some(it.vertical_speed), "Its vertical speed."),
        ("Heading", Angle, Some(it.heading), "Of its nose, clockwise from north."),
        ("Pitch", Angle, Some(it.pitch), "Of its nose over the horizon."),
        ("Air load", Pressure, Some(it.dynamic_pressure), "The dynamic pressure."),
        ("G-load", Number, Some(it.g_load), "What its crew feels, in standard gravities."),
        (
            "Periapsis",
            Length,
            it.periapsis.map(|it| it.altitude),
            "The altitude of its lowest point.",
        ),
        (
            "Apoapsis",
            Length,
            it.apoapsis.map(|it| it.altitude),
            "The altitude of its highest point.",
        ),
        ("Sunlight", Number, Some(it.sunlight), "The share of its star that it sees."),
    ];
    field::grid(ui, "instruments", |ui| {
        for (name, kind, value, help) in rows {
            field::reading(
                ui,
                name,
                value.map_or("none".into(), |value| form.text(kind, value)),
                help,
            );
        }
    });
}

fn flight(ui: &mut Ui, form: &mut Form, body: BodyView) -> Option<Edit> {
    let (id, vessel) = (body.id(), body.vessel());
    let mut edit =
        form.choice(ui, "Feels", body.feels(), FEELS).map(|feels| Edit::SetFeels(id, feels));
    ui.horizontal(|ui| {
        let label = caption(ui, "Hold");
        let name =
            |hold: Hold| NAMED_HOLDS.iter().find(|it| it.1 == hold).map_or("Other", |it| it.0);
        let options = NAMED_HOLDS.iter().map(|&(name, hold)| (name, Some(hold)));
        ui.add_enabled_ui(form.live, |ui| {
            let menu =
                ComboBox::from_id_salt("hold").selected_text(body.hold().map_or("None", name));
            let menu = menu.show_ui(ui, |ui| {
                for (name, hold) in [("None", None)].into_iter().chain(options) {
                    if ui.selectable_label(hold == body.hold(), name).clicked() {
                        edit = Some(Edit::SetHold(id, hold));
                    }
                }
            });
            menu.response
                .labelled_by(label)
                .on_hover_text("The direction that it keeps its nose in.");
        });
    });
    field::grid(ui, "flight", |ui| {
        if vessel.has_main_engine() {
            let field =
                form.field("Throttle", Quantity::Number, body.throttle()).linear(field::STEP);
            let throttle = form.row(ui, field, "Its own engines, from 0 to 1.");
            edit = throttle.map(|it| Edit::SetThrottle(id, it.clamp(0.0, 1.0))).or(edit.take());
        }
        let help = "It lands below this speed over the ground, and crashes above it. With 0 the collision rule decides.";
        let speed = form.size(
            ui,
            "Lands under",
            Quantity::Speed,
            body.landing_speed().unwrap_or(0.0),
            help,
        );
        edit = speed
            .map(|it| Edit::SetLandingSpeed(id, Some(it).filter(|&it| it != 0.0)))
            .or(edit.take());
    });
    ui.horizontal(|ui| {
        let stage = field::button(
            ui,
            form.live && vessel.next_stage().is_some(),
            "Drop stage",
            "Drop its next stage.",
        );
        let is_open = vessel.parachutes().any(Parachute::is_open);
        let text = if is_open { "Pack parachutes" } else { "Open parachutes" };
        let chute = field::button(
            ui,
            form.live && vessel.parachutes().next().is_some(),
            text,
            "All at once.",
        );
        edit = stage.clicked().then_some(Edit::DropStage(id)).or(edit.take());
        edit = chute.clicked().then_some(Edit::SetParachutes(id, !is_open)).or(edit.take());
    });
    inertia(ui, form, body).or(edit)
}

/// The rows for any body's inertia.
pub(super) fn inertia(ui: &mut Ui, form: &mut Form, body: BodyView) -> Option<Edit> {
    let options = [
        (false, "None", "It spins steadily, and points where it is told at once."),
        (true, "Rigid", "It tumbles as a rigid body, and turns within its torque."),
    ];
    let set = |inertia| Edit::SetInertia(body.id(), inertia);
    if let Some(has) = form.choice(ui, "Inertia", body.inertia().is_some(), &options) {
        // That of a ball, which turns over in some ten seconds.
        let radius = if body.radius() > 0.0 {
            body.radius()
        } else {
            2.0 / form.units.metres().unwrap_or(1.0)
        };
        let moment = 0.4 * body.mass().max(1.0) * radius * radius;
        return Some(set(
            has.then_some(Inertia::new(DVec3::splat(moment)).with_torque(moment / 8.0))
        ));
    }
    let (old, mut new) = (body.inertia()?, None);
    field::grid(ui, "inertia", |ui| {
        let mut moments = old.moments();
        for (axis, name) in ["About x", "About y", "About z"].into_iter().enumerate() {
            let moment = form.size(
                ui,
                name,
                Quantity::Inertia,
                moments[axis],
                "A principal moment, such as 500 kg m^2.",
            );
            moments[axis] = moment.unwrap_or(moments[axis]);
        }
        let torque = form.size(
            ui,
            "Torque",
            Quantity::Torque,
            old.torque(),
            "That of its wheels, such as 5 kNm.",
        );
        new = Some(Inertia::new(moments).with_torque(torque.unwrap_or(old.torque())));
    });
    (new != Some(old)).then(|| set(new))
}

fn parts(ui: &mut Ui, form: &mut Form, body: BodyView) -> Option<Edit> {
    let (id, vessel, mut edit) = (body.id(), body.vessel(), None);
    field::grid(ui, "budgets", |ui| {
        for budget in body.stages() {
            let name =
                budget.stage.map_or("Last engines".into(), |number| format!("Stage {number}"));
            let [speed, time] =
                [(Quantity::Speed, budget.delta_v), (Quantity::Time, budget.seconds)]
                    .map(|it| form.text(it.0, it.1));
            field::reading(
                ui,
                &name,
                format!("{speed} in {time}"),
                "Its delta-v in a vacuum, at full throttle.",
            );
        }
    });
    for old in vessel.parts() {
        ui.collapsing(old.name(), |ui| {
            let new = part(ui, form, old.clone());
            if new != *old {
                edit = Some(Edit::SetVessel(id, Box::new(vessel.clone().with(new))));
            }
            if field::button(ui, form.live, "Drop", "Drop it, with all that is on it.").clicked() {
                edit = Some(Edit::DropPart(id, old.name().into()));
            }
        });
    }
    ui.horizontal(|ui| {
        let metres = form.units.metres().unwrap_or(1.0);
        let (mass, number) = (body.mass().max(1.0), vessel.parts().len() + 1);
        if field::button(ui, form.live, "Add stage", "Put a stage under it, which burns first.")
            .clicked()
        {
            edit = Some(Edit::SetVessel(id, Box::new(with_first_stage(&vessel, mass, metres))));
        }
        if field::button(
            ui,
            form.live,
            "Add parachute",
            "One that lands it at about 7 m/s in Earth's air.",
        )
        .clicked()
        {
            let parachute = Parachute::new(mass / 3.0 / (metres * metres)).opening_at(2e3 / metres);
            let part =
                Part::new(&format!("parachute {number}"), mass / 50.0).with_parachute(parachute);
            edit = Some(Edit::SetVessel(id, Box::new(vessel.clone().with(part))));
        }
    });
    edit
}

/// A vessel with one more stage, three times as heavy as the craft, before all that it has.
fn with_first_stage(vessel: &Vessel, mass: f64, metres: f64) -> Vessel {
    let later = vessel.parts().iter().cloned().map(|part| match part.stage() {
        Some(number) => part.in_stage(number.max(1) + 1),
        None => part,
    });
    let name =
        (1..).map(|number| format!("booster {number}")).find(|name| vessel.part(name).is_none());
    let first = Part::new(&name.unwrap_or_default(), 0.4 * mass)
        .in_stage(1)
        .with_fuel(2.6 * mass)
        .with_engine(RocketEngine::new(60.0 * mass / metres, 300.0));
    Vessel::new([first].into_iter().chain(later)).staging_on_command(vessel.stages_on_command())
}

/// The rows of one part, and the part as they leave it.
fn part(ui: &mut Ui, form: &mut Form, old: Part) -> Part {
    let mut new = old.clone();
    field::grid(ui, old.name(), |ui| {
        let mut row =
            |name, kind, value, help| form.size(ui, name, kind, value, help).unwrap_or(value);
        new = (old.clone())
            .with_dry_mass(row(
                "Dry mass",
                Quantity::Mass,
                old.dry_mass(),
                "Its mass without fuel.",
            ))
            .with_fuel(row("Fuel", Quantity::Mass, old.fuel(), "The fuel in it now."))
            .with_drag_area(row(
                "Drag area",
                Quantity::Area,
                old.drag_area(),
                "Its drag coefficient times its cross-section.",
            ));
        if let Some(engine) = old.engine() {
            let thrust =
                row("Thrust", Quantity::Force, engine.thrust(), "In a vacuum, such as 200 kN.");
            let isp = row("Isp", Quantity::Number, engine.isp(), "In a vacuum, in seconds.");
            new = new.clone().with_engine(engine.rated(thrust, isp));
        }
        if let Some(parachute) = old.parachute() {
            let area = row(
                "Canopy",
                Quantity::Area,
                parachute.area(),
                "The drag area of the open parachute.",
            );
            let height = row(
                "Opens at",
                Quantity::Length,
                parachute.height().unwrap_or(0.0),
                "Over the ground. With 0 it opens on command.",
            );
            let packed = Parachute::new(area).opened(parachute.is_open());
            new = new.clone().with_parachute(if height > 0.0 {
                packed.opening_at(height)
            } else {
                packed
            });
        }
    });
    new
}
