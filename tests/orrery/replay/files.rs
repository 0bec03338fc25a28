use core::time::Duration;

use bevy_orrery::replay::{CodeKind, Ghost, ReplayError, ReplayMode, ReplayNotice};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

/// Where the first block starts, after the signature and the version.
const FIRST_BLOCK: usize = 13;

/// The offset and the payload of each block, read as `docs/replay-format.md` says.
pub fn blocks(file: &[u8]) -> Vec<(usize, &[u8])> {
    let (mut blocks, mut at) = (Vec::new(), FIRST_BLOCK);
    loop {
        match u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize {
            0 => return blocks,
            length => {
                blocks.push((at, &file[at + 8..at + 8 + length]));
                at += 8 + length;
            }
        }
    }
}

/// A file with right checksums around blocks that `alter` has changed.
pub fn reseal(file: &[u8], alter: impl FnOnce(&mut Vec<Vec<u8>>)) -> Vec<u8> {
    let inflate = |(_, payload)| miniz_oxide::inflate::decompress_to_vec(payload).unwrap();
    let mut contents = blocks(file).into_iter().map(inflate).collect();
    alter(&mut contents);
    let (mut out, mut sum) = (file[..FIRST_BLOCK].to_vec(), crc32fast::Hasher::new_with_initial(1));
    for content in contents {
        let payload = miniz_oxide::deflate::compress_to_vec(&content, 1);
        sum.update(&payload);
        out.extend((payload.len() as u32).to_le_bytes());
        out.extend(sum.clone().finalize().to_le_bytes());
        out.extend(payload);
    }
    [&out[..], b"\0\0\0\0END\n"].concat()
}

fn is_over_limit<T>(result: &Result<T, ReplayError>, words: &str) -> bool {
    matches!(result, Err(error @ ReplayError::OverLimit { .. }) if error.to_string().contains(words))
}

#[test]
fn a_file_written_while_recording_plays_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mission.replay");
    let mut game = new_game();
    game.replay(ReplayCommand::Record(RecordOptions::default().to_file(&path)));
    game.fly_mission();
    game.world_mut().write_message(AppExit::Success);
    game.frame(Duration::ZERO);
    let (recording, mut viewer) = (Recording::open(&path).unwrap(), empty_game());
    assert_eq!(
        (recording.game(), recording.game_version(), recording.was_cut_short()),
        ("Probes", "1.0", false)
    );
    viewer.play_out(recording);
    assert_eq!(viewer.take_log(), game.take_log());
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported_and_the_recording_goes_on_in_memory() {
    let mut game = new_game();
    game.replay(ReplayCommand::Record(RecordOptions::default().to_file("/dev/full")));
    let mut notices = Vec::new();
    while notices.is_empty() {
        game.frames(1);
        notices = game.messages::<ReplayNotice>();
    }
    assert!(notices[0].to_string().starts_with("/dev/full: No space left"), "{notices:?}");
    game.frames(400);
    assert_eq!(game.stop().verify(|_| {}), Ok(None));
}

#[test]
fn a_file_cut_at_any_length_opens_up_to_its_last_whole_block() {
    let (recording, _) = mission();
    let (file, ticks) = (recording.to_bytes(), recording.snapshot_ticks().collect::<Vec<_>>());
    let ends: Vec<_> = blocks(&file).iter().map(|(at, payload)| at + 8 + payload.len()).collect();
    for length in 1..file.len() {
        let whole = ends.iter().filter(|&&end| end <= length).count();
        match Recording::from_bytes(&file[..length]) {
            Ok(opened) => {
                assert_eq!((opened.last_tick(), opened.was_cut_short()), (ticks[whole - 2], true))
            }
            Err(error) => assert_eq!((error, whole < 2), (ReplayError::Cut, true)),
        }
    }
    // After a power cut the tail of a file is often zeros.
    let zeroed = [&file[..ends[3] + 20], &[0; 4096]].concat();
    assert_eq!(Recording::from_bytes(&zeroed).unwrap().verify(|_| {}), Ok(None));
}

