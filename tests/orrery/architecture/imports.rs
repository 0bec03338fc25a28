//! Finds which source file uses which, from the text alone.
//!
//! It follows paths through `use` items to the file that defines the name. It knows no types, so it
//! does not see a call of a method that another file adds to a type.

use std::collections::{BTreeMap, BTreeSet};

/// The parts of a path, or of a module's name below the crate's root.
pub type Path = Vec<String>;

/// The words and signs of some code, without its comments and literals. `::` is one sign.
fn tokens(mut text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let past = |start: usize, end: &str| {
            text[start..].find(end).map_or(text.len(), |at| start + at + end.len())
        };
        let after_hashes = text.strip_prefix('r').map(|rest| rest.trim_start_matches('#'));
        let (length, keep) = if text.starts_with("//") {
            (past(0, "\n"), false)
        } else if text.starts_with("/*") {
            (past(2, "*/"), false)
        } else if let Some(rest) = after_hashes.filter(|rest| rest.starts_with('"')) {
            let quote = text.len() - rest.len();
            (past(quote + 1, &format!("\"{}", &text[1..quote])), false)
        } else if first == '"' {
            let mut escaped = true;
            let ends = |c| {
                let ends = !escaped && c == '"';
                escaped = !escaped && c == '\\';
                ends
            };
            (text.find(ends).unwrap() + 1, false)
        } else if text.starts_with("'\\") {
            (past(3, "'"), false)
        } else if first == '\'' && text.chars().nth(2) == Some('\'') {
            (past(1, "'"), false)
        } else if is_word(first) {
            (text.find(|c| !is_word(c)).unwrap_or(text.len()), true)
        } else {
            (if text.starts_with("::") { 2 } else { first.len_utf8() }, !first.is_whitespace())
        };
        tokens.extend(keep.then_some(&text[..length]));
        text = &text[length..];
    }
    tokens
}

/// What follows the item that `tokens` start with.
fn after_item<'a, 'b>(tokens: &'a [&'b str]) -> &'a [&'b str] {
    let mut depth = 0;
    for (at, &token) in tokens.iter().enumerate() {
        depth += i32::from("{[(".contains(token)) - i32::from("}])".contains(token));
        if depth < 0 || (depth == 0 && matches!(token, ";" | "}")) {
            return &tokens[at + 1..];
        }
    }
    &[]
}

/// One source file, without its unit tests.
#[derive(Default)]
pub struct File {
    /// What each `use` brings in: its name, or `*` or `_`, and its path.
    imports: Vec<(String, Path)>,
    /// Every path and lone name outside the `use` items.
    mentions: BTreeSet<Path>,
    /// The types that it has an inherent `impl` block for.
    pub impls: BTreeSet<String>,
}

impl File {
    pub fn parse(text: &str) -> Self {
        let (mut file, tokens) = (Self::default(), tokens(text));
        let mut rest = &tokens[..];
        loop {
            rest = match rest {
                [] => return file,
                ["#", "[", "cfg", "(", "test", ")", "]", item @ ..] => after_item(item),
                ["use", tree @ ..] if tree[0] != "<" => file.read_use(Path::new(), tree),
                ["impl", tail @ ..] => {
                    let header = tail.split(|&token| token == "{").next().unwrap();
                    if !header.iter().any(|token| ["for", ")", ";"].contains(token)) {
                        file.impls.extend(header.last().map(ToString::to_string));
                    }
                    tail
                }
                [".", ".", tail @ ..] | ["." | "mod", _, tail @ ..] => tail,
                [first, tail @ ..] => {
                    let more = tail.chunks_exact(2).take_while(|pair| pair[0] == "::");
                    let more = more.map(|pair| &pair[1]).take_while(|&&name| name != "<");
                    let path: Path = [first].into_iter().chain(more).map(|s| (*s).into()).collect();
                    let tail = &tail[2 * (path.len() - 1)..];
                    file.mentions.insert(path);
                    tail
                }
            };
        }
    }

    /// Reads one branch of a `use` item, and returns what follows it.
    fn read_use<'a, 'b>(&mut self, mut path: Path, mut rest: &'a [&'b str]) -> &'a [&'b str] {
        while let [name, "::", tail @ ..] = rest {
            path.push((*name).into());
            rest = tail;
        }
        if rest[0] == "{" {
            while rest[0] != "}" && rest[1] != "}" {
                rest = self.read_use(path.clone(), &rest[1..]);
            }
            return &rest[if rest[0] == "}" { 1 } else { 2 }..];
        }
        path.extend(Some(rest[0].into()).filter(|name| name != "self" && name != "*"));
        let (name, rest) = match rest {
            [_, "as", alias, tail @ ..] => (*alias, tail),
            ["self", tail @ ..] => (&**path.last().unwrap(), tail),
            _ => (rest[0], &rest[1..]),
        };
        self.imports.push((name.into(), path));
        rest
    }

    /// Every path as it is written.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.imports.iter().map(|import| &import.1).chain(&self.mentions)
    }

    fn import(&self, name: &str) -> Option<&Path> {
        self.imports.iter().find(|import| import.0 == name).map(|import| &import.1)
    }
}

