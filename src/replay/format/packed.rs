//! A snapshot cut into sections of bytes, so that what did not change is not stored again.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::bytes::{self, List, PER_SECTION, read, require};
use super::part::Part;
use super::v1::{self, Checksums, GameState, Key, RecordedEntities, Row, Table};
use super::v2::extension::{self, Codec};
use super::version;
use crate::encoding;
use crate::engine::{BodyId, Shape, model as live};
use crate::gravity::RunState;
use crate::replay::ReplayError;
use crate::replay::limits::{self, Trust};

/// About what a craft with a short name takes in its three sections.
const BYTES_PER_BODY: usize = 240;

pub(super) type Section = (Part, Arc<[u8]>);

#[derive(Clone, Debug, PartialEq)]
pub(in crate::replay) struct Packed {
    /// In the order of their parts.
    pub(super) sections: Vec<Section>,
}

/// The key of the group that a row is in.
fn group_of(key: Key) -> Key {
    match key {
        Key::Resource => key,
        Key::Body(id) => Key::Body(BodyId(id.number() / PER_SECTION)),
        Key::Other(number) => Key::Other(number / PER_SECTION),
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
        bytes::put(&mut self.buffer, value);
        self.sections.push(self.section(part, &self.buffer));
    }

    /// A section that shares its bytes with the previous snapshot's, if they are equal.
    fn section(&self, part: Part, bytes: &[u8]) -> Section {
        let same = self.previous.and_then(|old| old.get(part)).filter(|old| ***old == *bytes);
        (part, same.cloned().unwrap_or_else(|| bytes.into()))
    }

    fn add_run(&mut self, run: &RunState) {
        self.add(Part::Head, &v1::Run::head(run));
        let group_of = |body: &live::Body| body.properties.id.number() / PER_SECTION;
        for bodies in run.engine.bodies.chunk_by(|a, b| group_of(a) == group_of(b)) {
            let (group, bodies) = (group_of(&bodies[0]), bodies.iter());
            let properties = bodies.clone().map(|body| v1::Properties::from(&body.properties));
            let attitudes = bodies.clone().map(|body| v1::Attitude::from(&body.attitude));
            let segments = bodies.map(|body| v1::Segment::from(&body.segment));
            self.add(Part::Properties(group), &List(properties));
            self.add(Part::Attitudes(group), &List(attitudes));
            self.add(Part::Segments(group), &List(segments));
        }
        for swarm in &run.engine.swarms {
            let (id, stored) = (swarm.id().number(), v1::Swarm::of(swarm));
            self.add(Part::Swarm(id), &stored.recipe);
            self.add(Part::SwarmProgress(id), &stored.progress);
            self.add(Part::Particles(id), &stored.blocks);
        }
        let extensions = extension::pack(run);
        if !extensions.is_empty() {
            self.add(Part::Extensions, &List(extensions.keys()));
        }
        for (index, groups) in (0..).zip(extensions.values()) {
            for (group, rows) in groups {
                self.sections.push(self.section(Part::ExtensionRows(index, *group), rows));
            }
        }
    }

    fn add_game(&mut self, GameState { entities, tables }: &GameState) {
        self.add(Part::RecordedEntities, entities);
        self.add(Part::Types, &List(tables.iter().map(|table| (&table.name, table.version))));
        for (index, table) in (0..).zip(tables) {
            for rows in table.rows.chunk_by(|a, b| group_of(a.key) == group_of(b.key)) {
                self.add(Part::Rows(index, group_of(rows[0].key)), &rows);
            }
        }
    }
}

/// Checks the length that a list claims, before any memory is taken for it.
fn check_length(length: usize, section: &[u8], trust: Trust) -> Result<(), ReplayError> {
    let most = trust.limit(limits::SMALL_VALUES).min(section.len() as u64);
    limits::check(length as u64, most, "bodies, entities or values in a section of this size")
}

/// Checks that a section is a list of `T` that is not too long.
fn check_list<T: DeserializeOwned>(section: &[u8], trust: Trust) -> Result<(), ReplayError> {
    check_length(bytes::length(section)?, section, trust)?;
    read::<Vec<T>>(section).map(drop)
}

/// Whether a section has a force or a value of the game's in a form that version 1 lacks.
fn is_described((part, bytes): &Section) -> bool {
    matches!(part, Part::Properties(_) | Part::Rows(..)) && encoding::holds_described(bytes)
}

