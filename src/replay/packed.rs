//! A snapshot cut into sections of bytes, so that what did not change is not stored again.

use core::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    ReplayError,
    file::limits,
    game::{Cast, GameName, GameState, Key, Row, Table},
    snapshot::Parts,
};
use crate::{
    engine::{self, Attitude, Body, Properties, Segment, Swarm, swarm},
    gravity::RunState,
};

/// Bodies and rows share a section with those whose number gives the same quotient by this. A
/// spawn or a despawn then rewrites one section, and leaves the others as they were.
const PER_SECTION: u64 = 64;

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Part {
    /// The clock, and the engine without its bodies and swarms.
    Head,
    Properties(u64),
    Attitudes(u64),
    Segments(u64),
    /// The recorded entities.
    Cast,
    /// The name and version of each table.
    Types,
    /// Rows of the table with this index.
    Rows(u32, Key),
    /// The recipe of the swarm with this id.
    Swarm(u64),
    /// The start of its step, and the particles that are gone.
    SwarmProgress(u64),
    Particles(u64),
}

/// The order of the sections in a snapshot, where the run's come before the game's.
impl Ord for Part {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |part: &Self| match *part {
            Self::Head => (0, 0, None),
            Self::Properties(number) => (1, number, None),
            Self::Attitudes(number) => (2, number, None),
            Self::Segments(number) => (3, number, None),
            Self::Swarm(number) => (4, number, None),
            Self::SwarmProgress(number) => (5, number, None),
            Self::Particles(number) => (6, number, None),
            Self::Cast => (7, 0, None),
            Self::Types => (8, 0, None),
            Self::Rows(table, key) => (9, table.into(), Some(key)),
        };
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Part {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

type Section = (Part, Arc<[u8]>);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Packed {
    /// In order.
    pub sections: Vec<Section>,
}

/// What a short code keeps of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Checksums {
    pub run: [u8; 4],
    pub game: [u8; 4],
    /// Of the list of types alone. Only where it is the same can `game` be compared.
    pub types: [u8; 4],
}

fn group(key: Key) -> Key {
    match key {
        Key::Resource => key,
        Key::Body(id) => Key::Body(engine::BodyId(id.number() / PER_SECTION)),
        Key::Other(number) => Key::Other(number / PER_SECTION),
    }
}

/// Serialises as a list, without collecting one.
struct List<'a, T>(&'a [Body], fn(&Body) -> &T);

impl<T: Serialize> Serialize for List<'_, T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(self.1))
    }
}

struct Packer<'a> {
    previous: Option<&'a Packed>,
    buffer: Vec<u8>,
    sections: Vec<Section>,
}

impl Packer<'_> {
    fn add(&mut self, part: Part, value: &impl Serialize) {
        self.buffer.clear();
        // Only a game's own types can fail to serialise, and they are bytes by now.
        self.buffer =
            postcard::to_extend(value, core::mem::take(&mut self.buffer)).unwrap_or_default();
        let same = self.previous.and_then(|old| old.get(part)).filter(|old| ***old == *self.buffer);
        self.sections.push((part, same.cloned().unwrap_or_else(|| self.buffer.as_slice().into())));
    }
}

fn read<T: DeserializeOwned>(bytes: Option<&Arc<[u8]>>) -> Result<T, ReplayError> {
    let bytes = bytes.ok_or_else(|| ReplayError::damaged("a snapshot lacks a section"))?;
    match postcard::take_from_bytes(bytes).map_err(ReplayError::damaged)? {
        (value, []) => Ok(value),
        _ => Err(ReplayError::damaged("a section has bytes left over")),
    }
}

/// Checks the length of a list, which comes after a `Lead`, before any memory is taken for it.
fn check_length<Lead: DeserializeOwned>(bytes: &[u8]) -> Result<(), ReplayError> {
    let (_, length): (Lead, usize) = postcard::from_bytes(bytes).map_err(ReplayError::damaged)?;
    limits::check_count(length)
}

/// Checks that a section from a file can be read as what it claims to be.
pub(super) fn check_section(part: Part, bytes: &Arc<[u8]>) -> Result<(), ReplayError> {
    fn list<T: DeserializeOwned>(bytes: &Arc<[u8]>) -> Result<(), ReplayError> {
        check_length::<()>(bytes)?;
        read::<Vec<T>>(Some(bytes)).map(drop)
    }
    match part {
        Part::Head => {
            limits::check(bytes.len() as u64, limits::HEAD_BYTES, "bytes in a snapshot's head")?;
            read::<RunState>(Some(bytes)).map(drop)
        }
        Part::Properties(_) => {
            let count: u64 = postcard::from_bytes(bytes).map_err(ReplayError::damaged)?;
            limits::check(count, PER_SECTION, "bodies in a section")?;
            list::<Properties>(bytes)
        }
        Part::Attitudes(_) => list::<Attitude>(bytes),
        Part::Segments(_) => list::<Segment>(bytes),
        Part::Cast => check_length::<u64>(bytes).and_then(|()| read::<Cast>(Some(bytes)).map(drop)),
        Part::Types => list::<(Arc<str>, u32)>(bytes),
        Part::Rows(..) => list::<Row>(bytes),
        Part::Swarm(_) => read::<swarm::Recipe>(Some(bytes)).map(drop),
        Part::SwarmProgress(_) => read::<swarm::Progress>(Some(bytes)).map(drop),
        Part::Particles(_) => list::<swarm::Block>(bytes),
    }
}

