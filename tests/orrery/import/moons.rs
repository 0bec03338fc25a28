//! Moons that are added to a planet which stood for its whole system.

use bevy::math::DVec3;
use bevy_orrery::{prelude::*, scenario::Imported};

use super::horizons::{self, NEW_YEAR, gm};
use super::{assert_matches_its_text, files, import};
use crate::game::{Game, assert_at, assert_near};
use crate::scenario::{relative, start};

const J2000: &str = "2451545.0 = A.D. 2000-Jan-01 12:00:00.0000";
const MOONS: &str = include_str!("../data/import/moons_table.csv");
const JOVIAN: f64 = 126_712_764.1;
const EUROPA: &str = "name,gm (km^3/s^2),parent,a (km),i (deg)\nEuropa,3200,Jupiter,671100,9";
const SYSTEM: &str = "Jupiter Barycenter (5)";
const PLANET: &str = "Jupiter (599)";
const AROUND_SUN: [f64; 6] = [7e8, 0.0, 0.0, 0.0, 13.0, 0.0];

fn table(target: &str, centre: &str, state: [f64; 6]) -> String {
    horizons::table(target, centre, state).replace(NEW_YEAR, J2000)
}

fn io(centre: &str, x: f64, vy: f64) -> String {
    let state = [x + 421_800.0, 0.0, 0.0, 0.0, vy + 17.3, 0.0];
    format!("GM (km^3/s^2) = 5960\n{}", table("Io (501)", centre, state))
}

fn among_planets<T: AsRef<[u8]>>(contents: &[T]) -> Imported {
    files(contents).with_solar_system().finish().inspect(assert_matches_its_text).unwrap()
}

fn solar_system() -> Game {
    start(&Scenario::built_in("solar_system").unwrap())
}

/// The sum of these bodies' `GM`, and the state of their barycentre.
fn barycentre(game: &mut Game, names: &[&str]) -> (f64, DVec3, DVec3) {
    let gravity = game.gravity();
    let bodies = || names.iter().map(|name| gravity.find(name).unwrap());
    let total: f64 = bodies().map(|body| body.gm()).sum();
    let position = bodies().map(|body| body.state().position * (body.gm() / total)).sum();
    (total, position, bodies().map(|body| body.state().velocity * (body.gm() / total)).sum())
}

/// The bodies, of which the planet is the first, are together what the planet is in `whole`.
#[track_caller]
fn assert_whole(game: &mut Game, names: &[&str], whole: &mut Game, km: f64) {
    let (found, expected) = (barycentre(game, names), barycentre(whole, &names[..1]));
    assert_near(found.0 / expected.0, 1.0, 1e-14);
    assert_at(found.1, expected.1, km);
    assert_at(found.2, expected.2, km * 1e-5);
}

#[test]
fn a_table_of_moons_leaves_each_system_its_mass_and_its_path() {
    let imported = among_planets(&[MOONS]);
    assert_eq!(imported.warnings().len(), 3);
    let (mut game, mut whole) = (start(imported.scenario()), solar_system());
    // With the mass counted twice Jupiter is 63,000 km off after a year, or 170 km in a day.
    for (seconds, km) in [(0.0, 1e-5), (4.0 * 86_400.0, 0.01)] {
        game.run_to(seconds, 1e7);
        whole.run_to(seconds, 1e7);
        let jovian = ["Jupiter", "Io", "Europa", "Ganymede", "Callisto"];
        for names in [&jovian[..], &["Mars", "Phobos"], &["Saturn", "Titan"], &["Earth"]] {
            assert_whole(&mut game, names, &mut whole, km);
        }
    }
}

#[test]
fn charon_keeps_its_circle() {
    let text = include_str!("../data/import/charon.txt");
    let text = text.replace("2460000.500000000 = A.D. 2023-Feb-25 00:00:00.0000", J2000);
    let row = "name,gm (km^3/s^2),parent,a (km)\nCharon,106.1,Pluto,19595.8";
    for text in [&text, row] {
        let mut game = start(among_planets(&[text]).scenario());
        assert_whole(&mut game, &["Pluto", "Charon"], &mut solar_system(), 1e-5);
        for day in 0..7 {
            game.run_to(f64::from(day) * 86_400.0, 1e7);
            assert_near(relative(&mut game, "Charon", "Pluto").position.length(), 19_595.8, 0.05);
        }
    }
}