/// About how many bytes the snapshot of a run and a game takes, without the cost of packing it.
pub(in crate::replay) fn estimate_size(run: &RunState, game: &GameState) -> usize {
    let blocks = run.engine.swarms.iter().map(|swarm| size_of_val(&swarm.blocks[..]));
    let given = run.engine.swarms.iter().flat_map(|swarm| &swarm.spec().groups).map(|group| {
        if let Shape::Given(states) = &group.shape { size_of_val(&states[..]) } else { 0 }
    });
    let rows = game.tables.iter().flat_map(|table| &table.rows).map(|row| row.bytes.len());
    run.engine.bodies.len() * BYTES_PER_BODY + blocks.chain(given).chain(rows).sum::<usize>()
}

impl Packed {
    /// Packs a snapshot, sharing each section that is the same in `previous`.
    pub fn of(run: &RunState, game: &GameState, previous: Option<&Self>) -> Self {
        let mut packer =
            Packer { previous, buffer: Vec::with_capacity(4096), sections: Vec::new() };
        packer.add_run(run);
        packer.add_game(game);
        packer.sections.sort_by_key(|section| section.0);
        Self { sections: packer.sections }
    }

    pub(super) fn get(&self, part: Part) -> Option<&Arc<[u8]>> {
        let index = self.sections.binary_search_by_key(&part, |section| section.0).ok()?;
        Some(&self.sections[index].1)
    }

    fn read<T: DeserializeOwned>(&self, part: Part) -> Result<T, ReplayError> {
        read(self.get(part).ok_or_else(|| ReplayError::damaged("a snapshot lacks a section"))?)
    }

    /// The sections of the clock and the engine, and those of the game.
    fn halves(&self) -> [&[Section]; 2] {
        self.sections.split_at(self.sections.partition_point(|(part, _)| part.is_of_run())).into()
    }

