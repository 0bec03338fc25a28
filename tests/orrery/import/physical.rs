//! The physical data above a Horizons table, in the spellings that Horizons has for them.

use bevy_orrery::scenario::Imported;

use super::horizons::table;
use super::import;
use crate::game::assert_near;

fn described(target: &str, data: &str) -> Imported {
    import(&[format!("{data}\n{}", table(target, "Sun (10)", [3e8, 0.0, 0.0, 0.0, 20.0, 0.0]))])
}

/// A field of the last body.
fn field(imported: &Imported, field: &str) -> Option<f64> {
    let body = imported.ron().rsplit("name: ").next().unwrap();
    let (_, rest) = body.split_once(&format!(" {field}: "))?;
    Some(rest.split(',').next().unwrap().parse().unwrap())
}

#[test]
fn miranda_and_charon_have_their_radii() {
    let miranda = import(&[include_str!("../data/import/miranda.txt")]);
    assert_near(field(&miranda, "radius").unwrap(), 235.7, 0.05);
    assert_eq!(field(&miranda, "gm"), Some(4.3));
    let charon = include_str!("../data/import/charon.txt");
    let charon = import(&[charon.replace("Pluto Barycenter (9)", "Pluto (999)")]);
    assert_eq!([field(&charon, "radius"), field(&charon, "gm")], [Some(606.0), Some(106.1)]);
}

#[test]
fn each_spelling_of_the_radius_is_read() {
    for (data, radius) in [
        ("GM, km^3/s^2 = 12.5   Vol. Mean Radius (km) = 30.1+-0.2", 30.1),
        ("Vol. mean radius, km = 7   GM (km^3 s^-2)= 3.5+- 0.1", 7.0),
        ("Radius (km) = 9 +- 1  Core radius (km) = 2", 9.0),
        ("Density (g cm^-3) = 1.18 +- 0.05 Radius (km) = 9", 9.0),
        ("GM= 4.5E-04    RAD= .25     ROTPER= 5", 0.25),
        ("Radius (km) = 8 x4 x2 Density (g cm^-3) = 1.9", 4.0),
        ("Radius (km) = 9 x 4", 6.0),
        ("Radius (km) = ~ 15", 15.0),
        ("Mean radius (km) = 2440(+-1)", 2440.0),
        ("Radius (gravity), km = 1738.0\nRadius (IAU), km = 1737.4", 1737.4),
        ("Radius (photosphere) = 6.963(10^5) km", 696_300.0),
        ("Solar radius (IAU2015)= 695700 km", 695_700.0),
        ("Equat. radius (1 bar) = 71492+-4 km   Polar radius (km) = 66854+-10", 71_492.0),
        ("Equatorial radius, Re = 2440 km\nVolumetric mean radius= 2439+-6 km", 2439.0),
    ] {
        assert_near(field(&described("Rock (555)", data), "radius").expect(data), radius, 1e-9);
    }
}

#[test]
fn each_spelling_of_gm_and_mass_is_read() {
    for (data, gm, mass) in [
        ("GM (10^11 km^3/s^2) = 1.25", Some(1.25e11), None),
        ("GM (planet) km^3/s^2 = 8\nGM 1-sigma, km^3/s^2 = 1", Some(8.0), None),
        ("GM= 4.5E+02    RAD= 3\nGM= 4.5E+02", Some(450.0), None),
        ("GM (km^3/s^2) = 7.1 (10^-4)", Some(7.1e-4), None),
        ("Mass (10^22 g) = 13455.3\nGM (km^3 s^-2) = 8978.13", Some(8978.13), None),
        ("Mass (10^20 kg )   =  1.08 (10^-4)   Geometric Albedo = 0.06", None, Some(1.08e16)),
        ("Mass (10^20 kg )   =  0.659 +- 0.075\nGM (km^3/s^2) =", None, Some(6.59e19)),
        ("Mass x10^23 (kg) = 6.4171   Mass ratio (Sun/plnt) = 3098703", None, Some(6.4171e23)),
        ("Mean radius, km = 1737.53+-0.03    Mass, x10^22 kg = 7.349", None, Some(7.349e22)),
        ("Mass x 10^22 (g) = 189818722 +- 8817", None, Some(1.898_187_22e27)),
        ("Mass Pluto (10^22 kg) = 1.314+-0.018", None, Some(1.314e22)),
        ("Mass, 10^24 kg = ~1988410", None, Some(1.988_41e30)),
        ("Mass = 5.1 x 10^18 kg", None, Some(5.1e18)),
    ] {
        let imported = described("Rock (555)", data);
        assert_eq!([field(&imported, "gm"), field(&imported, "mass")], [gm, mass], "{data}");
        assert!(!imported.warnings().iter().any(|it| it.contains("no GM")), "{data}");
    }
}

#[test]
fn doubtful_values_are_left_with_a_warning() {
    for data in [
        "GM= n.a.   RAD= n.a.",
        "Comet physical (GM= km^3/s^2; RAD= km):",
        "GM, km^3/s^2 = 1\nGM, km^3/s^2 = 2",
        "GM (m^3/s^2) = 5   Polar radius (km) = 4",
        "Mass (10^20 kg ) =          Geometric Albedo = 0.06",
        "Radius (km) = 1,737   Atmos. mass (10^18 kg) = 5",
        "Radius (mi) = 5   Hill's sphere radius, km = 234",
    ] {
        let imported = described("Rock (555)", data);
        assert_eq!(["gm", "mass", "radius"].map(|it| field(&imported, it)), [None; 3], "{data}");
        let [gm, radius] = imported.warnings() else { panic!("{imported:?}") };
        assert!(gm.contains("Rock has no GM") && radius.contains("Rock has no radius"));
    }
}

#[test]
fn a_spacecraft_with_a_mass_stays_a_craft() {
    let imported = described("Probe (spacecraft) (-5)", "Mass = 722 kg");
    assert!(field(&imported, "mass").is_none() && imported.warnings().is_empty());
}
