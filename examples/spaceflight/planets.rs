//! The shape and the colours of the ground.

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{prelude::*, scene::GroundMesh, ship::*};
use serde::{Deserialize, Serialize};

pub fn plugin(app: &mut App) {
    app.add_observer(dress);
}

/// Continents with mountains, in a flat sea that covers this much of their height.
#[derive(Serialize, Deserialize)]
pub struct Coasts {
    sea: f64,
}

const LAND: [Hills; 2] = [Hills::new(8000.0, 4.0), Hills::new(2500.0, 50.0).with_seed(1)];

impl Terrain for Coasts {
    const NAME: &str = "coasts";

    fn height(&self, up: DVec3) -> f64 {
        (LAND[0].height(up) + LAND[1].height(up) - self.sea).max(0.0)
    }

    fn relief(&self, radius: f64) -> Relief {
        let slope = LAND.iter().map(|hills| hills.relief(radius).slope()).sum();
        Relief::new(0.0, LAND[0].peak() + LAND[1].peak() - self.sea, slope)
    }
}

/// Patches of light and dark at every size from a continent down to a field, around 1.
fn mottle(site: Site) -> f32 {
    [9.0, 700.0, 4e4]
        .map(|count| Hills::new(2.0 / 3.0, count).with_seed(7).height(site.up()))
        .iter()
        .sum::<f64>() as f32
}

fn home(site: Site, slope: f64) -> Color {
    let (height, mottle) = (site.height() as f32, mottle(site));
    let blend = |from: Srgba, to: Srgba, share: f32| from.mix(&to, share.clamp(0.0, 1.0));
    let green =
        blend(Srgba::rgb(0.16, 0.33, 0.12), Srgba::rgb(0.45, 0.5, 0.22), 2.5 * mottle - 2.0);
    let land =
        blend(green, Srgba::rgb(0.42, 0.37, 0.3), height / 1500.0 + 4.0 * slope as f32 - 1.0);
    let shore = blend(Srgba::rgb(0.7, 0.65, 0.45), land, height / 60.0);
    let color = blend(Srgba::rgb(0.06, 0.2, 0.42) * (0.6 + 0.4 * mottle), shore, height / 5.0);
    let cold = height / 2600.0 + 0.55 * (site.latitude() * site.latitude()) as f32 + 0.3 * mottle;
    blend(color, Srgba::WHITE, 12.0 * (cold - 1.3)).with_alpha(1.0).into()
}

fn moon(site: Site, _: f64) -> Color {
    Srgba::gray((0.55 * mottle(site) + site.height() as f32 / 12e3 - 0.2).clamp(0.15, 0.8)).into()
}

/// Looks are not saved, so a body gets them whenever the scenario, a load or a rewind spawns it.
fn dress(
    appeared: On<Appeared>,
    names: Query<&Name>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let paint = match names.get(appeared.entity).map(Name::as_str) {
        Ok("Home") => home,
        Ok("Moon") => moon,
        _ => return,
    };
    let matt = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.1, ..default() };
    commands.entity(appeared.entity).insert(GroundMesh::new(materials.add(matt)).painted(paint));
}
