//! The source keeps to the tables in `docs/architecture.md`, and has no import circles.
//!
//! These tests need only `std`, so they also run without a build of the crate:
//!
//! ```sh
//! rustc --edition 2024 --test tests/orrery/architecture/mod.rs -o target/layers && target/layers
//! ```

mod imports;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use imports::{File, Source};

/// The row of each name in the first column of the table with this heading. Tests run in the
/// package's folder.
fn rows(heading: &str) -> BTreeMap<String, usize> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with(&format!("| {heading} |")));
    let cells = table.map_while(|line| line.strip_prefix('|')?.split('|').next());
    let mut rows = BTreeMap::new();
    for (row, cell) in cells.enumerate() {
        rows.extend(cell.split('`').skip(1).step_by(2).map(|name| (name.to_owned(), row)));
    }
    rows
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Every module's file, apart from the crate's root and the unit tests.
fn source() -> Source {
    let files = files_in("src".as_ref()).into_iter();
    let read = |file: PathBuf| {
        let path = file.with_extension("");
        let parts = path.iter().skip(1).map(|part| part.to_str().unwrap().to_owned());
        let module: Vec<_> = parts.filter(|part| part != "mod" && part != "main").collect();
        let is_exempt =
            ["lib", "manual"].contains(&&*module[0]) || module.contains(&"tests".into());
        (!is_exempt).then(|| (module, File::parse(&fs::read_to_string(&file).unwrap())))
    };
    let files = files.filter(|file| file.extension() == Some("rs".as_ref())).filter_map(read);
    // `scenario` has no file of its own. Of its names, `Import` and `Imported` come from `import`.
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let scenario = root.split("pub mod scenario {").nth(1).unwrap().split("\n}").next().unwrap();
    let scenario = File::parse(&scenario.replace("pub use crate::import::{Import, Imported};", ""));
    Source(files.chain([(vec!["scenario".into()], scenario)]).collect())
}

/// Checks that a table lists the modules directly inside `parent`, and that each uses only those on
/// the rows above it. `parent`'s own file is exempt.
fn assert_layered(heading: &str, parent: &[String]) {
    let (source, rows) = (source(), rows(heading));
    let layer = |module: &[String]| module.strip_prefix(parent)?.first().cloned();
    let layers: BTreeSet<_> = source.0.keys().filter_map(|module| layer(module)).collect();
    assert_eq!(
        layers,
        rows.keys().cloned().collect(),
        "the source, and the table of each {heading}"
    );
    let mut faults = Vec::new();
    for (module, own) in source.0.keys().filter_map(|module| Some((module, layer(module)?))) {
        for (target, name) in source.uses(module) {
            // What the crate's root defines or passes on lies below every row.
            if target.is_empty()
                || layer(&target).is_some_and(|used| used != own && rows[&used] >= rows[&own])
            {
                faults.push(format!("{} uses {} ({name})", module.join("::"), target.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_module_uses_only_those_on_the_rows_above_it() {
    assert_layered("module", &[]);
}

#[test]
fn no_module_takes_a_name_by_way_of_one_on_its_own_row_or_below() {
    let (rows, mut faults) = (rows("module"), Vec::new());
    for (module, file) in source().0.iter().filter(|(module, _)| module[0] != "bin") {
        for path in file.paths() {
            let ups = path.iter().take_while(|&part| part == "super").count();
            let root =
                if path[0] == "crate" { Some(1) } else { (ups == module.len()).then_some(ups) };
            if let Some(name) = root.and_then(|at| path.get(at)).filter(|&name| *name != module[0])
                && rows.get(name).is_none_or(|&row| row >= rows[&module[0]])
            {
                faults.push(format!("{} names {}", module.join("::"), path.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_folder_of_the_engine_uses_only_those_on_the_rows_above_it() {
    assert_layered("folder", &["engine".into()]);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = source().circles();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn at_most_four_files_hold_methods_of_the_engine() {
    let files = source().0.into_iter().filter(|(_, file)| file.impls.contains("Engine"));
    let files: Vec<_> = files.map(|(module, _)| module.join("::")).collect();
    assert!((1..=4).contains(&files.len()), "{files:#?}");
}

#[test]
fn outside_the_engine_only_the_stored_format_reads_its_records() {
    let is_outside =
        |file: &PathBuf| !file.starts_with("src/engine") && !file.starts_with("src/replay/format");
    for file in files_in("src".as_ref()).into_iter().filter(is_outside) {
        let text = fs::read_to_string(&file).unwrap();
        for field in
            [".segment.", ".attitude.", ".recipe", ".blocks", "engine.bodies", "engine.swarms"]
        {
            assert!(!text.contains(field), "{} reads {field}", file.display());
        }
    }
}

#[test]
fn outside_the_engine_only_the_stored_format_names_its_model() {
    let mut faults = Vec::new();
    for (module, file) in source().0 {
        let module = module.join("::") + "::";
        let may = module.starts_with("engine::") || module.starts_with("replay::format::");
        let names_it = |path: &Vec<_>| path.windows(2).any(|pair| pair == ["engine", "model"]);
        faults.extend((!may && file.paths().any(names_it)).then_some(module));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
