//! A planet's ground and air, a craft's site on it, and any body's own collision rule.

use bevy_egui::egui::Ui;

use super::field;
use super::form::Form;
use crate::engine::{Atmosphere, CollisionRule, Edit, Hills, Site};
use crate::gravity::BodyView;
use crate::units::Quantity;

/// The hills around the equator, for a terrain made here.
const HILLS: f64 = 30.0;

/// The rows of a planet, and the edit that the user made.
pub(super) fn planet(ui: &mut Ui, form: &mut Form, body: BodyView) -> Option<Edit> {
    let (id, ground, profile) = (body.id(), body.ground(), body.air_profile());
    let mut edits = Vec::new();
    field::grid(ui, "ground", |ui| {
        let field = form
            .field("Flattening", Quantity::Number, ground.flattening())
            .linear(field::STEP / 10.0);
        let flattening =
            form.row(ui, field, "How much shorter its radius is at the poles: 0.0034 for Earth.");
        edits.extend(
            flattening.map(|it| {
                Edit::SetGround(id, Box::new(ground.clone().with_flattening(it.max(0.0))))
            }),
        );

        match ground.terrain().map(|terrain| (terrain.name(), terrain.get::<Hills>())) {
            Some((name, None)) => {
                field::reading(ui, "Terrain", name.into(), "The game's own terrain.")
            }
            hills => {
                let hills = hills.and_then(|it| it.1).unwrap_or(Hills::new(0.0, HILLS));
                let height = form.size(
                    ui,
                    "Hills",
                    Quantity::Length,
                    hills.peak(),
                    "The height of its hills, such as 3 km.",
                );
                edits.extend(height.map(|height| {
                    let smooth = ground.clone().with_named_terrain(None);
                    Edit::SetGround(
                        id,
                        Box::new(if height == 0.0 {
                            smooth
                        } else {
                            smooth.with_terrain(&hills.with_peak(height))
                        }),
                    )
                }));
            }
        }

        let air = body.atmosphere().unwrap_or(Atmosphere::new(0.0, body.radius() / 200.0));
        let (density, height) = (air.density(0.0), air.scale_height());
        let new = form.size(
            ui,
            "Air density",
            Quantity::Density,
            density,
            "At sea level, such as 1.2 kg/m^3.",
        );
        edits.extend(
            new.map(|it| {
                Edit::SetAtmosphere(id, (it != 0.0).then_some(Atmosphere::new(it, height)))
            }),
        );
        if body.atmosphere().is_some() {
            let new = form.size(
                ui,
                "Scale height",
                Quantity::Length,
                height,
                "The air thins by a factor e over this.",
            );
            edits.extend(new.map(|it| Edit::SetAtmosphere(id, Some(Atmosphere::new(density, it)))));
            let help = "There is no air above this. With 0 it has no end.";
            let top =
                form.size(ui, "Top of air", Quantity::Length, profile.top().unwrap_or(0.0), help);
            edits.extend(top.map(|it| {
                Edit::SetAirProfile(
                    id,
                    Box::new(profile.clone().with_top((it != 0.0).then_some(it))),
                )
            }));
        }
    });
    edits.pop()
}

/// The rows that stand a craft on the body below it.
pub(super) fn site(ui: &mut Ui, form: &mut Form, body: BodyView) -> Option<Edit> {
    let readings = body.readings()?;
    let (mut angles, mut moved) = ([readings.site.latitude(), readings.site.longitude()], false);
    if readings.is_landed {
        field::grid(ui, "site", |ui| {
            for (angle, name) in angles.iter_mut().zip(["Site latitude", "Site longitude"]) {
                let field = form.field(name, Quantity::Angle, *angle).linear(field::STEP);
                if let Some(new) = form.row(ui, field, "Moves it, upright, over the ground.") {
                    (*angle, moved) = (new, true);
                }
            }
        });
    } else {
        moved = field::button(
            ui,
            form.live,
            "Stand on the ground",
            "Put it down, upright, straight below.",
        )
        .clicked();
    }
    moved.then(|| Edit::PlaceAt(body.id(), readings.primary, Site::new(angles[0], angles[1])))
}

pub(super) fn collisions(ui: &mut Ui, form: &Form, body: BodyView) -> Option<Edit> {
    let bounce = body.own_collisions().filter(|rule| matches!(rule, CollisionRule::Bounce(_)));
    let options = [
        (None, "World", "The world's rule decides."),
        (Some(CollisionRule::Ignore), "Ignore", "Nothing hits it."),
        (
            Some(CollisionRule::Report),
            "Report",
            "An impact is reported, and they pass through each other.",
        ),
        (Some(CollisionRule::Merge), "Merge", "The lighter joins the heavier."),
        (bounce.or(Some(CollisionRule::Bounce(0.5))), "Bounce", "They rebound."),
    ];
    ui.label("Its own collision rule");
    form.choice(ui, "", body.own_collisions(), &options)
        .map(|rule| Edit::SetOwnCollisions(body.id(), rule))
}
