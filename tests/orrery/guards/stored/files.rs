//! Each released file encodes again to its own bytes.

use bevy_orrery::replay::CodeKind;

use super::*;

const FILES: [&str; 4] = ["v1.replay", "v1.kinds.replay", "v1.save", "v1.voyage.replay"];

#[test]
fn a_recording_is_written_as_it_was_read() {
    for name in FILES {
        let bytes = fs::read(fixture(name)).unwrap();
        assert!(Recording::from_bytes(&bytes).unwrap().to_bytes() == bytes, "{name}");
    }
}

#[test]
fn a_code_is_written_as_it_was_read_and_as_its_replay_gives_it() {
    for name in ["v1.code", "v1.replay"] {
        let code = Recording::open(fixture(name)).unwrap().to_code(CodeKind::Short);
        assert_eq!(code, text_of("v1.code").trim_end(), "{name}");
    }
}

#[test]
fn each_section_is_written_as_it_was_read_also_by_way_of_ron() {
    for name in FILES {
        for (snapshot, stored) in layout::snapshots(&fs::read(fixture(name)).unwrap()) {
            let (tick, copy) = (snapshot.tick(), Snapshot::from_ron(&snapshot.to_ron()).unwrap());
            assert_eq!(layout::sections(&snapshot), stored, "{name} at tick {tick}");
            assert_eq!(layout::sections(&copy), stored, "{name} at tick {tick}, from RON");
        }
    }
}

#[test]
fn a_save_and_its_ron_each_give_both() {
    let (bytes, text) = (fs::read(fixture("v1.save")).unwrap(), text_of("v1.save.ron"));
    for save in [Snapshot::from_bytes(&bytes).unwrap(), Snapshot::from_ron(&text).unwrap()] {
        assert_eq!(save.to_ron(), text.trim_end());
        // The origin names the release that writes it, and the checksums after it follow from that.
        let [found, stored] = [&save.to_bytes(), &bytes].map(|file| layout::blocks(file));
        let origin = ("Freighter", "1.0", env!("CARGO_PKG_VERSION"));
        assert_eq!(found[0].0, postcard::to_allocvec(&origin).unwrap());
        assert_eq!((found.len(), &found[1].0), (2, &stored[1].0));
    }
}
