//! The components that fit out a body. Each is an order, which becomes an edit and is then removed.

use bevy::ecs::component::{Mutable, StorageType};
use bevy::prelude::*;

use super::BodyRef;
use crate::engine::{
    AirProfile, Atmosphere, Edit, Feels, Ground, Harmonics, Hold, Inertia, RotationModel, Site,
    Vessel,
};

/// Stands a craft on a planet with its nose upward, at its spawn or whenever it is inserted later.
///
/// It is an order, not a state: the plugin removes it once carried out. To ask whether a craft
/// stands on the ground now, see [`Readings::is_landed`](crate::ship::Readings::is_landed).
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_orrery::ship"]
pub struct Landed {
    planet: Entity,
    site: Site,
}

impl Landed {
    /// At a site whose height is that of the craft's underside over the ground. The planet may be
    /// spawned in the same frame.
    pub const fn on(planet: Entity, site: Site) -> Self {
        Self { planet, site }
    }
}

/// Locks a moon's spin to its orbit around the given body, as tides do; see [`Edit::SetTidalLock`].
///
/// It is an order, not a state: the plugin removes it once carried out.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_orrery::gravity"]
pub struct TidalLock(pub Entity);

macro_rules! orders {
    ($($order:ty),*) => {
        $(impl Component for $order {
            const STORAGE_TYPE: StorageType = StorageType::Table;
            type Mutability = Mutable;
        })*

        /// All of them.
        pub(super) type Orders = ($($order,)* TidalLock, Landed);
        pub(super) type AnyOrder = AnyOf<($(&'static $order,)* &'static TidalLock, &'static Landed)>;
    };
}

orders!(Ground, Atmosphere, AirProfile, Harmonics, RotationModel, Feels, Vessel, Inertia, Hold);

/// The edits that a body's orders stand for, each with its rank. Planets are shaped before any craft
/// is stood on them.
pub(super) fn edits(
    body: BodyRef,
    orders: <AnyOrder as bevy::ecs::query::QueryData>::Item<'_, '_>,
) -> impl Iterator<Item = (usize, Edit<BodyRef>)> + use<> {
    let (ground, air, profile, field, model, feels, vessel, inertia, hold, lock, landed) = orders;
    let edits = [
        ground.map(|ground| Edit::SetGround(body, Box::new(ground.clone()))),
        air.map(|&air| Edit::SetAtmosphere(body, Some(air))),
        profile.map(|profile| Edit::SetAirProfile(body, Box::new(profile.clone()))),
        field.map(|field| Edit::SetHarmonics(body, Some(Box::new(field.clone())))),
        model.map(|model| Edit::SetRotationModel(body, Some(Box::new(model.clone())))),
        lock.map(|lock| Edit::SetTidalLock(body, Some(lock.0.into()))),
        feels.map(|&feels| Edit::SetFeels(body, feels)),
        vessel.map(|vessel| Edit::SetVessel(body, Box::new(vessel.clone()))),
        inertia.map(|&inertia| Edit::SetInertia(body, Some(inertia))),
        landed.map(|landed| Edit::PlaceAt(body, landed.planet.into(), landed.site)),
        hold.map(|hold| Edit::SetHold(body, Some(hold.named_by(BodyRef::Id)))),
    ];
    edits.into_iter().enumerate().filter_map(|(rank, edit)| Some((rank, edit?)))
}
