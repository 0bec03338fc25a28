//! `orrery import`, and `--date`.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use super::{horizons, satellites, table};
use crate::{
    command::{ORRERY, printed, rows},
    game::assert_at,
};

fn orrery(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(ORRERY).current_dir(folder).args(arguments).output().unwrap()
}

#[test]
fn the_output_runs_and_warnings_and_errors_stay_out_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let comet = horizons::table("1P/Halley", "Sun (10)", [9e7, 0.0, 0.0, 0.0, -54.0, 0.0]);
    fs::write(folder.join("comet.txt"), comet).unwrap();
    fs::write(folder.join("bad.csv"), table::CLEAN.replace("7000", "far")).unwrap();

    let output = orrery(folder, &["import", "comet.txt"]);
    assert!(output.stderr.starts_with(b"warning: comet.txt: 1P/Halley has no GM"));
    fs::write(folder.join("out.ron"), printed(output)).unwrap();
    let csv = printed(orrery(folder, &["run", "out.ron", "--for", "0"]));
    assert!(csv.ends_with("\n0,1P/Halley,90000000.0,0.0,0.0,0.0,-54.0,0.0\n"), "{csv}");

    for (file, message) in [("bad.csv", "error: bad.csv:4:"), ("none", "error: none: ")] {
        let output = orrery(folder, &["import", "comet.txt", file]);
        assert!(output.stderr.starts_with(message.as_bytes()) && output.stdout.is_empty());
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn a_date_starts_where_a_run_to_it_ends() {
    const DATE: &str = "--date=2000-01-31T12:00:00 TDB";
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| printed(orrery(folder.path(), arguments));
    fs::write(folder.path().join("out.ron"), run(&["import", "solar_system", DATE])).unwrap();
    let expected = run(&["run", "solar_system", "--for=31d"]);
    for csv in
        [run(&["run", "solar_system", "--for=1d", DATE]), run(&["run", "out.ron", "--for=1d"])]
    {
        assert_eq!(rows(&csv).len(), 22);
        for (found, expected) in rows(&csv).iter().zip(rows(&expected)).skip(11) {
            assert_at(found.2.position, expected.2.position, 1e-5);
        }
    }
}

#[test]
fn satellites_print_the_same_bytes_at_any_warp_and_in_a_replay() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| printed(orrery(folder.path(), &line.split(' ').collect::<Vec<_>>()));
    fs::write(folder.path().join("sets.tle"), satellites::both()).unwrap();
    assert_eq!(run("import sets.tle --craft").matches("motion: Craft").count(), 2);
    fs::write(folder.path().join("out.ron"), run("import sets.tle")).unwrap();
    // Steps last whole seconds, so some of these rows fall on their ends.
    let csv = run("run out.ron --for=1000 --every=1 --warp=1e3 --record=out.replay");
    assert_eq!(rows(&csv).len(), 3003);
    assert!(csv == run("run out.ron --for=1000 --every=1 --warp=1e8 --threads=2"));
    assert!(csv == run("replay out.replay --every=1"));
}

#[test]
fn utc_before_1961_is_warned_of_in_an_argument_and_in_a_scenario() {
    let folder = tempfile::tempdir().unwrap();
    for (name, epoch) in [("early.ron", "1950-01-01 UTC"), ("exact.ron", "1950-01-01 TDB")] {
        let text = format!("(epoch: {epoch:?}, bodies: [(name: \"A\")])");
        fs::write(folder.path().join(name), text).unwrap();
    }
    fs::write(folder.path().join("a.csv"), table::CLEAN).unwrap();
    for (arguments, warnings) in [
        (&["run", "early.ron", "--for=0"][..], 1),
        (&["run", "exact.ron", "--for=0"], 0),
        (&["run", "exact.ron", "--for=0", "--date=1950-01-02 UTC"], 1),
        (&["import", "a.csv", "--date=1960-12-31 UTC"], 1),
        (&["import", "a.csv", "--date=1961-01-01 UTC"], 0),
    ] {
        let output = orrery(folder.path(), arguments);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{errors}");
        assert_eq!(errors.matches("is UTC before 1961").count(), warnings, "{arguments:?}");
    }
}