impl Packed {
    /// Packs a snapshot, sharing each section that is the same in `previous`.
    pub fn of(parts: &Parts, previous: Option<&Self>) -> Self {
        let mut packer =
            Packer { previous, buffer: Vec::with_capacity(4096), sections: Vec::new() };
        let RunState { clock, engine } = &parts.run;
        packer.add(Part::Head, &RunState { clock: *clock, engine: engine.without_bodies() });
        let section = |body: &Body| body.properties.id.number() / PER_SECTION;
        for bodies in engine.bodies.chunk_by(|a, b| section(a) == section(b)) {
            let number = section(&bodies[0]);
            packer.add(Part::Properties(number), &List(bodies, |body| &body.properties));
            packer.add(Part::Attitudes(number), &List(bodies, |body| &body.attitude));
            packer.add(Part::Segments(number), &List(bodies, |body| &body.segment));
        }
        for swarm in &engine.swarms {
            let number = swarm.id().number();
            packer.add(Part::Swarm(number), &swarm.recipe);
            packer.add(Part::SwarmProgress(number), &swarm.progress);
            packer.add(Part::Particles(number), &swarm.blocks);
        }
        let GameState { cast, tables } = &parts.game;
        let names: Vec<_> = tables.iter().map(|table| (&table.name, table.version)).collect();
        packer.add(Part::Cast, cast);
        packer.add(Part::Types, &names);
        for (index, table) in (0..).zip(tables) {
            for rows in table.rows.chunk_by(|a, b| group(a.key) == group(b.key)) {
                packer.add(Part::Rows(index, group(rows[0].key)), &rows);
            }
        }
        packer.sections.sort_by_key(|section| section.0);
        Self { sections: packer.sections }
    }

    pub fn get(&self, part: Part) -> Option<&Arc<[u8]>> {
        let index = self.sections.binary_search_by_key(&part, |section| section.0).ok()?;
        Some(&self.sections[index].1)
    }

    /// The sections of the clock and the engine, and those of the game.
    pub fn halves(&self) -> [&[Section]; 2] {
        self.sections
            .split_at(self.sections.partition_point(|section| section.0 < Part::Cast))
            .into()
    }

    pub fn checksums(&self) -> Checksums {
        let [run, game] = self.halves().map(|sections| {
            let mut sum = crc32fast::Hasher::new();
            sections.iter().for_each(|(_, bytes)| sum.update(bytes));
            sum.finalize().to_le_bytes()
        });
        let types = crc32fast::hash(self.get(Part::Types).map_or(&[], |bytes| bytes)).to_le_bytes();
        Checksums { run, game, types }
    }

    pub fn types(&self) -> Result<Vec<(Arc<str>, u32)>, ReplayError> {
        read(self.get(Part::Types))
    }

    pub fn head(&self) -> Result<RunState, ReplayError> {
        read(self.get(Part::Head))
    }

    pub fn unpack(&self, game_name: &GameName) -> Result<Parts, ReplayError> {
        let mut run = self.head()?;
        let (cast, names) = (read::<Cast>(self.get(Part::Cast))?, self.types()?);
        let mut tables: Vec<_> = names
            .into_iter()
            .map(|(name, version)| Table { name, version, rows: Vec::new() })
            .collect();
        let (mut forces, mut rows) = (0, 0);
        for (part, bytes) in &self.sections {
            match *part {
                Part::Properties(number) => {
                    let properties: Vec<Properties> = read(Some(bytes))?;
                    forces += properties
                        .iter()
                        .map(|properties| properties.forces.len() as u64)
                        .sum::<u64>();
                    limits::check(forces, limits::SMALL_VALUES, "forces on all bodies")?;
                    let attitudes: Vec<Attitude> = read(self.get(Part::Attitudes(number)))?;
                    let segments: Vec<Segment> = read(self.get(Part::Segments(number)))?;
                    if (attitudes.len(), segments.len()) != (properties.len(), properties.len()) {
                        return Err(ReplayError::damaged("the sections of a snapshot disagree"));
                    }
                    let bodies = properties.into_iter().zip(attitudes).zip(segments);
                    (run.engine.bodies).extend(bodies.map(|((properties, attitude), segment)| {
                        Body { properties, attitude, segment }
                    }));
                    limits::check_count(run.engine.bodies.len())?;
                }
                Part::Swarm(number) => run.engine.swarms.push(Swarm::new(
                    read(Some(bytes))?,
                    read(self.get(Part::SwarmProgress(number)))?,
                    read(self.get(Part::Particles(number)))?,
                )),
                Part::SwarmProgress(_) | Part::Particles(_) => {}
                Part::Rows(index, _) => {
                    let table = tables.get_mut(index as usize);
                    let table =
                        table.ok_or_else(|| ReplayError::damaged("rows belong to no table"))?;
                    let more: Vec<Row> = read(Some(bytes))?;
                    rows += more.len() as u64;
                    limits::check(rows, limits::SMALL_VALUES, "recorded values of all types")?;
                    table.rows.extend(more);
                    limits::check_count(table.rows.len())?;
                }
                Part::Head | Part::Attitudes(_) | Part::Segments(_) | Part::Cast | Part::Types => {}
            }
        }
        Ok(Parts { game_name: game_name.clone(), run, game: GameState { cast, tables } })
    }
}
