//! Tells the crate whether it is being optimised, and readies the manual for the API docs.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    // The SIMD kernels must be inlined into one function each to run fast. Without the optimiser every
    // temporary in them would then keep a place of its own on the stack, which would overflow.
    if env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }

    println!("cargo::rerun-if-changed=docs");
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    let mut pages = Vec::from_iter(fs::read_dir("docs")?.flatten().map(|entry| entry.path()));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    let mut modules = String::new();
    for page in pages {
        let name = module(&page.file_stem().unwrap_or_default().to_string_lossy());
        let text =
            String::from_iter(fs::read_to_string(&page)?.lines().map(|line| relinked(line) + "\n"));
        fs::write(Path::new(&out).join(format!("{name}.md")), text)?;
        modules += &format!("#[doc = include_str!(\"{name}.md\")]\npub mod {name} {{}}\n");
    }
    fs::write(Path::new(&out).join("manual.rs"), modules)
}

fn module(page: &str) -> String {
    page.replace('-', "_")
}

/// A line whose links lead to the modules of other pages. Pictures and the project's other files
/// are not in the API docs, so pictures are dropped, and links to files keep only their text.
fn relinked(mut rest: &str) -> String {
    let mut line = String::new();
    while let Some((before, after)) = rest.split_once("](")
        && let Some(((before, text), (target, after))) =
            before.rsplit_once('[').zip(after.split_once(')'))
    {
        line += before.strip_suffix('!').unwrap_or(before);
        match target.split_once(".md") {
            _ if before.ends_with('!') => {}
            _ if target.starts_with("http") || target.starts_with('#') => {
                line += &format!("[{text}]({target})")
            }
            Some((page, anchor)) if !page.contains('/') => {
                line += &format!("[{text}](crate::manual::{}{anchor})", module(page));
            }
            _ => line += text,
        }
        rest = after;
    }
    line + rest
}
