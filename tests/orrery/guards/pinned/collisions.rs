//! One pile-up under each collision rule, and falls onto a point.

#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

/// Planets, craft, riders and bodies that do not yield, all on their way to hit something.
fn pile_up(rule: CollisionRule, integrator: Integrator) -> Run {
    use Motion::{Attached, Craft, Fixed, Kinematic, Massive};
    let (mut run, earth, moon) = Run::earth_and_moon();
    run.edits([Edit::SetCollisions(rule), Edit::SetIntegrator(integrator)]);
    run.add(
        "Impactor",
        Massive,
        Gm(300.0),
        600.0,
        near(moon, [9000.0, 900.0, 0.0], [-2.0, 0.0, 0.1]),
    );
    run.add("Meteor", Craft, Mass(50.0), 0.0, near(earth, [9000.0, 0.0, 100.0], [-3.0, 4.0, 0.0]));
    let railed = run.craft("Railed", near(earth, [0.0, 12_000.0, 0.0], [3.0, -2.0, 0.0]));
    run.edit(Edit::PutOnRails(railed, earth));
    run.add("Base", Attached, Mass(10.0), 1.0, near(moon, [0.0, 0.0, 1738.0], [0.0; 3]));
    let target = run.add("Target", Craft, Mass(900.0), 0.05, orbit(earth, 3e4, 0.0));
    run.add("Boom", Attached, Mass(20.0), 0.05, near(target, [0.0, 0.0, 0.2], [0.0; 3]));
    run.add("Dart", Craft, Mass(300.0), 0.02, near(target, [1.0, 0.01, 0.0], [-0.02, 0.0, 0.0]));
    run.add("Chip", Craft, Mass(5.0), 0.02, near(target, [0.0, 0.5, 0.2], [0.0, -0.02, 0.0]));
    let wall = run.add("Wall", Fixed, Mass(0.0), 300.0, at([0.0, 0.0, 2e6], [0.0; 3]));
    run.add("Ball", Massive, Gm(1e-3), 20.0, near(wall, [50.0, 0.0, 900.0], [0.0, 0.0, -0.5]));
    run.add("Ram", Kinematic, Mass(0.0), 30.0, near(wall, [-2000.0, 0.0, 0.0], [1.0, 0.0, 0.0]));
    run.pass(40.0);
    run.pass(1500.0);
    run.reload();
    run.pass(3000.0);
    run.pass(20_000.0);
    run
}

#[test]
fn impacts_that_are_ignored() {
    let run = pile_up(CollisionRule::Ignore, Integrator::Auto);
    assert!(!run.tally.contains_key("Impact"));
    run.check("ignore", "");
}

#[test]
fn impacts_that_are_reported() {
    pile_up(CollisionRule::Report, Integrator::Gauss).check("report", "Impact");
}

#[test]
fn merges() {
    pile_up(CollisionRule::Merge, Integrator::Auto).check("merge", "Impact Merge");
}

#[test]
fn bounces() {
    pile_up(CollisionRule::Bounce(0.4), Integrator::Auto).check("bounce", "Impact");
}

#[test]
fn impacts_that_stick() {
    pile_up(CollisionRule::Bounce(0.0), Integrator::Auto).check("stick", "Impact");
}

#[test]
fn merges_under_leapfrog() {
    pile_up(CollisionRule::Merge, Integrator::leapfrog(secs(20.0)))
        .check("merge_leapfrog", "Merge");
}

#[test]
fn bounces_under_the_tree() {
    pile_up(CollisionRule::Bounce(0.4), Integrator::tree(secs(20.0), None))
        .check("bounce_tree", "Impact");
}

#[test]
fn falls_onto_a_point_mass() {
    let mut run = Run::new(Units::Dimensionless);
    let star = run.add("Star", Motion::Massive, Mass(1.0), 0.0, at([0.0; 3], [0.0; 3]));
    run.add("Twin", Motion::Massive, Mass(0.5), 0.0, at([2.0, 0.0, 0.0], [0.0; 3]));
    run.craft("Probe", at([-1.0, 0.0, 0.0], [0.0; 3]));
    run.pass(1.5);
    run.pass(2.0);
    run.reload();
    run.craft("Inside", near(star, [0.0; 3], [0.0; 3]));
    run.add("Core", Motion::Massive, Mass(0.1), 0.0, near(star, [0.0; 3], [0.0; 3]));
    run.pass(1.0);
    run.check("collapse", "Collapsed");
}
