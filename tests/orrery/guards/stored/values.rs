//! Every public type that games can store, as RON and as postcard bytes.

use core::{any::type_name, fmt::Debug};
use std::collections::{BTreeMap, BTreeSet};

use bevy_orrery::{
    gravity::{Harmonics, RailsPace, RotationModel, SystemKind},
    local_frame::WorldState,
    orbit::{Apsis, Branch, Conic, Route, Sense},
    pilot::{FlightError, Task},
    units::Epoch,
};
use ron::ser::PrettyConfig;

use super::*;

/// A line for each value: its type, its RON with the names of structs, and its bytes in hex.
const FIXTURE: &str = "v1.values.tsv";
/// The lines of the values after those, once there are any.
const LATER: &str = "v2.values.tsv";

#[derive(Default)]
struct Table {
    lines: Vec<String>,
    /// For each enum, the variants that have no line.
    missing: BTreeMap<&'static str, BTreeSet<&'static str>>,
}

impl Table {
    /// Adds a line for each value, and checks that each form of it decodes to the value.
    fn add<T: Serialize + DeserializeOwned + PartialEq + Debug>(
        &mut self,
        values: impl IntoIterator<Item = T>,
    ) {
        let name = type_name::<T>().split('<').next().unwrap().rsplit("::").next().unwrap();
        let missing =
            self.missing.entry(name).or_insert_with(|| variants::<T>().iter().copied().collect());
        for value in values {
            let style = PrettyConfig::new().struct_names(true).depth_limit(0);
            let text = ron::ser::to_string_pretty(&value, style).unwrap();
            let bytes = postcard::to_allocvec(&value).unwrap();
            assert_eq!(
                postcard::take_from_bytes::<T>(&bytes)
                    .as_ref()
                    .map(|(read, rest)| (read, rest.len())),
                Ok((&value, 0))
            );
            assert_eq!(parsed::<T>(&ron::to_string(&value).unwrap()), value);
            assert_eq!(parsed::<T>(&text), value);
            missing.remove(text.split('(').next().unwrap());
            let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            self.lines.push(format!("{name}\t{text}\t{hex}"));
        }
    }
}

