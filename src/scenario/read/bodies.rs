//! The list of bodies: their names, their parents, and the order in which they are placed.

use std::collections::BTreeMap;

use super::ground::{self, Terrains};
use super::limits::LONGEST_RAILS;
use super::node::{Fields, Node, Read};
use super::placement::{self, Spawned};
use super::{autopilot, body, flight, forces, ship, vessel};
use crate::engine::{BodyId, Edit, Engine, Motion};
use crate::scenario::error::advice;
use crate::scenario::looks::Looks;
use crate::text::quoted;

/// A cycle of parents is shown up to this length.
const LONGEST_CYCLE_SHOWN: usize = 8;

struct ListedBody<'a> {
    name: String,
    fields: Fields<'a>,
}

impl<'a> ListedBody<'a> {
    fn new(node: Node<'a>) -> Read<'a, Self> {
        let fields = node.fields()?;
        Ok(Self { name: fields.name("body", body::FIELDS)?, fields })
    }

    /// Reads from this body's fields, and names it in any fault.
    fn read<T>(&self, read: impl FnOnce(&Fields<'a>) -> Read<'a, T>) -> Read<'a, T> {
        read(&self.fields).map_err(|fault| fault.of_body(&self.name))
    }
}

/// What the engine does not hold: each body's looks, the game's own forces that it names, and
/// whether a terrain has been put off.
type Extras<'a> = (Vec<Looks>, Vec<(BodyId, Node<'a>)>, bool);

/// Adds the bodies to an empty engine, with ids in the order of the list.
pub(super) fn add<'a>(
    nodes: Vec<Node<'a>>,
    terrains: Terrains,
    engine: &mut Engine,
) -> Read<'a, Extras<'a>> {
    let bodies = nodes.into_iter().map(ListedBody::new).collect::<Read<Vec<_>>>()?;
    let units = engine.view().units();
    let mut looks = Vec::with_capacity(bodies.len());
    for listed in &bodies {
        listed.read(|fields| {
            fields.allow(body::FIELDS)?;
            let spawn = Edit::Spawn(Box::new(body::spec(fields, units)?.with_name(&listed.name)));
            engine.apply(&spawn).map_err(|error| body::refusal(fields, &error))?;
            looks.push(body::looks(fields)?);
            Ok(())
        })?;
    }

    let names = BodyIndex::new(&bodies)?;
    let parents = bodies.iter().map(|listed| names.parent(listed)).collect::<Read<Vec<_>>>()?;
    let order = parents_first(&bodies, &parents)?;
    let id = |index: usize| BodyId(index as u64);
    check_rails(&bodies, &parents, &order)?;
    let mut is_put_off = false;
    engine.in_bulk(|engine| {
        bodies.iter().enumerate().try_for_each(|(index, listed)| {
            listed.read(|fields| {
                is_put_off |= ground::add(fields, id(index), terrains, engine)?;
                vessel::add(fields, id(index), engine)
            })
        })
    })?;
    for stage in [placement::place, placement::lay_rails] {
        engine.in_bulk(|engine| {
            order.iter().try_for_each(|&index| {
                let (id, parent) = (id(index), parents[index].map(id));
                bodies[index].read(|fields| stage(Spawned { fields, id, parent }, engine))
            })
        })?;
    }

    let mut named = Vec::new();
    engine.in_bulk(|engine| {
        bodies.iter().enumerate().try_for_each(|(index, listed)| {
            listed.read(|fields| {
                placement::ask_for_system(fields, id(index), engine)?;
                forces::add(fields, id(index), engine)?;
                ship::add(fields, id(index), |name| names.find(name, listed).map(id), engine)?;
                named.extend(forces::named(fields)?.into_iter().map(|force| (id(index), force)));
                flight::watch(fields, id(index), |name| names.find(name, listed).map(id), engine)?;
                autopilot::add(fields, id(index), |name| names.find(name, listed).map(id), engine)?;
                flight::plan(fields, id(index), engine)
            })
        })
    })?;
    for (index, listed) in bodies.iter().enumerate() {
        listed.read(|fields| ship::throttle(fields, id(index), engine))?;
    }
    Ok((looks, named, is_put_off))
}

/// Refuses too long a chain of bodies on rails. `order` has parents first.
fn check_rails<'a>(
    bodies: &[ListedBody<'a>],
    parents: &[Option<usize>],
    order: &[usize],
) -> Read<'a, ()> {
    let mut depths = vec![0; bodies.len()];
    order.iter().try_for_each(|&index| {
        bodies[index].read(|fields| {
            if body::motion(fields)? == Some(Motion::Rails) {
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
struct BodyIndex<'e, 'a> {
    bodies: &'e [ListedBody<'a>],
    indices: BTreeMap<&'e str, usize>,
}

impl<'e, 'a> BodyIndex<'e, 'a> {
    fn new(bodies: &'e [ListedBody<'a>]) -> Read<'a, Self> {
        let mut indices = BTreeMap::new();
        for (index, ListedBody { name, fields }) in bodies.iter().enumerate() {
            if indices.insert(name.as_str(), index).is_some() {
                let fault = fields.at("name").fault("is the name of two bodies; rename one");
                return Err(fault.of_body(name));
            }
        }
        Ok(Self { bodies, indices })
    }

    /// The index of the body that `asker` names, or advice.
    fn find(&self, name: &str, asker: &ListedBody<'a>) -> Result<usize, String> {
        self.indices.get(name).copied().ok_or_else(|| {
            let others = self.bodies.iter().map(|other| other.name.as_str());
            match self.bodies.len() {
                1 => "there is no other body".into(),
                _ => advice(name, others.filter(|&other| other != asker.name)),
            }
        })
    }

    fn parent(&self, listed: &ListedBody<'a>) -> Read<'a, Option<usize>> {
        listed.read(|fields| {
            let Some(node) = fields.get("parent") else { return Ok(None) };
            let parent = node.string()?;
            let unknown = |advice| node.fault(format!("has parent {}; {advice}", quoted(&parent)));
            self.find(&parent, listed).map(Some).map_err(unknown)
        })
    }
}

/// The indices of all bodies, each after that of its parent.
fn parents_first<'a>(bodies: &[ListedBody<'a>], parents: &[Option<usize>]) -> Read<'a, Vec<usize>> {
    // For each body, the `start` whose walk from child to parent first came to it. A walk that
    // comes to one of its own bodies again has found a cycle.
    let mut reached_from = vec![None; bodies.len()];
    let mut order = Vec::with_capacity(bodies.len());
    for start in 0..bodies.len() {
        let (settled, mut next) = (order.len(), Some(start));
        while let Some(index) = next {
            match reached_from[index] {
                None => reached_from[index] = Some(start),
                Some(from) if from != start => break,
                Some(_) => {
                    let path = order[settled..].iter().skip_while(|&&other| other != index);
                    let names = path.map(|&other: &usize| quoted(&bodies[other].name));
                    let mut cycle: Vec<_> = names.take(LONGEST_CYCLE_SHOWN + 1).collect();
                    if let Some(last) = cycle.get_mut(LONGEST_CYCLE_SHOWN) {
                        *last = "…".into();
                    }
                    let ListedBody { name, fields } = &bodies[index];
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
