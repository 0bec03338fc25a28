//! The limit on the work of a whole file.

use bevy_orrery::replay::{CodeKind, Ghost, ReplayError};

use super::*;
use crate::command_replays::Folder;

/// A planet, a moon and three craft that watch each other, for two years in 632 ticks, each of which is within the limit for one tick.
const SLOW: &[u8] = include_bytes!("slow.replay");

fn is_refusal(error: &ReplayError) -> bool {
    matches!(error, ReplayError::OverLimit { what, .. } if what.ends_with("for this file"))
}

fn was_refused(game: &mut Game) -> bool {
    let notices = game.messages::<ReplayNotice>();
    notices.iter().any(|notice| matches!(notice, ReplayNotice::Failed(error) if is_refusal(error)))
}

#[test]
fn the_command_refuses_a_small_file_that_takes_long() {
    let folder = Folder::new();
    folder.write("slow.replay", SLOW);
    // The documented 30 million, and 2,500 for each of 2,097 bytes.
    let words = "limit of 35242500 pairs of bodies computed for this file; --trust lifts it";
    folder.complain("replay slow.replay", 1, words);
}

#[test]
fn the_steps_of_a_few_bodies_and_their_searches_count_as_work() {
    // At this rate the file's own limit is spent well within its ticks.
    let recording = Recording::from_bytes(SLOW).unwrap().with_work_limit(35_242_500 / 60);
    let mut ticks = 0;
    assert!(is_refusal(&recording.verify(|_| ticks += 1).unwrap_err()));
    assert!(ticks < 5, "{ticks} ticks");
}

#[test]
fn ordinary_ticks_count_unless_they_run_at_the_pace_of_frames() {
    let code = Recording::from_code(&mission().0.to_code(CodeKind::Short)).unwrap();
    assert_eq!(code.verify(|_| {}), Ok(None));
    // A tick counts as at least 30.
    let (tight, mut game, mut reached) = (code.with_work_limit(3000), empty_game(), 0);
    assert!(is_refusal(&tight.verify(|tick| reached = tick).unwrap_err()));
    assert!((1..=100).contains(&reached), "{reached}");
    game.replay(ReplayCommand::Play(tight.clone()));
    assert!(is_refusal(&ReplayCommand::Seek(999).run(game.world_mut()).unwrap_err()));

    game.play_out(tight.clone());
    assert_eq!(game.clock().tick(), 1000);
    let mut racer = Game::new(Units::Km);
    racer.spawn(Ghost::new(tight.clone(), "Ship").unwrap());
    assert!(!(0..300).any(|_| (racer.frames(1), was_refused(&mut racer)).1));
    racer.ticks(600);
    racer.idle();
    assert!(was_refused(&mut racer));
    assert_eq!(tight.trusted().verify(|_| {}), Ok(None));
}
