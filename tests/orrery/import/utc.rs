//! UTC before 1972. The offsets and Earth's attitude are those of the Python package `pyerfa` 2.0.1.

use bevy::math::DVec3;
use bevy_orrery::units::Epoch;

use super::horizons::{NEW_YEAR, vesta};
use super::satellites::{LOW, tle};
use super::{assert_refused, import};
use crate::game::{assert_at, assert_near};
use crate::scenario::start;

fn seconds(text: &str) -> f64 {
    text.parse::<Epoch>().unwrap().since_j2000().as_secs()
}

#[test]
fn utc_drifts_and_steps_from_1961_to_1971() {
    // The days on both sides of each change, at noon.
    for (date, lag) in [
        ("1961-01-01", 1.423466),
        ("1961-07-31", 1.696922),
        ("1961-08-01", 1.648218),
        ("1961-12-31", 1.845210),
        ("1962-01-01", 1.846420),
        ("1963-10-31", 2.596717),
        ("1963-11-01", 2.697840),
        ("1963-12-31", 2.765232),
        ("1964-01-01", 2.766442),
        ("1964-03-31", 2.883082),
        ("1964-04-01", 2.984378),
        ("1964-08-31", 3.181370),
        ("1964-09-01", 3.282666),
        ("1964-12-31", 3.439482),
        ("1965-01-01", 3.540778),
        ("1965-02-28", 3.615946),
        ("1965-03-01", 3.717242),
        ("1965-06-30", 3.874058),
        ("1965-07-01", 3.975354),
        ("1965-08-31", 4.054410),
        ("1965-09-01", 4.155706),
        ("1965-12-31", 4.312522),
        ("1966-01-01", 4.314466),
        ("1968-01-31", 6.284386),
        ("1968-02-01", 6.186978),
        ("1971-12-31", 9.890946),
        ("1972-01-01", 10.0),
    ] {
        let [utc, tai] = ["UTC", "TAI"].map(|scale| seconds(&format!("{date} 12:00 {scale}")));
        assert_near(utc - tai, lag, 2e-6);
    }
    assert_near(
        seconds("1969-07-20T15:17-05:00") - seconds("1969-07-20T20:17 TAI"),
        7.574593,
        2e-6,
    );
    assert_near(seconds("1972-01-01 UTC") - seconds("1971-12-31 23:59:60 UTC"), 0.107758, 2e-6);
}

#[test]
fn horizons_may_give_universal_time_from_1961_on() {
    let on = |date| vesta().replace("JDTDB", "JDUT ").replace(NEW_YEAR, date);
    let imported = import(&[on("2440423.345138889 = A.D. 1969-Jul-20 20:17:00.0000")]);
    let epoch = imported.scenario().epoch().unwrap().since_j2000().as_secs();
    assert_near(epoch - seconds("1969-07-20T20:17 TAI"), 7.574593, 2e-6);
    assert_refused(&[on("2437299.5 = A.D. 1960-Dec-31 00:00:00.0000")], &["a:", "before 1961"]);
    assert_refused(&[on("5373484.5 = A.D. 10000-Jan-01 00:00:00.0000")], &["a:", "0 to 9999"]);
}

#[test]
fn earth_is_turned_by_the_utc_of_an_old_element_set() {
    let mut game = start(import(&[tle("A", &LOW.replace("24100", "69201"))]).scenario());
    let earth = game.gravity().find("Earth").unwrap().orientation();
    // In a second Earth turns by 7e-5.
    assert_at(earth * DVec3::X, [-0.4768613, 0.80587409, -0.3509562], 2e-6);
}

#[test]
fn utc_before_1961_is_warned_of_at_its_line() {
    let table = "name,epoch\nA,1950-01-01 UTC\nB,1950-01-01 UTC";
    for text in [table, &tle("A", &LOW.replace("24100", "59100"))] {
        let imported = import(&[text]);
        let [warning] = imported.warnings() else { panic!("{imported:?}") };
        assert!(warning.starts_with("a:2: ") && warning.contains("before 1961"), "{warning}");
    }
    assert_eq!(import(&[table.replace("UTC", "TT")]).warnings(), [""; 0]);
}