fn table() -> Table {
    use EventKind::*;
    let mut table = Table::default();
    let (v, moving) = (vector(1.5, -2.5, 3.5), state([1.0, 2.0, 3.0], [0.4, 0.5, 0.6]));
    let thrust = Thrust::new(2.0, 300.0, Aim::Body(v));
    let LocalState { position, velocity, orientation, spin } = edits::pose();
    let places = [
        Placement::World(moving),
        Placement::Relative(id(1), moving),
        Placement::Orbit(id(2), edits::ellipses()[0]),
    ];
    let spent = "(shape: Spent, count: 3, mass: 0.5, centre: (position: (1, 2, 3), \
         velocity: (4, 5, 6)), pole: (0, 0, 1), srgba: (0.1, 0.2, 0.3, 0.4))";

    table.add(edits::groups().concat());
    table.add([id(0), parsed("(300)")]);
    table.add([WorldTime::ZERO, WorldTime::from_attos(-3), WorldTime::MAX]);
    table.add([Epoch::J2000 + secs(1.5)]);
    table.add([Units::Si, Units::Km, Units::Au, Units::Dimensionless]);
    table.add([WorldScale::new(2.0, 3.0)]);
    table.add([TimeScale::World(2.0), TimeScale::PerOrbit(3.0)]);
    table.add([moving]);
    table.add(edits::ellipses());
    table.add([Conic::new(moving, 7.0).unwrap()]);
    table.add([edits::satellite()]);
    table.add([Aim::Inertial(v), Aim::Orbital(v), Aim::Body(v)]);
    table.add([thrust]);
    table.add([
        Maneuver::impulse(secs(1.0), Aim::Orbital(v)),
        Maneuver::burn(secs(1.0), secs(2.0), thrust),
    ]);
    table.add([Sense::Prograde, Sense::Retrograde, Sense::Around(v)]);
    table.add([Branch::Low, Branch::High]);
    table.add([Route::default().with_sense(Sense::Retrograde).with_revolutions(2, Branch::High)]);
    table.add([Apsis::Periapsis, Apsis::Apoapsis]);
    table.add([
        Motion::Massive,
        Motion::Craft,
        Motion::Attached,
        Motion::Rails,
        Motion::Fixed,
        Motion::Kinematic,
        Motion::Sgp4,
    ]);
    table.add([BodyMass::Mass(2.0), BodyMass::Gm(3.0)]);
    table.add(places);
    table.add([BodySpec::new(Motion::Craft, BodyMass::Mass(2.0), places[1])
        .with_name("Ö")
        .with_radius(3.0)]);
    table.add([
        Periapsis,
        Apoapsis,
        SoiExit,
        SoiEnter,
        ClosestApproach,
        Ascent,
        Descent,
        Impact,
        Merge,
        Impulse,
        BurnStart,
        BurnEnd,
    ]);
    table.add([Watch::Approach(id(1)), Watch::Altitude(2.0)]);
    table.add([
        CollisionRule::Ignore,
        CollisionRule::Report,
        CollisionRule::Merge,
        CollisionRule::Bounce(0.5),
    ]);
    table.add([
        Integrator::Auto,
        Integrator::Gauss,
        Integrator::leapfrog(secs(1.0)),
        Integrator::tree(secs(1.0), Some(0.5)),
    ]);
    table.add([Atmosphere::new(2.0, 3.0)]);
    table.add([Oblateness::new(0.5, v)]);
    table.add([NamedForce::new(&Sail(2.0))]);
    table.add([edits::belt()]);
    table.add([
        Particles::belt(3, edits::belt()),
        Particles::cluster(3, 1.0, 2.0),
        Particles::cloud(3, 1.0, 2.0),
        Particles::from_states([moving]),
        parsed(spent),
    ]);
    table.add([
        SwarmSpec::<BodyId>::on_rails(id(1)),
        SwarmSpec::integrated(2.0).with_seed(300),
        SwarmSpec::self_gravitating(2.0, 3.0).with_name("Heap"),
    ]);
    table.add([edits::pose()]);
    table.add([WorldState { position, velocity, orientation, spin }]);
    table.add([WorldPosition(v)]);
    table.add([WorldVelocity(v)]);
    table.add([WorldOrientation(orientation)]);
    table.add([Spin(v)]);
    table.add([Radius(2.0)]);
    table.add([Looks::new([0.25, 0.5, 0.75])]);
    table.add([
        Every::Tick,
        Every::Ticks(300),
        Every::WorldSeconds(2.0),
        Every::RealSeconds(3.0),
        Every::Change,
        Every::Event(Impact),
    ]);

    // Version 2.
    let paces = [RailsPace::Natural, RailsPace::Gm(2.0), RailsPace::Period(secs(3.0))];
    table.add([SystemKind::Nested, SystemKind::Isolated]);
    table.add(paces);
    table.add([
        Edit::SetSystem(id(1), Some(SystemKind::Isolated)),
        Edit::SetRailsPace(id(2), paces[1]),
        Edit::MuteApsides(id(3), true),
    ]);
    ships(&mut table);
    table
}