#[test]
fn files_of_other_kinds_and_later_formats_are_refused_as_such() {
    let mut file = mission().0.to_bytes();
    let as_text = String::from_utf8_lossy(&file).into_owned();
    assert!(Recording::from_bytes(as_text.as_bytes()).unwrap_err().to_string().contains("as text"));
    assert_eq!(Recording::from_bytes(b"(bodies: [])").unwrap_err(), ReplayError::NotAReplay);
    file[FIRST_BLOCK - 2] = 3;
    assert_eq!(Recording::from_bytes(&file).unwrap_err(), ReplayError::TooNew(3));
    assert_eq!(Recording::from_code("orrery3:AAAA.").unwrap_err(), ReplayError::TooNew(3));
}

#[test]
fn a_file_that_declares_too_much_is_refused() {
    let file = mission().0.to_bytes();
    let open = |alter: fn(&mut Vec<Vec<u8>>)| Recording::from_bytes(&reseal(&file, alter));
    assert!(open(|_| {}).is_ok());
    // An interval starts with its ticks and its count of inputs, as variable-length integers.
    let many_inputs = open(|blocks| blocks[2] = [&[1][..], &[0xff; 8], &[1, 0, 0, 0]].concat());
    assert!(is_over_limit(&many_inputs, "bytes of memory"), "{many_inputs:?}");
    let long_gap = open(|blocks| _ = blocks[2].splice(..2, [0xff, 0xff, 0x7f]));
    assert!(is_over_limit(&long_gap, "ticks between snapshots"), "{long_gap:?}");
    // No ticks, no inputs, and checksums for a keyframe.
    let pile = open(|blocks| blocks[2] = [&[0, 0, 0, 1][..], &[0; 12]].concat().repeat(1000));
    assert!(is_over_limit(&pile, "snapshots at one tick"), "{pile:?}");
    // No ticks, no inputs, and a keyframe of one section: the head, or the properties of some bodies.
    let with_section = |part: &[u8], bytes: Vec<u8>| {
        let interval =
            [&[0, 0, 0, 0, 1], part, &postcard::to_stdvec(&Some(bytes)).unwrap()].concat();
        Recording::from_bytes(&reseal(&file, |blocks| blocks[2] = interval))
    };
    assert!(is_over_limit(&with_section(&[0], vec![0; 5 << 20]), "snapshot's head"));
    assert!(is_over_limit(&with_section(&[1, 0], vec![65]), "bodies in a section"));
    assert!(is_over_limit(&open(|blocks| blocks[2] = vec![0; 130 << 20]), "once decompressed"));
}

#[test]
fn a_body_with_too_many_forces_is_refused_while_they_are_read() {
    let save = new_game().snapshot().to_ron();
    let force = r#"(name: "", parameters: []),"#;
    let open = |count| {
        Snapshot::from_ron(&save.replace("forces: [", &format!("forces: [{}", force.repeat(count))))
    };
    assert!(open(4096).is_ok());
    assert!(open(4097).unwrap_err().to_string().contains("at most 4096 forces"));
}

#[test]
fn a_file_with_too_many_massive_bodies_is_refused_unless_trusted() {
    let mut game = Game::new(Units::Km);
    game.gravity().set_integrator(Integrator::Gauss);
    (0..2001).for_each(|x| _ = game.spawn_at(Body::massive(1.0), [x.into(), 0.0, 0.0], [0.0; 3]));
    let recording = Recording::from_bytes(&game.snapshot().to_bytes()).unwrap();
    assert!(is_over_limit(&recording.verify(|_| {}), "massive bodies"));
    assert!(is_over_limit(&Ghost::new(recording.clone(), "").map(drop), "massive bodies"));

    let (folder, mut other) = (tempfile::tempdir().unwrap(), Game::new(Units::Km));
    let path = folder.path().join("crowd.save");
    recording.save(&path).unwrap();
    assert!(is_over_limit(&ReplayCommand::Load(path.clone()).run(other.world_mut()), "massive"));
    other.replay(ReplayCommand::LoadTrusted(path));
    assert_eq!(other.gravity().bodies().len(), 2001);
    assert_eq!(recording.trusted().verify(|_| {}), Ok(None));
}

