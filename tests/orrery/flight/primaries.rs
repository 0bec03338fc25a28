//! One rule says who the primary is, for events, rails and the axes of thrust. The expected values
//! are from closed forms and scipy.

use super::*;

#[test]
fn a_burn_takes_the_axes_of_its_new_primary_at_the_edge_of_the_sphere() {
    let game = flown(&stored("burn_leaving_sphere"), 6000.0);
    assert_near(game.times(EventKind::SoiExit)[0], 1190.5894, 1e-4);
    assert_at(game.named("Ship").state().position, [6_064_740.7, 2_695_148.4, 0.0], 0.2);
}

#[test]
fn a_craft_that_leaves_a_moon_outside_its_planets_sphere_goes_to_the_sun() {
    let mut game = started(&stored("moon_near_edge"));
    for (seconds, primary) in [(70_201.65, "Moon"), (70_201.67, "Sun")] {
        game.run_to(seconds, 1e7);
        assert_eq!(game.primary_of("Ship"), Some(primary));
    }
    let game = flown(&stored("moon_near_edge"), 1.5e7);
    assert_at(game.named("Ship").state().position, [-140_029_881.7, 65_818_083.0, 0.0], 0.2);
}

#[test]
fn the_lighter_of_two_overlapping_spheres_takes_over_where_the_heavier_ends() {
    let mut game = started(&stored("overlapping_moons"));
    for (seconds, primary) in
        [(4273.0, "Big"), (4273.02, "Small"), (5925.85, "Small"), (5925.87, "Planet")]
    {
        game.run_to(seconds, 1e6);
        assert_eq!(game.primary_of("Ship"), Some(primary), "at {seconds} s");
    }
    let game = flown(&stored("overlapping_moons"), 9000.0);
    assert_at(game.named("Ship").state().position, [19_181.268, 9779.271, 0.0], 2e-3);
}

/// Checks that the ship of a scenario follows the conic of its start around this body.
#[track_caller]
fn follows_conic_around(text: &str, parent: &str, seconds: f64) {
    let start = started(text);
    assert_eq!(start.primary_of("Ship"), Some(parent));
    let conic = Conic::new(start.between("Ship", parent), start.named(parent).gm()).unwrap();
    let end = flown(text, seconds).between("Ship", parent);
    assert_at(end.position, conic.state_after(seconds).position, 1e-6);
}

#[test]
fn the_parent_on_rails_is_the_body_whose_sphere_holds_the_craft() {
    follows_conic_around(&stored("outside_sphere"), "Mars", 3000.0);
    let inside =
        stored("overlapping_moons").replace("(8000.0, -600.0, 0.0)", "(11000.0, 0.0, 0.0)");
    follows_conic_around(&inside, "Big", 500.0);
}

#[test]
fn a_sphere_reaches_a_little_above_the_ground_of_a_small_moon() {
    let text = stored("outside_sphere").replace("gm: 0.0007087,", "gm: 0.0007087, radius: 11.1,");
    follows_conic_around(&text, "Phobos", 100.0);
    let game = flown(&text, 600.0);
    let exit = game.only(EventKind::SoiExit);
    assert_eq!(game.primary_of("Ship"), Some("Mars"));
    assert_near(exit.state().position.length(), 1.3 * 11.1, 1e-6);
}

#[test]
fn outside_every_sphere_of_a_double_star_rails_go_around_its_barycentre() {
    let around_stars = |game: &Game| {
        let [a, b] = ["A", "B"].map(|star| game.between("Ship", star));
        let mean = |a: DVec3, b: DVec3| (a * 130.0 + b * 126.0) / 256.0;
        StateVector::new(mean(a.position, b.position), mean(a.velocity, b.velocity))
    };
    let (early, late) = (flown(&stored("circumbinary"), 1e6), flown(&stored("circumbinary"), 2e7));
    assert!(early.times(EventKind::SoiExit).len() == 1 && late.primary_of("Ship").is_none());
    let expected = Conic::new(around_stars(&early), 2.56e11).unwrap().state_after(1.9e7);
    assert_at(around_stars(&late).position, expected.position, 1e-2);
}

#[test]
fn a_craft_around_a_moon_on_rails_is_warned_of_once_and_its_orbit_lasts_on_rails() {
    let mut game = started(&stored("false_force"));
    game.run_to(3600.0, 1e5);
    let [warning] = game.troubles() else { panic!("{:?}", game.troubles()) };
    assert!(warning.contains(r#""Ship" feels a false force"#) && warning.contains("on rails"));

    let mut game = flown(&stored("false_force").replace("motion: Craft", "motion: Rails"), 1e5);
    assert_eq!((game.troubles().len(), game.times(EventKind::Impact).len()), (0, 0));
    assert_eq!(game.gravity().bodies().len(), 4);
}

#[test]
fn the_automatic_integrator_stays_accurate_around_a_sun_and_says_when_it_turns_to_leapfrog() {
    let with_rocks = |count: u32, sun: f64| {
        let mut game = new_game(Units::Km);
        let sun = game.spawn((Name::new("Sun"), Body::massive_gm(sun)));
        for number in (1..count).map(f64::from) {
            let orbit = Elements::new(5.8e7 + 3e6 * (number - 1.0), 0.2).with_node(number);
            game.spawn((Body::massive_gm(1e-3), Orbit::from_elements(orbit).around(sun)));
        }
        game.frame(core::time::Duration::ZERO);
        game
    };
    let innermost = |game: &mut Game| game.gravity().bodies().nth(1).unwrap().conic().unwrap();
    let mut game = with_rocks(257, crate::game::SUN_GM);
    let start = innermost(&mut game);
    game.run_to(1e6, 1e9);
    assert_at(innermost(&mut game).state().position, start.state_after(1e6).position, 1e-3);
    assert_eq!(game.troubles(), [""; 0]);

    for mut game in [with_rocks(1025, crate::game::SUN_GM), with_rocks(257, 1e-3)] {
        game.run_to(1.0, 1e3);
        let [warning] = game.troubles() else { panic!("{:?}", game.troubles()) };
        assert!(warning.contains("has turned to leapfrog"), "{warning}");
    }
}
