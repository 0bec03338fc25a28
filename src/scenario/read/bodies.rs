//! The list of bodies: their names, their parents, and the order in which they are placed.

use std::collections::BTreeMap;

use super::{
    Looks, body,
    error::advice,
    flight, forces,
    limits::LONGEST_RAILS,
    motion,
    node::{Fields, Node, Read},
};
use crate::{
    engine::{BodyId, Edit, Engine, Motion},
    text::quoted,
};

/// A cycle of parents is shown up to this length.
const LONGEST_CYCLE_SHOWN: usize = 8;

struct Entry<'a> {
    name: String,
    fields: Fields<'a>,
}

impl<'a> Entry<'a> {
    fn new(node: Node<'a>) -> Read<'a, Self> {
        let fields = node.fields()?;
        let name = fields.get("name").map(Node::string).transpose()?.unwrap_or_default();
        if name.trim().is_empty() {
            fields.allow(body::FIELDS)?;
            return Err(fields.at("name").fault("has a body with no `name`"));
        }
        Ok(Self { name, fields })
    }

    /// Reads from this body's fields, and names it in any fault.
    fn read<T>(&self, read: impl FnOnce(&Fields<'a>) -> Read<'a, T>) -> Read<'a, T> {
        read(&self.fields).map_err(|fault| fault.of_body(&self.name))
    }
}

/// What a list of bodies holds that the engine does not.
pub(super) struct Extras<'a> {
    pub looks: Vec<Looks>,
    pub forces: Vec<(BodyId, Node<'a>)>,
}

/// Adds the bodies to an empty engine, with ids in the order of the list.
pub(super) fn add<'a>(nodes: Vec<Node<'a>>, engine: &mut Engine) -> Read<'a, Extras<'a>> {
    let entries = nodes.into_iter().map(Entry::new).collect::<Read<Vec<_>>>()?;
    let units = engine.state().units;
    let mut looks = Vec::with_capacity(entries.len());
    for entry in &entries {
        entry.read(|fields| {
            fields.allow(body::FIELDS)?;
            let spawn = Edit::Spawn(Box::new(body::spec(fields, units)?.with_name(&entry.name)));
            engine.apply(&spawn).map_err(|error| body::refusal(fields, &error))?;
            looks.push(body::looks(fields)?);
            Ok(())
        })?;
    }

    let names = Names::new(&entries)?;
    let parents = entries.iter().map(|entry| names.parent(entry)).collect::<Read<Vec<_>>>()?;
    let order = parents_first(&entries, &parents)?;
    let id = |index: usize| BodyId(index as u64);
    check_rails(&entries, &parents, &order)?;
    for stage in [motion::place, motion::lay_rails] {
        engine.in_bulk(|engine| {
            order.iter().try_for_each(|&index| {
                entries[index]
                    .read(|fields| stage(fields, id(index), parents[index].map(id), engine))
            })
        })?;
    }

    let mut named = Vec::new();
    engine.in_bulk(|engine| {
        entries.iter().enumerate().try_for_each(|(index, entry)| {
            entry.read(|fields| {
                forces::add(fields, id(index), engine)?;
                named.extend(forces::named(fields)?.into_iter().map(|force| (id(index), force)));
                flight::watch(fields, id(index), |name| names.find(name, entry).map(id), engine)?;
                flight::plan(fields, id(index), engine)
            })
        })
    })?;
    Ok(Extras { looks, forces: named })
}

/// Refuses too long a chain of bodies on rails. `order` has parents first.
fn check_rails<'a>(
    entries: &[Entry<'a>],
    parents: &[Option<usize>],
    order: &[usize],
) -> Read<'a, ()> {
    let mut depths = vec![0; entries.len()];
    order.iter().try_for_each(|&index| {
        entries[index].read(|fields| {
            if motion::named(fields)? == Some(Motion::Rails) {
                depths[index] = parents[index].map_or(0, |parent| depths[parent]) + 1;
            }
            let cause = || format!("rails around rails are over the limit of {LONGEST_RAILS} deep");
            (depths[index] <= LONGEST_RAILS)
                .then_some(())
                .ok_or_else(|| fields.at("parent").bad(cause()))
        })
    })
}

/// The bodies by name.
struct Names<'e, 'a> {
    entries: &'e [Entry<'a>],
    indices: BTreeMap<&'e str, usize>,
}

impl<'e, 'a> Names<'e, 'a> {
    fn new(entries: &'e [Entry<'a>]) -> Read<'a, Self> {
        let mut indices = BTreeMap::new();
        for (index, Entry { name, fields }) in entries.iter().enumerate() {
            if indices.insert(name.as_str(), index).is_some() {
                let fault = fields.at("name").fault("is the name of two bodies; rename one");
                return Err(fault.of_body(name));
            }
        }
        Ok(Self { entries, indices })
    }

    /// The index of the body that `asker` names, or advice.
    fn find(&self, name: &str, asker: &Entry<'a>) -> Result<usize, String> {
        self.indices.get(name).copied().ok_or_else(|| {
            let others = self.entries.iter().map(|other| other.name.as_str());
            match self.entries.len() {
                1 => "there is no other body".into(),
                _ => advice(name, others.filter(|&other| other != asker.name)),
            }
        })
    }

    fn parent(&self, entry: &Entry<'a>) -> Read<'a, Option<usize>> {
        entry.read(|fields| {
            let Some(node) = fields.get("parent") else { return Ok(None) };
            let parent = node.string()?;
            let unknown = |advice| node.fault(format!("has parent {}; {advice}", quoted(&parent)));
            self.find(&parent, entry).map(Some).map_err(unknown)
        })
    }
}

/// The indices of all bodies, each after that of its parent.
fn parents_first<'a>(entries: &[Entry<'a>], parents: &[Option<usize>]) -> Read<'a, Vec<usize>> {
    // The body from which each was first reached, by going from child to parent.
    let mut reached_from = vec![None; entries.len()];
    let mut order = Vec::with_capacity(entries.len());
    for start in 0..entries.len() {
        let (settled, mut next) = (order.len(), Some(start));
        while let Some(index) = next {
            match reached_from[index] {
                None => reached_from[index] = Some(start),
                Some(from) if from != start => break,
                Some(_) => {
                    let path = order[settled..].iter().skip_while(|&&other| other != index);
                    let names = path.map(|&other: &usize| quoted(&entries[other].name));
                    let mut cycle: Vec<_> = names.take(LONGEST_CYCLE_SHOWN + 1).collect();
                    if let Some(last) = cycle.get_mut(LONGEST_CYCLE_SHOWN) {
                        *last = "…".into();
                    }
                    let Entry { name, fields } = &entries[index];
                    let cycle = format!("{} → {}", cycle.join(" → "), quoted(name));
                    let predicate = format!("is in a cycle of parents, {cycle}; remove one");
                    return Err(fields.at("parent").fault(predicate).of_body(name));
                }
            }
            order.push(index);
            next = parents[index];
        }
        order[settled..].reverse();
    }
    Ok(order)
}
