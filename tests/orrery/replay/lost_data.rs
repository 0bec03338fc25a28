//! What was written opens, and no write destroys another.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy_orrery::replay::{ReplayError, ReplayMode};
use tempfile::TempDir;

use super::*;
use crate::game::STEP;

fn paths<const N: usize>(names: [&str; N]) -> (TempDir, [PathBuf; N]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = names.map(|name| folder.path().join(name));
    (folder, paths)
}

fn to_file(path: &Path) -> RecordOptions {
    RecordOptions::default().to_file(path)
}

#[test]
fn a_save_of_260_000_bodies_loads() {
    let ((_folder, [path]), mut game) = (paths(["save"]), Game::new(Units::Km));
    let body = Body::craft().with_motion(Motion::Fixed);
    let place = |x| (body, WorldPosition(DVec3::X * f64::from(x)));
    game.world_mut().spawn_batch((0..260_000).map(place));
    game.replay(ReplayCommand::Save(path.clone()));
    game.replay(ReplayCommand::Load(path));
    assert_eq!(game.gravity().bodies().len(), 260_000);
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Chart(String);

fn charted_game() -> Game {
    Game::with(Units::Km, |app| _ = app.record_resource::<Chart>("chart"))
}

#[test]
fn a_save_that_compresses_too_well_for_a_stranger_loads_with_trust() {
    let ((_folder, [path]), mut game) = (paths(["save"]), charted_game());
    game.insert_resource(Chart(" ".repeat(48 << 20)));
    game.replay(ReplayCommand::Save(path.clone()));
    assert!(matches!(Recording::open(&path), Err(ReplayError::OverLimit { .. })));
    let mut other = charted_game();
    other.replay(ReplayCommand::LoadTrusted(path));
    assert_eq!(other.world().resource::<Chart>().0.len(), 48 << 20);
}

#[test]
fn a_recording_with_many_take_overs_in_one_pause_opens_with_trust() {
    let mut game = new_game();
    game.record();
    game.ticks(1);
    for _ in 0..40 {
        let ship = game.gravity().find("Ship").unwrap().entity();
        game.gravity().impulse(ship, DVec3::X * 1e-3);
        game.replay(ReplayCommand::Seek(1));
        game.replay(ReplayCommand::TakeOver(RecordOptions::default()));
    }
    let recording = game.stop();
    assert!(recording.snapshot_ticks().count() > 40);
    let opened = Recording::from_bytes_trusted(&recording.to_bytes()).unwrap();
    assert_eq!(opened.verify(|_| {}), Ok(None));
}

/// Compressing a gibibyte takes minutes, so each block is padded after the end of its DEFLATE
/// stream, with a hole in the file.
#[test]
#[cfg(unix)]
fn a_recording_past_a_gibibyte_opens() {
    use std::io::{Seek, SeekFrom, Write};

    let ((_folder, [path]), small) = (paths(["long"]), mission().0.to_bytes());
    let blocks = files::blocks(&small);
    let padding = (1 << 30) / blocks.len() + 1;
    let mut zeros = crc32fast::Hasher::new();
    zeros.update(&vec![0; padding]);
    let (mut file, mut sum) =
        (fs::File::create(&path).unwrap(), crc32fast::Hasher::new_with_initial(1));
    file.write_all(&small[..blocks[0].0]).unwrap();
    for (_, payload) in blocks {
        sum.update(payload);
        sum.combine(&zeros);
        let head = [(payload.len() + padding) as u32, sum.clone().finalize()].map(u32::to_le_bytes);
        file.write_all(&[head.as_flattened(), payload].concat()).unwrap();
        file.seek(SeekFrom::Current(padding as i64)).unwrap();
    }
    file.write_all(b"\0\0\0\0END\n").unwrap();
    assert!(file.metadata().unwrap().len() > 1 << 30);
    assert!(Recording::open(&path).unwrap().to_bytes() == small);
}

#[test]
#[cfg(unix)]
fn a_save_onto_the_running_recording_is_refused_under_any_name() {
    let (_folder, [path, spelled, link, sub]) = paths(["r", "sub/../r", "link", "sub"]);
    fs::create_dir(sub).unwrap();
    std::os::unix::fs::symlink("r", &link).unwrap();
    let mut game = new_game();
    game.replay(ReplayCommand::Record(to_file(&path)));
    for name in [&path, &spelled, &link] {
        let command = ReplayCommand::Save(name.clone()).run(game.world_mut());
        for result in [command, game.snapshot().save(name)] {
            assert!(result.unwrap_err().to_string().contains("a recording is being written"));
        }
        game.ticks(200);
    }
    assert_eq!(game.stop().to_bytes(), fs::read(&path).unwrap());
    game.replay(ReplayCommand::Save(path));
}

#[test]
#[cfg(target_os = "linux")]
fn a_take_over_onto_the_file_being_played_never_writes_into_the_original() {
    let ((_folder, [path, original]), (recording, mut game)) = (paths(["r", "hard"]), mission());
    recording.save(&path).unwrap();
    fs::hard_link(&path, &original).unwrap();
    game.replay(ReplayCommand::Play(Recording::open(&path).unwrap()));
    game.replay(ReplayCommand::Seek(420));
    game.replay(ReplayCommand::TakeOver(to_file(&path)));
    game.ticks(5);
    assert_eq!(game.stop().to_bytes(), fs::read(&path).unwrap());
    assert_eq!(recording.to_bytes(), fs::read(original).unwrap());
}

#[test]
#[cfg(target_os = "linux")]
fn a_take_over_that_cannot_be_written_leaves_the_original() {
    let (root, (recording, mut game)) = (tempfile::tempdir().unwrap(), mission());
    let path = saves::path_with_no_room_for_a_draft(root.path());
    fs::write(&path, recording.to_bytes()).unwrap();
    game.replay(ReplayCommand::Play(Recording::open(&path).unwrap()));
    assert!(ReplayCommand::TakeOver(to_file(&path)).run(game.world_mut()).is_err());
    assert_eq!(game.world().resource::<Replay>().mode(), ReplayMode::Playing);
    assert_eq!(Recording::open(&path).unwrap().last_tick(), 1000);
}

#[test]
#[cfg(unix)]
fn a_save_through_a_link_keeps_the_link_and_the_files_beside_it() {
    let (folder, [link, target, part]) = paths(["link", "save", "save.part"]);
    std::os::unix::fs::symlink("save", &link).unwrap();
    fs::write(&part, "notes").unwrap();
    let mut game = new_game();
    // At first the link leads nowhere.
    for tick in [1, 2] {
        game.ticks(1);
        game.replay(ReplayCommand::Save(link.clone()));
        assert!(link.is_symlink());
        assert_eq!(Snapshot::open(&target).unwrap().tick(), tick);
    }
    assert_eq!(fs::read_to_string(part).unwrap(), "notes");
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

fn large_game() -> Game {
    let mut game = charted_game();
    game.spawn(Swarm::integrated(1.0).with(Particles::cloud(20_000, 1.0, 1.0)));
    game.frames(1);
    game
}

fn is_saving(game: &Game) -> bool {
    game.world().resource::<Replay>().is_saving()
}

/// A pipe takes nothing until it is read, so the frames show that the save does not hold them.
#[cfg(unix)]
fn pipe(path: &Path) {
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
#[cfg(unix)]
fn frames_go_on_while_a_large_save_is_written() {
    let ((_folder, [path]), mut game) = (paths(["pipe"]), large_game());
    pipe(&path);
    game.request(ReplayCommand::Save(path.clone()));
    game.frames(3);
    let was_saving = is_saving(&game);
    assert_eq!(Snapshot::from_bytes(&fs::read(path).unwrap()).unwrap().tick(), 1);
    assert!(was_saving);
    while is_saving(&game) {
        game.idle();
    }
    assert_eq!(game.messages::<ReplayNotice>(), []);
}

#[test]
fn a_load_a_later_save_and_the_exit_wait_for_a_large_save() {
    let ((_folder, [path]), mut game) = (paths(["save"]), large_game());
    for _ in 0..2 {
        game.request(ReplayCommand::Save(path.clone()));
        game.frames(1);
    }
    game.replay(ReplayCommand::Load(path.clone()));
    assert_eq!(game.clock().tick(), 2);

    game.frames(2);
    game.request(ReplayCommand::Save(path.clone()));
    game.world_mut().write_message(AppExit::Success);
    game.idle();
    assert!(!is_saving(&game));
    assert_eq!(Snapshot::from_bytes(&fs::read(path).unwrap()).unwrap().tick(), 4);
}

#[test]
fn a_large_save_that_fails_is_reported() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), large_game());
    game.request(ReplayCommand::Save(folder.path().into()));
    while is_saving(&game) {
        game.idle();
    }
    let notices = game.messages::<ReplayNotice>();
    assert!(matches!(notices[..], [ReplayNotice::Failed(ReplayError::Io { .. })]), "{notices:?}");
}

