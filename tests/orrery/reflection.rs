//! What other editors see through Bevy's reflection.

use core::any::TypeId;

use bevy::prelude::*;
use bevy::reflect::{GetPath, serde::TypedReflectSerializer};
use bevy_orrery::prelude::*;

use crate::game::Game;

#[test]
fn the_clock_is_shown_and_changed_and_a_bad_value_is_taken_back() {
    let mut game = Game::new(Units::Km);
    game.set_warp(60.0);
    game.frames(3);
    assert_eq!(game.clock().path::<u64>("reading.tick"), Ok(&3));
    *game.clock().path_mut("state.rate.scale").unwrap() = TimeScale::World(7.0);
    assert_eq!(game.clock().warp(), 7.0);
    *game.clock().path_mut("state.rate.step_micros").unwrap() = 0_u32;
    *game.clock().path_mut("speed").unwrap() = Speed::Factor(f64::NAN);
    game.frames(2);
    assert_eq!((game.clock().tick(), game.clock().speed()), (5, Speed::Factor(1.0)));
}

#[test]
fn swarms_edits_and_settings_are_reflected() {
    let mut game = Game::new(Units::Km);
    let (earth, _) = game.earth_and_ship();
    let swarm = game.spawn(Swarm::on_rails(earth).with(Particles::belt(12, Belt::new(1e4, 2e4))));
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let component = registry.get_type_data::<ReflectComponent>(TypeId::of::<Swarm>()).unwrap();
    let swarm = component.reflect(game.world().entity(swarm)).unwrap();
    assert_eq!(swarm.path::<u64>("groups[0].count"), Ok(&12));

    let edit: Edit = Edit::SetSoftening(2.5);
    assert_eq!(format!("{:?}", edit.as_partial_reflect()), "SetSoftening(2.5)");
    assert_eq!(
        ron::to_string(&TypedReflectSerializer::new(&edit, &registry)).unwrap(),
        "SetSoftening(2.5)"
    );
    assert_eq!(RecordOptions::default().path::<usize>("memory"), Ok(&(1 << 30)));
}