#[test]
fn moons_from_several_files_and_centres_share_one_barycentre() {
    let probe = |name, centre| table(name, centre, [0.0, 0.0, 9e5, 0.0, 0.0, 0.0]);
    let probes = probe("Near (spacecraft) (-1)", PLANET) + &probe("Far (spacecraft) (-2)", SYSTEM);
    let mut whole = solar_system();
    let jupiter = barycentre(&mut whole, &["Jupiter"]);
    let (place, speed) = (jupiter.1 + DVec3::Y * 1e6, jupiter.2 + DVec3::X * 11.0);
    // This one has no parent, and the last is a moon's moon.
    let loose = format!(
        "name,mass (kg),parent,x (km),y (km),z (km),vx (km/s),vy (km/s),vz (km/s)\n\
         Loose,1e23,,{:e},{:e},{:e},{:e},{:e},{:e}\nPebble,1e21,Io,5000,0,0,0,1,0",
        place.x, place.y, place.z, speed.x, speed.y, speed.z
    );
    for centre in [PLANET, SYSTEM] {
        let imported = among_planets(&[&io(centre, 0.0, 0.0), EUROPA, &probes, &loose]);
        let mut game = start(imported.scenario());
        assert_whole(&mut game, &["Jupiter", "Io", "Europa", "Loose", "Pebble"], &mut whole, 1e-5);
        assert_at(relative(&mut game, "Near", "Jupiter").position, [0.0, 0.0, 9e5], 1e-6);
        let far = game.gravity().find("Far").unwrap().state().position;
        assert_at(far - jupiter.1, [0.0, 0.0, 9e5], 1e-6);
    }
}

#[test]
fn a_moon_and_its_planet_around_the_sun_keep_their_distance() {
    let tables = [io("Sun (10)", 7e8, 13.0), table(PLANET, "Sun (10)", AROUND_SUN)];
    let mut game = start(among_planets(&tables).scenario());
    assert_at(relative(&mut game, "Io", "Jupiter").position, [421_800.0, 0.0, 0.0], 1e-6);
    assert_whole(&mut game, &["Jupiter", "Io"], &mut solar_system(), 1e-5);
}

#[test]
fn a_barycentre_from_horizons_is_split_too() {
    let system = table(SYSTEM, "Sun (10)", AROUND_SUN);
    let mut game = start(import(&[&system, EUROPA]).scenario());
    assert_whole(&mut game, &["Jupiter", "Europa"], &mut start(import(&[system]).scenario()), 1e-5);
}

#[test]
fn a_planet_loses_only_what_its_gm_included() {
    let planet = table(PLANET, "Sun (10)", AROUND_SUN);
    let alone = format!("GM (km^3/s^2) = 126686531.9\n{planet}");
    for (planet, expected) in [(planet, JOVIAN - 5960.0 - 3200.0), (alone, 126_686_531.9)] {
        let imported = import(&[&planet, &io(PLANET, 0.0, 0.0), EUROPA]);
        assert_near(gm(imported.scenario(), "Jupiter"), expected, 1e-6);
        let jupiter = relative(&mut start(imported.scenario()), "Jupiter", "Sun");
        assert_at(jupiter.position, [7e8, 0.0, 0.0], 0.0);
    }
    let own = import(&["name,gm (km^3/s^2)\nJupiter,1e8", EUROPA]);
    assert_eq!(gm(own.scenario(), "Jupiter"), 1e8);

    let others = "name,gm (km^3/s^2),parent,motion,x (km),vy (km/s)\nSecond,50,Earth,,1e5,2\n\
                  Ship,50,Jupiter,Craft,1e6,11\nVisitor,50,Jupiter,,2e6,40\nTrojan,50,Jupiter,,7e8,0";
    let (mut game, mut whole) = (start(among_planets(&[others]).scenario()), solar_system());
    for planet in ["Earth", "Jupiter"] {
        assert_whole(&mut game, &[planet], &mut whole, 1e-6);
    }
}

#[test]
fn moons_that_outweigh_their_planet_are_warned_of() {
    let imported =
        among_planets(&["name,gm (km^3/s^2),parent,a (km)\nA,600,Pluto,2e4\nB,600,Pluto,9e4"]);
    assert_eq!(gm(imported.scenario(), "Pluto"), 975.5);
    assert!(imported.warnings()[0].contains("Pluto keeps"), "{imported:?}");
}