#[test]
fn a_small_save_is_on_disk_after_its_frame() {
    let ((_folder, [path]), mut game) = (paths(["save"]), new_game());
    game.request(ReplayCommand::Save(path.clone()));
    game.frames(1);
    assert!(!is_saving(&game) && Snapshot::from_bytes(&fs::read(path).unwrap()).is_ok());
}

#[test]
fn a_recording_keeps_to_its_memory_and_says_so_once() {
    let mut game = new_game();
    let options = RecordOptions::default().snapshot_every(STEP).memory_limit(20_000);
    game.replay(ReplayCommand::Record(options));
    for _ in 0..200 {
        game.ticks(1);
        assert!(game.world().resource::<Replay>().recording().unwrap().memory() <= 20_000);
    }
    assert_eq!(game.messages::<ReplayNotice>(), [ReplayNotice::Shortened]);
    let recording = game.stop();
    assert!(recording.memory() > 17_000 && recording.first_tick() > 100);
    assert_eq!((recording.last_tick(), recording.verify(|_| {})), (200, Ok(None)));
}

#[test]
#[cfg(unix)]
fn snapshots_are_put_off_while_the_file_is_behind() {
    let ((_folder, [path]), mut game) = (paths(["pipe"]), large_game());
    pipe(&path);
    let reader = std::thread::spawn({
        let path = path.clone();
        || fs::File::open(path).unwrap()
    });
    let options = to_file(&path).snapshot_every(STEP).memory_limit(4 << 20);
    game.replay(ReplayCommand::Record(options));
    game.ticks(20);
    let notices = game.messages::<ReplayNotice>();
    let reader = std::thread::spawn(|| {
        let mut bytes = Vec::new();
        std::io::copy(&mut reader.join().unwrap(), &mut bytes).unwrap();
        bytes
    });
    game.stop();
    let recording = Recording::from_bytes(&reader.join().unwrap()).unwrap();
    assert_eq!(notices, [ReplayNotice::WriterBehind]);
    assert_eq!(recording.snapshot_ticks().collect::<Vec<_>>(), [1, 21]);
}
