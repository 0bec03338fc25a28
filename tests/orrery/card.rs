//! The card of facts in the `solar_system` example.

#[path = "../../examples/solar_system/card.rs"]
#[expect(dead_code, reason = "its window is not tested")]
mod example;

use bevy_orrery::prelude::*;

use crate::game::Game;

#[test]
fn every_body_has_a_card_of_finite_figures_also_without_mass_or_radius() {
    let mut game = Game::new(Units::Km);
    Scenario::built_in("solar_system_full").unwrap().load(game.world_mut()).unwrap();
    game.spawn_at(Body::craft(), [2e8, 0.0, 0.0], [0.0, 25.0, 0.0]);
    game.spawn((Body::craft(), Radius(0.004), WorldPosition([3e8, 0.0, 0.0].into())));
    game.frames(1);
    let gravity = game.gravity();
    let card = |body| example::facts(body, example::orbit(&gravity, body), 1e3);
    for (name, value) in gravity.bodies().flat_map(card) {
        assert!(!value.contains("NaN") && !value.contains("inf"), "{name}: {value}");
    }
    let earth = card(gravity.find("Earth").unwrap());
    assert!(earth.contains(&("Mass".into(), "1.00 × Earth".into())), "{earth:?}");
}