    /// Whether two snapshots have the same clock and engine, whatever their games' state.
    pub fn has_same_run(&self, other: &Self) -> bool {
        self.halves()[0] == other.halves()[0]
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

    /// The sections that it does not share with `previous`.
    fn sections_after(&self, previous: Option<&Self>) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |(part, bytes)| {
            previous.and_then(|old| old.get(*part)).is_none_or(|old| !Arc::ptr_eq(old, bytes))
        })
    }

    /// The lowest format version that can hold what it adds to `previous`.
    pub(super) fn version_after(&self, previous: Option<&Self>) -> u16 {
        let has_extensions = self.get(Part::Extensions).is_some();
        version::needing(has_extensions || self.sections_after(previous).any(is_described))
    }

    /// About how many bytes of memory it adds to `previous`.
    pub fn memory_after(&self, previous: Option<&Self>) -> usize {
        let own = self.sections_after(previous).map(|(_, bytes)| bytes.len() + size_of_val(bytes));
        size_of_val(&self.sections[..]) + own.sum::<usize>()
    }

    /// Whether the game's state has a value in a form that version 1 lacks.
    pub(super) fn has_described_game(&self) -> bool {
        self.halves()[1].iter().any(is_described)
    }

    /// The name and version of each of the game's types.
    pub fn types(&self) -> Result<Vec<(Arc<str>, u32)>, ReplayError> {
        self.read(Part::Types)
    }

    /// The clock and the engine's settings, without bodies, swarms or extensions.
    pub fn head(&self) -> Result<RunState, ReplayError> {
        self.read::<v1::Run>(Part::Head).map(Into::into)
    }

    fn extensions(&self) -> Result<Vec<&'static dyn Codec>, ReplayError> {
        let labels: Vec<(String, u32)> = self.read(Part::Extensions)?;
        extension::find_all(labels.iter().map(|(name, version)| (&**name, *version)))
    }

    fn extension(&self, index: u32) -> Result<&'static dyn Codec, ReplayError> {
        let codec = self.extensions()?.get(index as usize).copied();
        codec.ok_or_else(|| ReplayError::damaged("rows belong to no extension"))
    }

    /// Checks that one of its sections, which comes from a file, can be read as what it claims.
    pub(super) fn check(&self, (part, section): &Section, trust: Trust) -> Result<(), ReplayError> {
        match *part {
            Part::Head => {
                let size = section.len() as u64;
                trust.check(size, limits::HEAD_BYTES, "bytes in a snapshot's head")?;
                read::<v1::Run>(section).map(drop)
            }
            Part::Properties(_) => {
                limits::check(bytes::length(section)? as u64, PER_SECTION, "bodies in a section")?;
                check_list::<v1::Properties>(section, trust)
            }
            Part::Attitudes(_) => check_list::<v1::Attitude>(section, trust),
            Part::Segments(_) => check_list::<v1::Segment>(section, trust),
            Part::RecordedEntities => {
                let (_next, length): (u64, usize) = bytes::take(&mut &section[..])?;
                check_length(length, section, trust)?;
                read::<RecordedEntities>(section).map(drop)
            }
            Part::Types => check_list::<(Arc<str>, u32)>(section, trust),
            Part::Rows(..) => check_list::<Row>(section, trust),
            Part::Swarm(_) => read::<v1::Recipe>(section).map(drop),
            Part::SwarmProgress(_) => read::<v1::SwarmProgress>(section).map(drop),
            Part::Particles(_) => check_list::<v1::Block>(section, trust),
            Part::Extensions => {
                check_length(bytes::length(section)?, section, trust)?;
                self.extensions().map(drop)
            }
            Part::ExtensionRows(index, _) => self.extension(index)?.check_group(section),
        }
    }

    pub fn unpack(&self, trust: Trust) -> Result<(RunState, GameState), ReplayError> {
        Ok((self.unpack_run(trust)?, self.unpack_game(trust)?))
    }

    fn unpack_run(&self, trust: Trust) -> Result<RunState, ReplayError> {
        let mut run = self.head()?;
        let (mut forces, mut extension_rows) = (0, Vec::new());
        for (part, section) in self.halves()[0] {
            match *part {
                Part::Properties(group) => {
                    let properties: Vec<v1::Properties> = read(section)?;
                    forces += properties.iter().map(|body| body.forces.len() as u64).sum::<u64>();
                    trust.check(forces, limits::SMALL_VALUES, "forces on all bodies")?;
                    let attitudes: Vec<_> = self.read(Part::Attitudes(group))?;
                    let segments: Vec<_> = self.read(Part::Segments(group))?;
                    let agree = [attitudes.len(), segments.len()] == [properties.len(); 2];
                    require(agree, "the sections of a snapshot disagree")?;
                    let bodies = properties.into_iter().zip(attitudes).zip(segments);
                    run.engine.bodies.extend(bodies.map(|((properties, attitude), segment)| {
                        live::Body::from(v1::Body { properties, attitude, segment })
                    }));
                    trust.check(run.engine.bodies.len() as u64, limits::SMALL_VALUES, "bodies")?;
                }
                Part::Swarm(id) => run.engine.swarms.push(live::Swarm::from(v1::Swarm {
                    recipe: read(section)?,
                    progress: self.read(Part::SwarmProgress(id))?,
                    blocks: self.read(Part::Particles(id))?,
                })),
                // These come after all bodies and swarms, which they may refer to.
                Part::ExtensionRows(index, _) => {
                    let codec = self.extension(index)?;
                    extension_rows.resize(index as usize + 1, 0);
                    let rows = &mut extension_rows[index as usize];
                    *rows += bytes::length(section)?;
                    trust.check(*rows as u64, limits::SMALL_VALUES, "rows of an extension")?;
                    codec.read_group(&mut run, section)?;
                }
                _ => {}
            }
        }
        Ok(run)
    }

    fn unpack_game(&self, trust: Trust) -> Result<GameState, ReplayError> {
        let entities = self.read(Part::RecordedEntities)?;
        let table = |(name, version)| Table { name, version, rows: Vec::new() };
        let (mut tables, mut total) = (Vec::from_iter(self.types()?.into_iter().map(table)), 0);
        for (part, section) in self.halves()[1] {
            let Part::Rows(index, _) = *part else { continue };
            let table = tables.get_mut(index as usize);
            let table = table.ok_or_else(|| ReplayError::damaged("rows belong to no table"))?;
            let rows: Vec<Row> = read(section)?;
            total += rows.len() as u64;
            trust.check(total, limits::SMALL_VALUES, "recorded values of all types")?;
            table.rows.extend(rows);
        }
        Ok(GameState { entities, tables })
    }
}
