//! Extensions: named, versioned tables for the state of a run that version 1 has no place for.
//!
//! To store new state, implement [`Extension`] in a file beside this one and add it to
//! [`EXTENSIONS`]. Files, codes, RON, checksums and drift then all have it.

use std::collections::BTreeMap;

use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::drive::{Barycentric, ClosedForms, Muted, OwnGm, Riding};
use super::ship::{Autopilots, Ships, Surfaces};
use super::sky::{Fields, RotationModels, TidalLocks};
use super::systems::{AskedSystems, Systems};
use super::table::Extension;
use crate::engine;
use crate::gravity::RunState;
use crate::replay::format::bytes::{self, PER_SECTION};
use crate::replay::{ReplayError, limits};

/// Every extension that this release reads, at every version that was ever written.
const EXTENSIONS: &[&dyn Codec] = &[
    &Barycentric,
    &Riding,
    &ClosedForms,
    &OwnGm,
    &Muted,
    &AskedSystems,
    &Systems,
    &Ships,
    &Surfaces,
    &Autopilots,
    &Fields,
    &RotationModels,
    &TidalLocks,
    #[cfg(test)]
    &tests::SailArea,
    #[cfg(test)]
    &tests::SailSide,
];

/// The name and version of an extension.
pub type Label = (&'static str, u32);
/// The number and the bytes of each group of an extension's rows.
type Groups = Vec<(u64, Vec<u8>)>;

/// An [`Extension`] without the type of its values, so that one list can hold them all.
pub trait Codec {
    fn label(&self) -> Label;
    fn write_groups(&self, run: &RunState) -> Groups;
    fn check_group(&self, group: &[u8]) -> Result<(), ReplayError>;
    fn read_group(&self, run: &mut RunState, group: &[u8]) -> Result<(), ReplayError>;
    fn write_ron(&self, run: &RunState) -> Vec<Box<RawValue>>;
    fn read_ron(&self, run: &mut RunState, row: &RawValue) -> Result<(), ReplayError>;
}

impl<E: Extension> Codec for E {
    fn label(&self) -> Label {
        (E::NAME, E::VERSION)
    }

    fn write_groups(&self, run: &RunState) -> Groups {
        let rows = Vec::from_iter(E::capture(run));
        let write = |group: &[(u64, E::Value)]| {
            let mut out = Vec::new();
            bytes::put(&mut out, &group);
            (group[0].0 / PER_SECTION, out)
        };
        rows.chunk_by(|a, b| a.0 / PER_SECTION == b.0 / PER_SECTION).map(write).collect()
    }

    fn check_group(&self, group: &[u8]) -> Result<(), ReplayError> {
        let length = bytes::length(group)? as u64;
        limits::check(length, PER_SECTION, "rows in a section of an extension")?;
        bytes::read::<Vec<(u64, E::Value)>>(group).map(drop)
    }

    fn read_group(&self, run: &mut RunState, group: &[u8]) -> Result<(), ReplayError> {
        let rows: Vec<(u64, E::Value)> = bytes::read(group)?;
        rows.into_iter().try_for_each(|(key, value)| E::restore(run, key, value))
    }

    fn write_ron(&self, run: &RunState) -> Vec<Box<RawValue>> {
        E::capture(run).into_iter().flat_map(|row| RawValue::from_rust(&row)).collect()
    }

    fn read_ron(&self, run: &mut RunState, row: &RawValue) -> Result<(), ReplayError> {
        let (key, value) = row
            .into_rust()
            .map_err(|error| ReplayError::damaged(format!("{:?}: {}", E::NAME, error.code)))?;
        E::restore(run, key, value)
    }
}

/// The extensions that a snapshot lists, or an error that names one which this release lacks.
pub fn find_all<'a>(
    labels: impl Iterator<Item = (&'a str, u32)> + Clone,
) -> Result<Vec<&'static dyn Codec>, ReplayError> {
    let sorted = labels.clone().is_sorted_by(|a, b| a.0 < b.0);
    bytes::require(sorted, "the extensions are out of order")?;
    let find = |(name, version): (&str, u32)| {
        let known = EXTENSIONS.iter().find(|known| known.label() == (name, version));
        known.copied().ok_or_else(|| ReplayError::UnknownExtension { name: name.into(), version })
    };
    labels.map(find).collect()
}

/// What `write` gives for each extension that has content, in the order of their names.
fn with_content<T>(write: impl Fn(&dyn Codec) -> Vec<T>) -> BTreeMap<Label, Vec<T>> {
    let all = EXTENSIONS.iter().map(|&codec| (codec.label(), write(codec)));
    all.filter(|(_, content)| !content.is_empty()).collect()
}

