//! The full solar system against JPL and NASA. `--nocapture` prints the errors.

use super::*;
use crate::accuracy_reference::{YEAR, positions, to_ecliptic};

const DE440: &str = include_str!("../data/de440.csv");
const MOONS: &str = include_str!("../data/moons.csv");

fn after(seconds: f64) -> Game {
    start(
        &full().at_date(bevy_orrery::units::Epoch::J2000 + WorldTime::from_secs(seconds)).unwrap(),
    )
}

fn assert_within(game: &mut Game, [name, origin]: [&str; 2], expected: DVec3, tolerance: f64) {
    let miss = relative(game, name, origin).position.distance(expected);
    println!("{name} on {:.0}: {miss:.2} km", game.gravity().date().unwrap());
    assert!(miss <= tolerance, "{name} is {miss} km off");
}

fn assert_inner_bodies(game: &mut Game, seconds: f64) {
    let all = positions(DE440, seconds);
    let place = |name| all.iter().find(|row| row.0 == name).unwrap().1;
    for (name, origin, tolerance) in [
        ("Mercury", "Sun", 0.5),
        ("Venus", "Sun", 0.5),
        ("Earth", "Sun", 0.5),
        ("Moon", "Earth", 1.0),
    ] {
        assert_within(game, [name, origin], place(name) - place(origin), tolerance);
    }
}

fn assert_moons(game: &mut Game, seconds: f64, tolerance: f64) {
    let rows = MOONS.lines().map(|line| Vec::from_iter(line.split(',')));
    let rows = Vec::from_iter(rows.filter(|cells| cells[0].parse() == Ok(seconds)));
    assert_eq!(rows.len(), 20);
    for cells in rows {
        let place = DVec3::from([3, 4, 5].map(|column| cells[column].parse().unwrap()));
        assert_within(game, [cells[1], cells[2]], to_ecliptic(place), tolerance);
    }
}

#[test]
fn each_system_starts_with_the_mass_and_the_barycentre_of_de440() {
    let (mut game, points) = (start(&full()), start(&Scenario::built_in("solar_system").unwrap()));
    fly(&mut game, 1e-9, 1.0);
    assert_eq!(game.gravity().bodies().len(), 47);
    for name in ["Mars", "Jupiter", "Saturn", "Uranus", "Neptune", "Pluto"] {
        let (gravity, point) = (game.gravity(), body(&points, name));
        let members =
            || gravity.bodies().filter(|it| it.system().is_some_and(|head| head.name() == name));
        let mean = |part: fn(StateVector) -> DVec3| {
            members()
                .map(|it| part(it.state() - point.state()) * it.gm() / point.gm())
                .sum::<DVec3>()
        };
        assert_near(members().map(|it| it.gm()).sum::<f64>() / point.gm(), 1.0, 1e-11);
        assert_at(mean(|state| state.position), DVec3::ZERO, 1e-5);
        assert_at(mean(|state| state.velocity), DVec3::ZERO, 1e-10);
    }
}

#[test]
fn ten_years_on_it_is_at_jpls_places_and_in_2024_the_eclipse_is_at_nasas() {
    let mut game = start(&full());
    game.run_to(10.0 * YEAR, 1e9);
    assert_inner_bodies(&mut game, 10.0 * YEAR);
    game.run_to(315_835_200.0, 1e9);
    assert_moons(&mut game, 315_835_200.0, 100.0);

    let greatest = "2024-04-08T18:18:29 TT"
        .parse::<bevy_orrery::units::Epoch>()
        .unwrap()
        .since_j2000()
        .as_secs();
    let [before, shadow, after] = [-60.0, 0.0, 60.0].map(|seconds| {
        game.run_to(greatest + seconds, 1e9);
        body(&game, "Earth").shadow_of(body(&game, "Moon"), body(&game, "Sun")).unwrap()
    });
    // The square of the distance from a line is a parabola in time.
    let [a, b, c] = [before, shadow, after].map(|it| it.miss * it.miss);
    let (late, site) = (30.0 * (a - c) / (a - 2.0 * b + c), shadow.site.unwrap());
    let [latitude, longitude] = [site.latitude(), site.longitude()].map(f64::to_degrees);
    println!("the eclipse: {late:.2} s late, at {latitude:.3}, {longitude:.3}");
    assert_near(late, 0.0, 5.0);
    assert_near(latitude, 25.3, 0.2);
    assert_near(longitude, -104.1, 0.2);
    assert!(0.0 < shadow.umbra && shadow.umbra < shadow.penumbra, "it was total");
    assert_eq!(body(&game, "Moon").shadow_of(body(&game, "Earth"), body(&game, "Sun")), None);
}

#[test]
fn ten_years_back_and_in_1957_it_is_at_jpls_places_which_were_not_fitted() {
    assert_inner_bodies(&mut after(-10.0 * YEAR), -10.0 * YEAR);
    assert_moons(&mut after(-1_333_038_686.0), -1_333_038_686.0, 1500.0);
}