#[test]
fn a_bad_section_of_any_snapshot_is_refused_on_opening() {
    let file = mission().0.to_bytes();
    let with_section = |part: &[u8], bytes: &[u8]| {
        // One tick, no inputs and one section.
        let interval = [&[1, 0, 0, 0, 1], part, &[1, bytes.len() as u8], bytes].concat();
        Recording::from_bytes(&reseal(&file, |blocks| blocks.push(interval)))
    };
    let million = [0xc0, 0x84, 0x3d];
    assert!(is_over_limit(&with_section(&[3, 0], &million), "bodies"));
    assert!(is_over_limit(&with_section(&[4], &[&[0], &million[..]].concat()), "bodies"));
    for (part, bytes) in [(&[0][..], &[7][..]), (&[1, 0], &[1]), (&[5], &[0, 0])] {
        assert!(matches!(with_section(part, bytes), Err(ReplayError::Damaged(_))), "{part:?}");
    }
}

#[test]
fn a_tick_that_would_take_hours_ends_the_playback() {
    let mut game = new_game();
    game.record();
    game.set_warp(7.0);
    game.frames(3);
    let file = reseal(&game.stop().to_bytes(), |blocks| {
        let at = blocks[2].windows(8).position(|bytes| bytes == 7.0_f64.to_le_bytes()).unwrap();
        blocks[2][at..at + 8].copy_from_slice(&1e17_f64.to_le_bytes());
    });
    let recording = Recording::from_bytes(&file).unwrap();
    game.replay(ReplayCommand::Play(recording));
    assert!(is_over_limit(&ReplayCommand::Seek(2).run(game.world_mut()), "in a tick"));
    assert_eq!(game.world().resource::<Replay>().mode(), ReplayMode::Idle);
    assert!(game.clock().is_paused());
}

#[test]
fn a_recording_from_other_arithmetic_is_held_on_course_by_its_snapshots() {
    let (recording, mut game) = mission();
    // Nudging the push in the journal stands for arithmetic that rounds another way.
    let file = reseal(&recording.to_bytes(), |blocks| {
        let at = blocks[2].windows(8).position(|bytes| bytes == 0.05_f64.to_le_bytes()).unwrap();
        blocks[2][at + 2] ^= 1;
    });
    let recording = Recording::from_bytes(&file).unwrap();
    let drift = recording.verify(|_| {}).unwrap().unwrap();
    assert_eq!((drift.tick(), drift.subject()), (300, "\"Ship\""));
    assert!((1e-12..1e-3).contains(&drift.distance().unwrap()), "{drift}");
    let mut viewer = empty_game();
    viewer.play_out(recording);
    assert_eq!(viewer.first_drift(), Some(drift.to_string()));
    assert_eq!(viewer.take_log().split_off(&301), game.take_log().split_off(&301));
}

#[test]
fn codes_play_the_same_however_a_chat_has_wrapped_them() {
    let (recording, mut game) = mission();
    let flown = game.take_log();
    for kind in [CodeKind::Full, CodeKind::Short] {
        let code = recording.to_code(kind);
        let lines: Vec<_> =
            code.as_bytes().chunks(5).map(|line| str::from_utf8(line).unwrap()).collect();
        let pasted = format!("Beat this in orrery: `{}` ok?", lines.join(" \r\n> \u{200b}"));
        let mut viewer = empty_game();
        viewer.play_out(Recording::from_code(&pasted).unwrap());
        assert_eq!((viewer.take_log(), viewer.first_drift()), (flown.clone(), None));
        viewer.replay(ReplayCommand::Seek(777));
        assert_eq!(viewer.gravity().checksum(), flown[&777].0);
    }
}

#[test]
fn a_code_opens_from_a_file_that_a_windows_editor_saved() {
    let (recording, file) = (kite_flight().0, tempfile::NamedTempFile::new().unwrap());
    let text = format!("\u{feff}{}\r\n", recording.to_code(CodeKind::Full));
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(Recording::open(&file).unwrap().to_bytes(), recording.to_bytes());
    }
}