/// The sections of the extensions that a run uses.
pub fn pack(run: &RunState) -> BTreeMap<Label, Groups> {
    with_content(|codec| codec.write_groups(run))
}

/// Mixes the extensions that a run uses into a hash. With none, the hash stays as it is.
pub fn hash_extensions(run: &RunState, sum: u64) -> u64 {
    pack(run).iter().fold(sum, |sum, extension| engine::hash(&(sum, extension)))
}

/// The name of the first extension whose rows differ between two runs.
pub fn first_difference(a: &RunState, b: &RunState) -> Option<&'static str> {
    let [a, b] = [a, b].map(pack);
    a.keys().chain(b.keys()).find(|label| a.get(label) != b.get(label)).map(|label| label.0)
}

/// An extension in the RON of a snapshot.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Extension")]
pub struct ExtensionText {
    name: String,
    version: u32,
    rows: Vec<Box<RawValue>>,
}

pub fn to_text(run: &RunState) -> Vec<ExtensionText> {
    let used = with_content(|codec| codec.write_ron(run)).into_iter();
    used.map(|((name, version), rows)| ExtensionText { name: name.into(), version, rows }).collect()
}

pub fn restore_text(run: &mut RunState, texts: &[ExtensionText]) -> Result<(), ReplayError> {
    let codecs = find_all(texts.iter().map(|text| (&*text.name, text.version)))?;
    for (codec, text) in codecs.into_iter().zip(texts) {
        limits::check(text.rows.len() as u64, limits::SMALL_VALUES, "rows of an extension")?;
        text.rows.iter().try_for_each(|row| codec.read_ron(run, row))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::{fs, sync::Arc};

    use bevy::{prelude::*, time::TimePlugin};

    use super::*;
    use crate::clock::run_tick;
    use crate::engine::{BodyMass, BodySpec, Placement};
    use crate::prelude::*;
    use crate::replay::CodeKind;
    use crate::replay::format::part::Part;
    use crate::replay::format::{Difference, Keyframe, Packed};

    /// The drag area of each body that is named "Sail". Version 1 of the format holds that too, so
    /// the tests alter the extension's copy to see that it is read.
    pub struct SailArea;

    impl Extension for SailArea {
        const NAME: &str = "test.sail";
        const VERSION: u32 = 2;
        type Value = f64;

        fn capture(run: &RunState) -> BTreeMap<u64, f64> {
            let all = run.engine.bodies.iter().map(|body| &body.properties);
            let sails = all.filter(|body| &*body.name == "Sail");
            sails.map(|sail| (sail.id.number(), sail.drag_area)).collect()
        }

        fn restore(run: &mut RunState, key: u64, area: f64) -> Result<(), ReplayError> {
            let index = run.engine.index(BodyId(key));
            let index = index.ok_or_else(|| ReplayError::damaged("a sail is no body"))?;
            run.engine.bodies[index].properties.drag_area = area;
            Ok(())
        }
    }

    /// The version before [`SailArea`], which stored the side of a square sail.
    pub struct SailSide;

    impl Extension for SailSide {
        const NAME: &str = "test.sail";
        const VERSION: u32 = 1;
        type Value = f64;

        fn capture(_: &RunState) -> BTreeMap<u64, f64> {
            BTreeMap::new()
        }

        fn restore(run: &mut RunState, key: u64, side: f64) -> Result<(), ReplayError> {
            SailArea::restore(run, key, side * side)
        }
    }

    fn new_world() -> World {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, OrreryPlugins));
        app.world_mut().resource_mut::<Clock>().set_governor(false);
        core::mem::take(app.world_mut())
    }

    fn edit(world: &mut World, edit: Edit) {
        world.resource_mut::<OrbitalGravity>().send(edit);
        run_tick(world);
    }

    fn spawn(world: &mut World, name: &str) {
        let place = Placement::World(default());
        let spec = BodySpec::new(Motion::Fixed, BodyMass::Mass(1.0), place).with_name(name);
        edit(world, Edit::Spawn(spec.into()));
    }

    /// A world whose body 0 is a sail with an area of 7.
    fn world_with_sail() -> World {
        let mut world = new_world();
        spawn(&mut world, "Sail");
        edit(&mut world, Edit::SetDragArea(BodyId(0), 7.0));
        world
    }

    /// Records the ticks that `play` runs, with a snapshot after each.
    fn record(world: &mut World, play: impl FnOnce(&mut World)) -> Recording {
        let options = RecordOptions::default().snapshot_every(default());
        ReplayCommand::Record(options).run(world).unwrap();
        play(world);
        Recording::capture(world).unwrap()
    }

    fn area_after_restoring(snapshot: Result<Snapshot, ReplayError>) -> f64 {
        let mut world = new_world();
        snapshot.unwrap().restore(&mut world).unwrap();
        world.resource::<OrbitalGravity>().find("Sail").unwrap().drag_area()
    }

    /// The recording with another value in one section of its last snapshot.
    fn altered(recording: &Recording, part: Part, value: &impl Serialize) -> Recording {
        let mut recording = recording.clone();
        let last = Arc::make_mut(recording.timeline.intervals.back_mut().unwrap());
        let Keyframe::Whole(Packed { sections }) = &mut last.keyframe else {
            panic!("no snapshot")
        };
        let section = sections.iter_mut().find(|section| section.0 == part).unwrap();
        section.1 = postcard::to_allocvec(value).unwrap().into();
        recording
    }

    /// The version after the 11 bytes of the signature.
    fn version_of(file: &[u8]) -> u16 {
        u16::from_le_bytes([file[11], file[12]])
    }

    const SAIL_ROWS: Part = Part::ExtensionRows(0, 0);

    #[test]
    fn only_a_world_that_uses_an_extension_says_version_2() {
        for (name, version) in [("Rock", 1), ("Sail", 2)] {
            let recording = record(&mut new_world(), |world| spawn(world, name));
            assert_eq!(version_of(&recording.to_bytes()), version);
            for kind in [CodeKind::Full, CodeKind::Short] {
                let code = recording.to_code(kind);
                assert!(code.starts_with(&format!("orrery{version}:")), "{code}");
                assert_eq!(Recording::from_code(&code).unwrap().to_code(kind), code);
            }
            let text = recording.last_snapshot().unwrap().to_ron();
            assert!(text.starts_with(&format!("(\n    version: {version},")), "{text}");
            assert_eq!(text.contains("extensions"), version == 2);
        }
    }

    #[test]
    fn a_file_a_code_and_ron_restore_the_rows_of_this_version_and_the_last() {
        let recording = record(&mut world_with_sail(), |_| {});
        let text = recording.last_snapshot().unwrap().to_ron();
        let checksum = recording.last_snapshot().unwrap().checksum();
        assert_eq!(Snapshot::from_ron(&text).unwrap().checksum(), checksum);
        for (version, area) in [(2_u32, 3.0), (1, 9.0)] {
            let recording = altered(&recording, SAIL_ROWS, &vec![(0_u64, 3.0_f64)]);
            let recording = altered(&recording, Part::Extensions, &vec![("test.sail", version)]);
            assert_eq!(area_after_restoring(Snapshot::from_bytes(&recording.to_bytes())), area);
            let code = Recording::from_code(&recording.to_code(CodeKind::Short)).unwrap();
            assert_eq!(area_after_restoring(code.last_snapshot()), area);
            let (start, end) = text.split_once("test.sail").unwrap();
            let end = end.replace("version: 2", &format!("version: {version}"));
            let text = format!("{start}test.sail{}", end.replace("(0,7.0)", "(0, 3.0)"));
            assert_eq!(area_after_restoring(Snapshot::from_ron(&text)), area);
        }
    }

    #[test]
    fn an_unknown_extension_or_a_later_version_is_refused_by_name() {
        let recording = record(&mut world_with_sail(), run_tick);
        let text = recording.last_snapshot().unwrap().to_ron();
        for (name, version) in [("test.kite", 2), ("test.sail", 3)] {
            let refusal = ReplayError::UnknownExtension { name: name.into(), version };
            assert!(refusal.to_string().contains(&format!("{name:?} (version {version})")));
            let recording = altered(&recording, Part::Extensions, &vec![(name, version)]);
            assert_eq!(Recording::from_bytes(&recording.to_bytes()).unwrap_err(), refusal);
            let code = recording.to_code(CodeKind::Full);
            assert_eq!(Recording::from_code(&code).unwrap_err(), refusal);
            let (start, end) = text.split_once("test.sail").unwrap();
            let end = end.replace("version: 2", &format!("version: {version}"));
            assert_eq!(Snapshot::from_ron(&format!("{start}{name}{end}")).unwrap_err(), refusal);
        }
    }

    #[test]
    fn a_header_must_state_the_version_of_its_content() {
        for (name, wrong) in [("Rock", 2), ("Sail", 1)] {
            let mut file = record(&mut new_world(), |world| spawn(world, name)).to_bytes();
            file[11] = wrong;
            let error = Recording::from_bytes(&file).unwrap_err().to_string();
            assert!(error.contains(&format!("says format version {wrong}")), "{error}");
            // A crash can come between raising the version and appending the block that needs it.
            assert_eq!(Recording::from_bytes(&file[..file.len() - 1]).is_ok(), wrong == 2);
        }
        let text = Snapshot::capture(&mut world_with_sail()).unwrap().to_ron();
        let error = Snapshot::from_ron(&text.replacen("version: 2", "version: 1", 1)).unwrap_err();
        assert!(error.to_string().contains("says format version 1"), "{error}");
    }

    #[test]
    fn bad_rows_are_refused() {
        let recording = record(&mut world_with_sail(), |_| {});
        let refusal = |recording: Recording| {
            Recording::from_bytes(&recording.to_bytes()).unwrap_err().to_string()
        };
        let too_many = refusal(altered(&recording, SAIL_ROWS, &vec![(0_u64, 1.0_f64); 65]));
        assert!(too_many.contains("limit of 64 rows"), "{too_many}");
        let nobody = refusal(altered(&recording, SAIL_ROWS, &vec![(5_u64, 1.0_f64)]));
        assert!(nobody.contains("a sail is no body"), "{nobody}");
        let unlisted = refusal(altered(&recording, Part::Extensions, &Vec::<Label>::new()));
        assert!(unlisted.contains("belong to no extension"), "{unlisted}");
        let twice = refusal(altered(&recording, Part::Extensions, &vec![SailArea.label(); 2]));
        assert!(twice.contains("out of order"), "{twice}");
    }

    #[test]
    fn a_group_of_rows_that_did_not_change_is_stored_once() {
        let mut world = new_world();
        (0..65).for_each(|_| spawn(&mut world, "Sail"));
        let made = record(&mut world, |world| edit(world, Edit::SetDragArea(BodyId(64), 2.0)));
        for recording in [Recording::from_bytes(&made.to_bytes()).unwrap(), made] {
            let is_shared = |part| {
                let [a, b] = [0, 1].map(|at| recording.packed(at).unwrap().get(part).unwrap());
                Arc::ptr_eq(a, b)
            };
            let parts = [Part::Extensions, SAIL_ROWS, Part::ExtensionRows(0, 1)];
            assert_eq!(parts.map(is_shared), [true, true, false]);
        }
    }

    #[test]
    fn other_rows_are_drift_even_in_a_short_code() {
        let recording = record(&mut world_with_sail(), run_tick);
        let other = altered(&recording, SAIL_ROWS, &vec![(0_u64, 3.0_f64)]);
        for kind in [CodeKind::Full, CodeKind::Short] {
            let drift = |recording: &Recording| {
                Recording::from_code(&recording.to_code(kind)).unwrap().verify(|_| {}).unwrap()
            };
            assert_eq!(drift(&recording), None);
            let drift = drift(&other).unwrap();
            assert_eq!((drift.corrected(), drift.in_game_state()), (kind == CodeKind::Full, false));
        }
        let [own, stored] = [recording, other].map(|recording| recording.unpack(1).unwrap().run);
        assert_eq!(Difference::between(&own, &stored).body, Some(BodyId(0)));
        assert_eq!(first_difference(&own, &stored), Some("test.sail"));
        assert_ne!(hash_extensions(&own, 0), hash_extensions(&stored, 0));
    }

    #[test]
    fn the_version_of_a_file_follows_its_content_while_it_is_recorded() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (goes_back, version) in [(false, 2), (true, 1)] {
            let world = &mut new_world();
            let options = RecordOptions::default().snapshot_every(default()).to_file(file.path());
            ReplayCommand::Record(options).run(world).unwrap();
            spawn(world, "Rock");
            let before = Snapshot::capture(world).unwrap();
            spawn(world, "Sail");
            if goes_back {
                before.restore(world).unwrap();
            }
            run_tick(world);
            ReplayCommand::Stop.run(world).unwrap();
            let bytes = fs::read(&file).unwrap();
            assert_eq!(version_of(&bytes), version);
            assert_eq!(bytes, Recording::capture(world).unwrap().to_bytes());
            assert_eq!(Recording::from_bytes(&bytes).unwrap().verify(|_| {}), Ok(None));
        }
    }
}