/// What a path leads to: a module, or an item in the file of a module.
enum Target {
    Module(Path),
    Item(Path),
}

/// The files of the library and of the command, by their modules.
pub struct Source(pub BTreeMap<Path, File>);

impl Source {
    /// `None` for a name of another crate.
    fn resolve(&self, from: &Path, path: &[String]) -> Option<Target> {
        let mut module = from.clone();
        for (at, name) in path.iter().enumerate() {
            let child = [&module[..], core::slice::from_ref(name)].concat();
            let import = self.0.get(&module).and_then(|file| file.import(name));
            // A function may have the name of its module, and then is the last part of a path.
            let is_child = self.0.contains_key(&child) && (at + 1 < path.len() || import.is_none());
            match (&**name, import) {
                ("crate", _) => module.truncate(if from[0] == "bin" { 2 } else { 0 }),
                ("super", _) => _ = module.pop(),
                ("self", _) => {}
                _ if is_child => module = child,
                (_, Some(import)) if import[0] != *name || self.0.contains_key(&child) => {
                    match self.resolve(&module, import)? {
                        Target::Module(found) => module = found,
                        item => return Some(item),
                    }
                }
                _ => return (at > 0).then_some(Target::Item(module)),
            }
        }
        Some(Target::Module(module))
    }

    /// The other files that define what a file uses, each with one of the names.
    pub fn uses(&self, module: &Path) -> BTreeMap<Path, String> {
        let file = &self.0[module];
        // A folder's own file also imports names only to pass them on. Those that it uses itself
        // are among its mentions.
        let is_folder = self.0.keys().any(|other| other != module && other.starts_with(module));
        let imports = file.imports.iter().filter(|_| !is_folder);
        let imports = imports.map(|(name, path)| (path, name == "*"));
        let found = |(path, is_glob): (&Path, bool)| match self.resolve(module, path)? {
            Target::Module(_) if !is_glob => None,
            Target::Module(target) | Target::Item(target) => Some((target, path.join("::"))),
        };
        let all = file.mentions.iter().map(|path| (path, false)).chain(imports);
        all.filter_map(found).filter(|(target, _)| target != module).collect()
    }

    /// The uses that lie on a circle, as lines to print.
    pub fn circles(&self) -> Vec<String> {
        let graph: BTreeMap<_, _> = self.0.keys().map(|file| (file, self.uses(file))).collect();
        let leads_to = |start: &Path, goal: &Path| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
            while let Some(file) = open.pop() {
                let next = graph.get(file).into_iter().flat_map(BTreeMap::keys);
                open.extend(next.filter(|&next| seen.insert(next)));
            }
            seen.contains(goal)
        };
        let mut lines = Vec::new();
        for (file, uses) in &graph {
            for (target, name) in uses.iter().filter(|(target, _)| leads_to(target, file)) {
                lines.push(format!("{} uses {} ({name})", file.join("::"), target.join("::")));
            }
        }
        lines
    }
}

fn sample(files: &[(&str, &str)]) -> Source {
    let path = |module: &str| module.split("::").map(String::from).collect();
    Source(files.iter().map(|(module, text)| (path(module), File::parse(text))).collect())
}

#[test]
fn a_circle_is_found_through_every_form_of_a_path() {
    for back in [
        "use super::One;",
        "use super::{Renamed as _, two::{self},};",
        "use super::one::*;",
        "use crate::a::{self as up}; fn f() { up::One::<u8>::new() }",
        "use super::one; fn f(c: char) { if c == '\"' { ..one::f() } }",
        "fn f<'a>(_: &'a crate::a::One) {}",
        "#[cfg(test)] fn t() { {} } fn f() { super::one() }",
    ] {
        let root = "mod one; mod two; pub use one::{One, One as Renamed, one}; use two::Two;";
        let source = sample(&[("a", root), ("a::one", "use super::Two;"), ("a::two", back)]);
        assert_eq!(source.circles().len(), 2, "{back}");
    }
}

#[test]
fn comments_strings_tests_and_names_passed_on_make_no_circle() {
    let two = r##"/// [`super::One`]
        const A: [&str; 2] = ["\" super::One", r#"" super::One"#]; /* super::One */
        use super::Shared;
        #[cfg(test)] mod tests { use super::super::One; }"##;
    let with_root =
        |root| sample(&[("a", root), ("a::one", "use super::two::A;"), ("a::two", two)]);
    assert_eq!(with_root("pub use one::One; pub struct Shared;").circles(), [""; 0]);
    assert_eq!(with_root("pub use one::One; pub struct Shared(One);").circles().len(), 3);
}

#[test]
fn only_inherent_impl_blocks_are_noted() {
    let file = File::parse("impl super::A {} impl Default for B {} fn f(_: impl C) {}");
    assert_eq!(Vec::from_iter(file.impls), ["A"]);
}