fn ships(table: &mut Table) {
    use EventKind::*;
    use bevy_orrery::ship::{self, *};
    let v = vector(1.5, -2.5, 3.5);
    let engine = RocketEngine::thruster(2.0, 3.0, v).with_isp_at(4.0, 1.0).lit_in_stage(2);
    let part = Part::new("a", 1.0)
        .on("b")
        .in_stage(3)
        .at(v)
        .with_fuel(2.0)
        .with_inertia(v)
        .with_torque(4.0);
    let part = part.with_drag_area(5.0).with_wing(6.0, v).with_engine(engine);
    let part = part.with_parachute(ship::Parachute::new(7.0).opening_at(8.0));
    let (inertia, site) = (Inertia::new(v).with_torque(2.0), Site::new(0.5, 1.5).with_height(2.0));
    let ground =
        Ground::new().with_flattening(0.25).with_terrain(&Hills::new(2.0, 3.0).with_seed(4));
    table.add([
        Liftoff,
        Landing,
        Staging,
        EventKind::Parachute,
        AirEnter,
        AirExit,
        ShadowEnter,
        UmbraEnter,
        UmbraExit,
        ShadowExit,
    ]);
    table.add([Maneuver::fire(secs(1.0), secs(2.0), Aim::Orbital(v)).throttled(0.5)]);
    table.add([Watch::Air, Watch::Shadow(id(1))]);
    table.add([Feels::All, Feels::Primary]);
    table.add([
        Hold::Orbital(v),
        Hold::Surface(v),
        Hold::Horizon(v),
        Hold::Fixed(v),
        Hold::Target(id(2)),
    ]);
    table.add([Stage::new(4.0, 3.0, 2.0, 1.0)]);
    table.add([
        Edit::SetFeels(id(1), Feels::Primary),
        Edit::SetVessel(id(1), Box::new(Vessel::new([part]).staging_on_command(true))),
        Edit::SetThrottle(id(1), 0.5),
        Edit::SetSteering(id(1), Steering::new(v, -v)),
        Edit::DropStage(id(1)),
        Edit::DropPart(id(1), "a".into()),
        Edit::SetParachutes(id(1), true),
        Edit::Join(id(1), id(2)),
        Edit::SetInertia(id(1), Some(inertia)),
        Edit::SetHold(id(1), Some(Hold::Target(id(2)))),
        Edit::PlaceAt(id(1), id(2), site),
        Edit::SetLandingSpeed(id(1), Some(2.0)),
        Edit::SetOwnCollisions(id(1), Some(CollisionRule::Bounce(0.5))),
        Edit::SetGround(id(1), Box::new(ground)),
        Edit::SetAirProfile(
            id(1),
            Box::new(AirProfile::new().with_top(3.0).with_densities([(1.0, 2.0)])),
        ),
    ]);

    table.add([TaskDone, TaskFailed]);
    let tasks = [
        Task::Ascend(1.0, Some(0.5)),
        Task::Execute,
        Task::Transfer(id(2), 3.0),
        Task::Land,
        Task::LandAt(site),
        Task::Rendezvous(id(2)),
        Task::Dock(id(2)),
        Task::KeepOrbit(4.0, 0.5),
        Task::Coast(secs(2.0)),
        ron::from_str(r#"Own((name: "a", parameters: [1]))"#).unwrap(),
    ];
    table.add(tasks.clone());
    let errors = r#"(NoBody, BadGoal, NoEngine, CannotTurn, TooLittleFuel(needed: 2, left: 1), TooLittleThrust,
        NotInOrbit, NoGround, OutOfReach, TooLow(1), TooHigh(2), Hits("a"), NoWay, NothingPlanned, Crashed,
        Missed(3), Stuck, Other("a"))"#;
    table.add(ron::from_str::<[FlightError; 18]>(errors).unwrap());
    let progress = |text| Edit::NoteProgress(id(1), ron::from_str(text).unwrap());
    table.add([Edit::SetAutopilot(id(1), tasks[2..4].to_vec())]);
    table.add(["(Waits(2, [1]))", "(Done)", "(Failed(Stuck))"].map(progress));

    let model = RotationModel::new([1.0, 2.0, 3.0], [0.5; 3], [0.25; 3])
        .with_term([4.0; 3], [5.0, 6.0, 7.0]);
    table.add([
        Edit::SetHarmonics(id(1), Some(Box::new(Harmonics::new(2.0, [(3, 1, 0.5, 0.25)])))),
        Edit::SetRotationModel(id(1), Some(Box::new(model))),
        Edit::SetTidalLock(id(1), Some(id(2))),
    ]);
}

#[test]
#[ignore = "writes the fixtures that are absent"]
fn absent_fixtures_are_written() {
    let lines = table().lines;
    write_if_absent(FIXTURE, lines.join("\n") + "\n");
    if let later @ [_, ..] = &lines[text_of(FIXTURE).lines().count()..] {
        write_if_absent(LATER, later.join("\n") + "\n");
    }
}

#[test]
fn each_value_has_its_stored_text_and_bytes() {
    let later = if fixture(LATER).exists() { text_of(LATER) } else { String::new() };
    let (found, stored) = (table().lines, text_of(FIXTURE) + &later);
    let faults: Vec<_> = found
        .iter()
        .zip(stored.lines())
        .filter(|(a, b)| a != b)
        .map(|(found, stored)| format!("found  {found}\nstored {stored}"))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let unstored = found.get(stored.lines().count()..).expect("values are missing");
    assert!(unstored.is_empty(), "these have no stored line:\n{}", unstored.join("\n"));
}

#[test]
fn no_edit_and_no_other_variant_is_left_out() {
    assert!(variants::<Edit>().len() >= 40);
    let mut missing = table().missing;
    missing.retain(|_, variants| !variants.is_empty());
    assert!(missing.is_empty(), "these have no stored bytes: {missing:?}");
}
