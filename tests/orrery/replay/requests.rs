//! Commands that meet each other, a load, or the end of the app.

use core::time::Duration;

use bevy_orrery::{
    clock::{Driver, run_tick},
    replay::{CodeKind, ReplayError, ReplayMode, ReplayNotice},
};

use super::*;
use crate::game::STEP;

impl Game {
    pub(super) fn request(&mut self, command: ReplayCommand) {
        self.world_mut().resource_mut::<Replay>().request(command);
    }

    fn mode(&self) -> ReplayMode {
        self.world().resource::<Replay>().mode()
    }

    /// Makes each tick last a millisecond, so that a seek over 200 cannot fit in a frame.
    fn slow_down(&mut self) {
        self.add_systems(Tick, || std::thread::sleep(Duration::from_millis(1)));
    }
}

#[test]
fn a_save_requested_with_the_exit_is_written_and_the_file_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (save, replay) = (folder.path().join("last.save"), folder.path().join("a.replay"));
    let mut game = new_game();
    game.replay(ReplayCommand::Record(RecordOptions::default().to_file(&replay)));
    game.frames(9);
    // Bevy asks to exit from `Last` when the window has closed.
    let path = save.clone();
    game.add_systems(Last, move |mut replay: ResMut<Replay>, mut exit: MessageWriter<AppExit>| {
        replay.request(ReplayCommand::Save(path.clone()));
        exit.write(AppExit::Success);
    });
    game.frames(1);
    let recording = Recording::open(replay).unwrap();
    assert_eq!((recording.last_tick(), recording.was_cut_short()), (10, false));
    assert_eq!(Snapshot::open(save).unwrap().tick(), 10);
}

#[test]
fn an_app_that_is_dropped_leaves_every_snapshot_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.replay");
    let mut game = new_game();
    game.replay(ReplayCommand::Record(
        RecordOptions::default().snapshot_every(STEP).to_file(&path),
    ));
    (0..500).for_each(|_| run_tick(game.world_mut()));
    drop(game);
    let recording = Recording::open(path).unwrap();
    assert_eq!((recording.last_tick(), recording.was_cut_short()), (500, true));
}

#[test]
fn recording_to_a_bad_path_leaves_the_running_recording() {
    let mut game = new_game();
    game.record();
    let refused = ReplayCommand::Record(RecordOptions::default().to_file("no/such/a.replay"));
    assert!(matches!(refused.run(game.world_mut()), Err(ReplayError::Io { .. })));
    game.frames(5);
    assert_eq!(game.stop().last_tick(), 5);
}

#[test]
fn recording_again_to_the_same_file_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.replay");
    let mut game = new_game();
    for frames in [700, 5] {
        game.replay(ReplayCommand::Record(RecordOptions::default().to_file(&path)));
        game.frames(frames);
    }
    let recording = game.stop();
    assert_eq!(std::fs::read(path).unwrap(), recording.to_bytes());
}

#[test]
fn a_long_seek_is_spread_over_frames_and_a_stop_waits_for_it() {
    for driver in [Driver::RealTime, Driver::Game] {
        let (_, mut game) = mission();
        let flown = game.take_log();
        game.slow_down();
        game.clock().set_driver(driver);
        game.request(ReplayCommand::Seek(299));
        game.request(ReplayCommand::Rewind(STEP * 9));
        game.request(ReplayCommand::Stop);
        game.frame(Duration::ZERO);
        assert!(game.clock().tick() < 100);
        while game.mode() == ReplayMode::Playing {
            game.frame(Duration::ZERO);
        }
        assert_eq!((game.clock().tick(), game.gravity().checksum()), (290, flown[&290].0));
    }
}

