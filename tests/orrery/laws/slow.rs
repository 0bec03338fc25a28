use core::time::Duration;
use std::{
    sync::{Mutex, mpsc},
    thread::sleep,
};

use bevy::math::DVec3;

use super::*;

/// The law is held by a gate instead of a sleep, so it takes as long as the test likes.
#[test]
fn an_undersampled_law_holds_up_no_tick_and_takes_the_newest_input() {
    let (open, gate) = mpsc::channel();
    let gate = Mutex::new(gate);
    let compute = move |tick: u64| gate.lock().unwrap().recv().map(|()| tick).unwrap_or(0);
    let apply = |In(tick): In<u64>, mut log: ResMut<Log>| log.0.push(("tick".into(), tick as f64));
    let gather = |clock: Res<Clock>| Some(clock.tick());
    let mut game = game([Law::undersampled("slow", Every::Tick, gather, compute, apply)]);
    // 200 ms of frames.
    game.frames(12);
    assert_eq!((game.clock().tick(), game.clock().delay()), (12, Duration::ZERO));
    game.clock().pause();
    for runs in 1..=2 {
        open.send(()).unwrap();
        while game.laws().get("slow").unwrap().runs() < runs {
            game.frames(1);
        }
    }
    assert_eq!(game.runs(), "tick@1 tick@12");
    assert_eq!(game.laws().get("slow").unwrap().skipped(), 10);
}

/// Each minute it notes how far the craft has come, and 90 s later pushes it by a hundredth of that.
pub fn planner(takes: Duration) -> Law {
    let gather = |gravity: Res<OrbitalGravity>| {
        gravity.bodies().next().map(|craft| (craft.id(), craft.state().position.x))
    };
    let compute = move |(craft, x): (BodyId, f64)| {
        sleep(takes);
        (craft, x / 100.0)
    };
    let apply = |In((craft, dv)): In<(BodyId, f64)>, mut gravity: ResMut<OrbitalGravity>| {
        gravity.impulse(craft, DVec3::X * dv);
    };
    Law::back_synchronised("planner", MINUTE, 90.0, gather, compute, apply)
}

#[test]
fn a_back_synchronised_law_gives_the_same_result_however_long_it_takes() {
    let sums = [(0, 1e3), (0, 1e7), (200, 1e3), (200, 1e7)].map(|(millis, warp)| {
        let mut game = game([planner(Duration::from_millis(millis))]);
        let craft = game.spawn_at(Body::craft(), [0.0; 3], [1.0, 0.0, 0.0]);
        game.run_to(250.0, warp);
        // 0.6 km/s from 150 s on, and 1.2 km/s from 210 s on.
        crate::game::assert_near(game.state(craft).position.x, 250.0 + 60.0 + 48.0, 1e-9);
        game.gravity().checksum()
    });
    assert_eq!(sums, [sums[0]; 4]);
}

#[test]
fn a_law_in_slices_is_called_until_it_has_its_result() {
    let count = |(left, sum): &mut (u32, u32)| {
        (*sum, *left) = (*sum + *left, *left - 1);
        (*left == 0).then_some(*sum)
    };
    let apply = |In(sum): In<u32>, mut log: ResMut<Log>| log.0.push(("sum".into(), sum.into()));
    let mut game = game([Law::back_synchronised_in_slices(
        "a",
        MINUTE,
        30.0,
        || Some((100, 0)),
        count,
        apply,
    )]);
    game.run_to(100.0, 1e3);
    assert_eq!(game.runs(), "sum@5050");

    // One input only, since a quick thread could finish a second in the same frame.
    let once =
        |mut is_given: Local<bool>| (!core::mem::replace(&mut *is_given, true)).then_some((4, 0));
    let mut game = super::game([Law::undersampled_in_slices("b", Every::Tick, once, count, apply)]);
    while game.laws().get("b").unwrap().runs() == 0 {
        game.frames(1);
    }
    assert_eq!(game.runs(), "sum@10");
}
