use bevy_orrery::replay::ReplayError;

use super::*;

#[test]
fn saving_loading_and_going_on_gives_the_bits_of_never_stopping() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("quick.save");
    let mut first = new_game();
    first.order(Order::Launch);
    first.frames(3);
    // One step of the craft spans several ticks, so these saves fall inside steps.
    for _ in 0..5 {
        first.frames(11);
        first.replay(ReplayCommand::Save(path.clone()));
        let mut second = empty_game();
        second.replay(ReplayCommand::Load(path.clone()));
        for game in [&mut first, &mut second] {
            game.take_log();
            game.order(Order::Scuttle);
            game.order(Order::Launch);
            game.frames(50);
        }
        assert_eq!(second.take_log(), first.take_log());
        assert_eq!(second.snapshot().checksum(), first.snapshot().checksum());
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn awkward_floats_keep_their_bits_in_binary_and_in_ron() {
    let awkward = DVec3::new(f64::from_bits(0x3ff9_3e93_e93e_863b), -0.0, f64::from_bits(3));
    let mut game = Game::new(Units::Km);
    game.spawn((Body::craft(), WorldPosition(awkward), WorldVelocity(awkward), Spin(awkward)));
    let snapshot = game.snapshot();
    for copy in [Snapshot::from_bytes(&snapshot.to_bytes()), Snapshot::from_ron(&snapshot.to_ron())]
    {
        let (copy, mut other) = (copy.unwrap(), Game::new(Units::Si));
        assert_eq!(copy.checksum(), snapshot.checksum());
        copy.restore(other.world_mut()).unwrap();
        let entity = other.gravity().bodies().next().unwrap().entity();
        let read = [
            other.get::<WorldPosition>(entity).0,
            other.get::<WorldVelocity>(entity).0,
            other.get::<Spin>(entity).0,
        ];
        assert_eq!(
            read.map(|v| v.to_array().map(f64::to_bits)),
            [awkward.to_array().map(f64::to_bits); 3]
        );
        assert_eq!(other.gravity().units(), Units::Km);
    }
}

#[test]
fn a_state_in_mid_step_goes_through_ron() {
    let (_, mut game) = mission();
    let snapshot = game.snapshot();
    assert_eq!(Snapshot::from_ron(&snapshot.to_ron()).unwrap().checksum(), snapshot.checksum());
    let newer = snapshot.to_ron().replacen("version: 2", "version: 9", 1).replace("clock", "watch");
    assert_eq!(Snapshot::from_ron(&newer).unwrap_err(), ReplayError::TooNew(9));
}

#[test]
fn an_impossible_state_is_refused_and_the_world_stays() {
    let (_, mut game) = mission();
    let (before, text) = (game.snapshot().checksum(), game.snapshot().to_ron());
    for (good, bad) in [
        ("Gm(4902.8)", "Gm(NaN)"),
        ("step_micros: 16666", "step_micros: 0"),
        ("next_id: 8", "next_id: 1"),
        ("anchor: Some((0))", "anchor: Some((1))"),
        ("now: ", "now: 9"),
    ] {
        assert!(text.contains(good), "{good} is not in {text}");
        let error = Snapshot::from_ron(&text.replace(good, bad)).unwrap().restore(game.world_mut());
        assert!(error.unwrap_err().to_string().contains("damaged"), "{bad}");
        assert_eq!(game.snapshot().checksum(), before);
    }
}

/// Linux takes paths of up to 4,095 bytes. This one fits, and that of a draft beside it does not.
/// Unlike a folder that is read-only, this stops root too.
#[cfg(target_os = "linux")]
pub fn path_with_no_room_for_a_draft(root: &std::path::Path) -> std::path::PathBuf {
    let mut folder = root.to_owned();
    while folder.as_os_str().len() < 4090 {
        folder.push("f".repeat((4090 - folder.as_os_str().len()).min(200)));
    }
    std::fs::create_dir_all(&folder).unwrap();
    folder.join("s")
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_that_cannot_be_written_leaves_the_old_one() {
    let root = tempfile::tempdir().unwrap();
    let (path, mut game) = (path_with_no_room_for_a_draft(root.path()), new_game());
    std::fs::write(&path, game.snapshot().to_bytes()).unwrap();
    game.frames(10);
    assert!(game.snapshot().save(&path).is_err());
    assert_eq!(Snapshot::open(&path).unwrap().tick(), 0);
}

#[test]
fn a_save_has_the_permissions_of_any_new_file_and_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let [save, plain, taken] = ["save", "plain", "taken"].map(|name| folder.path().join(name));
    std::fs::write(&plain, "").unwrap();
    std::fs::create_dir(&taken).unwrap();
    let snapshot = new_game().snapshot();
    snapshot.save(&save).unwrap();
    assert!(snapshot.save(&taken).is_err());
    assert_eq!(save.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn another_games_save_is_refused_by_name() {
    let mut other = Game::with(Units::Km, |app| _ = app.name_game("Chess", "2"));
    let error = new_game().snapshot().restore(other.world_mut());
    assert_eq!(error, Err(ReplayError::WrongGame("Probes".into())));
}
