//! A reader of replay files that follows `docs/replay-format.md`, and shares no private type with
//! the library.

use std::collections::BTreeMap;

use super::*;

/// The signature and the version.
const HEADER: usize = 13;

#[derive(Debug, PartialEq, Deserialize)]
pub enum Phase {
    Before,
    Input,
    At(i128, u32),
    Step,
    React,
}

#[derive(Debug, PartialEq, Deserialize)]
pub enum Input {
    Edit(Edit),
    Rate(u32, TimeScale, Option<f64>, bool),
    EndAt(i128),
    Law(Vec<u8>),
}

#[derive(Debug, Deserialize)]
pub enum Change {
    Add(#[expect(dead_code)] bool),
    Remove,
    Switch(#[expect(dead_code)] bool),
    Rate(#[expect(dead_code)] Every),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Key {
    Resource,
    Body(u64),
    Entity(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Part {
    Head,
    Properties(u64),
    Attitudes(u64),
    Steps(u64),
    Entities,
    Types,
    Rows(u32, Key),
    Swarm(u64),
    SwarmStep(u64),
    Particles(u64),
    /// Version 2.
    Extensions,
    ExtensionRows(u32, u64),
}

pub type Sections = BTreeMap<Part, Vec<u8>>;

pub struct Segment {
    pub entries: Vec<(u64, Phase, Input)>,
    pub game_inputs: Vec<(u64, String, u32, Vec<u8>)>,
    /// With those that the file only names, as they were in the segment before.
    pub sections: Sections,
    /// The length of the file up to the end of this segment.
    pub end: usize,
}

fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> T {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).unwrap();
    value
}

/// Each block of a file, decompressed, and where it ends. The first is the origin.
pub fn blocks(file: &[u8]) -> Vec<(Vec<u8>, usize)> {
    let (mut blocks, mut end) = (Vec::new(), HEADER);
    while let length @ 1.. = u32::from_le_bytes(*file[end..].first_chunk().unwrap()) as usize {
        let payload = &file[end + 8..][..length];
        end += 8 + length;
        blocks.push((miniz_oxide::inflate::decompress_to_vec(payload).unwrap(), end));
    }
    blocks
}

pub fn segments(file: &[u8]) -> Vec<Segment> {
    let mut segments = Vec::<Segment>::new();
    for (block, end) in blocks(file).into_iter().skip(1) {
        let bytes = &mut &block[..];
        let [_ticks, entries, game_inputs, form, sections] = take::<[u64; 5]>(bytes);
        assert_eq!(form, 0, "a file has whole snapshots");
        let entries = (0..entries).map(|_| take(bytes)).collect();
        let game_inputs = (0..game_inputs).map(|_| take(bytes)).collect();
        let section = |_| {
            let (part, content): (Part, Option<Vec<u8>>) = take(bytes);
            let content =
                content.unwrap_or_else(|| segments.last().unwrap().sections[&part].clone());
            (part, content)
        };
        let sections = (0..sections).map(section).collect();
        assert!(bytes.is_empty());
        segments.push(Segment { entries, game_inputs, sections, end });
    }
    segments
}

/// The sections that the library writes for a snapshot.
pub fn sections(snapshot: &Snapshot) -> Sections {
    segments(&snapshot.to_bytes()).remove(0).sections
}

/// Each snapshot of a file as the library reads it, beside the sections that the file has for it.
pub fn snapshots(file: &[u8]) -> Vec<(Snapshot, Sections)> {
    let read =
        |segment: Segment| (Snapshot::from_bytes(&file[..segment.end]).unwrap(), segment.sections);
    segments(file).into_iter().map(read).collect()
}