#[test]
fn a_cut_or_altered_code_is_refused_as_such() {
    let code = mission().0.to_code(CodeKind::Short);
    let start = "orrery1:".len();
    for at in start..code.len() - 1 {
        assert_eq!(Recording::from_code(&code[..at]).unwrap_err(), ReplayError::Cut);
        let other = if &code[at..=at] == "A" { "B" } else { "A" };
        let altered = Recording::from_code(&[&code[..at], other, &code[at + 1..]].concat());
        assert!(matches!(altered, Err(ReplayError::Damaged(_))));
    }
}

#[test]
fn an_hour_of_the_solar_system_is_small() {
    let mut game = Game::new(Units::Km);
    Scenario::built_in("solar_system").unwrap().load(game.world_mut()).unwrap();
    game.record();
    let moon = game.gravity().find("Moon").unwrap().entity();
    for tick in 0..216_000 {
        if tick < 36_000 && tick % 360 == 0 {
            let angle = f64::from(tick);
            game.gravity().impulse(
                moon,
                DVec3::new(libm::sin(angle), libm::cos(angle), libm::sin(angle / 7.0)) * 1e-4,
            );
        } else if tick == 36_000 {
            let code = Recording::capture(game.world_mut()).unwrap().to_code(CodeKind::Short);
            assert!(code.len() < 8_000, "{} characters for ten minutes", code.len());
            assert_eq!(Recording::from_code(&code).unwrap().verify(|_| {}), Ok(None));
        }
        bevy_orrery::clock::run_tick(game.world_mut());
    }
    let size = game.stop().to_bytes().len();
    assert!(size < 1_000_000, "{size} bytes for an hour");
}

#[test]
fn what_did_not_change_is_not_stored_again() {
    // The sizes depend on the number of snapshots alone, so a tick is one interval here. Every
    // craft takes a new step in each, which is the worst case.
    let mut game = Game::new(Units::Km);
    let (earth, _) = game.earth_and_ship();
    for number in 0..998 {
        let orbit = Elements::new(7000.0 + f64::from(number), 0.01).with_inclination(number.into());
        game.spawn((
            Name::new(format!("Satellite {number}")),
            Body::craft(),
            Orbit::from_elements(orbit).around(earth),
        ));
    }
    game.clock().set_step(Duration::from_secs(5)).unwrap();
    game.set_warp(100.0);
    game.record();
    (0..72).for_each(|_| bevy_orrery::clock::run_tick(game.world_mut()));
    let tenth_of_an_hour = game.stop();
    assert!(tenth_of_an_hour.memory() < 10_000_000, "{}", tenth_of_an_hour.memory());
    assert!(tenth_of_an_hour.to_bytes().len() < 10_000_000);

    game.set_warp(0.0);
    game.record();
    (0..72).for_each(|_| bevy_orrery::clock::run_tick(game.world_mut()));
    assert!(game.stop().to_bytes().len() < 2 * game.snapshot().to_bytes().len());
}

#[test]
fn files_cut_and_altered_at_random_never_panic() {
    let mut game = new_game();
    game.replay(ReplayCommand::Record(
        RecordOptions::default().snapshot_every(crate::game::STEP * 4),
    ));
    for order in [Order::Launch, Order::Push(DVec3::X), Order::Launch] {
        game.order(order);
        game.frames(3);
    }
    let file = game.stop().to_bytes();
    let config = ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..default()
    };
    proptest!(config, |(place: prop::sample::Index, spot: prop::sample::Index, flip in 1..=255_u8, cut: bool)| {
        let mut raw = file.clone();
        raw[place.index(file.len() - 8)] ^= flip;
        prop_assert!(Recording::from_bytes(&raw).is_err());

        // With the checksums made right again, the damage reaches the decoder and the engine.
        let resealed = reseal(&file, |blocks| {
            let block = place.get_mut(blocks);
            let at = spot.index(block.len());
            block[at] ^= flip;
            block.truncate(if cut && flip > 200 { at } else { usize::MAX });
        });
        if let Ok(recording) = Recording::from_bytes(&resealed) {
            let mut viewer = Game::with(Units::Km, |app| {
                app.record_input::<Order>("order").record_component::<Fuel>("fuel").record_resource::<Probes>("probes");
            });
            if ReplayCommand::Play(recording).run(viewer.world_mut()).is_ok() {
                viewer.frames(10);
            }
        }
    });
}