#[test]
fn of_many_seeks_in_a_frame_only_the_last_runs_ticks() {
    let (_, mut game) = mission();
    game.take_log();
    [899, 599, 299, 1].into_iter().for_each(|tick| game.request(ReplayCommand::Seek(tick)));
    while game.clock().tick() != 1 {
        game.frame(Duration::ZERO);
    }
    assert_eq!(game.take_log().into_keys().collect::<Vec<_>>(), [1]);
}

#[test]
fn scrubbing_keeps_the_first_drift_and_playing_anew_forgets_it() {
    let (recording, mut game) = mission();
    game.replay(ReplayCommand::Play(recording.clone()));
    let ship = game.gravity().find("Ship").unwrap().entity();
    game.world_mut().entity_mut(ship).insert(Fuel(1.0));
    game.frames(301);
    let drift = game.first_drift().unwrap();
    for tick in [5, 950] {
        game.replay(ReplayCommand::Seek(tick));
        assert_eq!(game.first_drift().as_ref(), Some(&drift));
    }
    game.replay(ReplayCommand::Play(recording));
    assert_eq!(game.first_drift(), None);
}

#[test]
fn a_playback_that_starts_at_its_end_is_finished() {
    let (_, mut game) = mission();
    let save = Recording::from_bytes(&game.snapshot().to_bytes()).unwrap();
    for command in [ReplayCommand::Seek(1000), ReplayCommand::Play(save)] {
        game.clock().resume();
        game.replay(command);
        assert_eq!(game.messages::<ReplayNotice>(), [ReplayNotice::Finished]);
        assert!(game.clock().is_paused());
    }
}

#[test]
fn a_rolling_recorder_starts_again_after_a_load_unless_something_else_was_asked() {
    let rolling = RecordOptions::default().keep_last(Duration::from_secs(1));
    for (asked, mode) in [
        (None, ReplayMode::Recording),
        (Some(ReplayCommand::Stop), ReplayMode::Idle),
        (Some(ReplayCommand::Play(mission().0)), ReplayMode::Playing),
    ] {
        let mut game = new_game();
        game.replay(ReplayCommand::Record(rolling.clone()));
        asked.into_iter().for_each(|command| game.request(command));
        Scenario::built_in("earth_moon").unwrap().load(game.world_mut()).unwrap();
        game.frames(2);
        assert_eq!(game.mode(), mode);
    }
}

#[test]
fn a_rolling_recorder_writes_everything_to_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.replay");
    let mut game = new_game();
    game.replay(ReplayCommand::Record(RecordOptions::default().keep_last(STEP).to_file(&path)));
    game.fly_mission();
    assert_eq!(game.stop().first_tick(), 900);
    assert_eq!(std::fs::read(path).unwrap(), mission().0.to_bytes());
}

#[test]
fn a_branch_of_a_short_code_plays_back() {
    let (code, mut game) = (mission().0.to_code(CodeKind::Short), empty_game());
    game.replay(ReplayCommand::Play(Recording::from_code(&code).unwrap()));
    game.replay(ReplayCommand::Seek(420));
    game.replay(ReplayCommand::TakeOver(RecordOptions::default()));
    game.order(Order::Push(DVec3::Z));
    game.frames(400);
    let (branch, mut viewer) = (game.stop().to_bytes(), empty_game());
    viewer.play_out(Recording::from_bytes(&branch).unwrap());
    assert_eq!((viewer.take_log(), viewer.first_drift()), (game.take_log(), None));
}

#[test]
fn a_rolling_branch_of_a_short_code_that_drifted_stays_bounded() {
    let (code, mut game) = (mission().0.to_code(CodeKind::Short), empty_game());
    game.replay(ReplayCommand::Play(Recording::from_code(&code).unwrap()));
    let ship = game.gravity().find("Ship").unwrap().entity();
    game.world_mut().entity_mut(ship).insert(Fuel(1.0));
    game.frames(420);
    game.replay(ReplayCommand::TakeOver(RecordOptions::default().keep_last(STEP)));
    game.frames(1000);
    assert!(game.stop().first_tick() > 1000);
}
