//! Joining tables with different centres into one set of bodies.
//!
//! Objects are the nodes of a graph and tables its edges. A walk from one root places each object
//! relative to the nearest body on its way there.

use std::collections::{BTreeMap, VecDeque};

use super::{header::Object, physical::Physical, table::Table};
use crate::import::draft::{Draft, ImportResult};
use crate::import::moons::Centre;
use crate::import::solar_system;
use crate::orbit::StateVector;
use crate::scenario::Value;
use crate::units::Epoch;

/// In the order of NAIF's numbers, which Horizons uses. For the fifth, Jupiter, 5 is the barycentre
/// of its system, 599 the planet itself, and 501 and up its moons.
const PLANETS: [&str; 9] =
    ["Mercury", "Venus", "Earth", "Mars", "Jupiter", "Saturn", "Uranus", "Neptune", "Pluto"];
const BARYCENTRE: i64 = 0;
const EARTH_MOON: i64 = 3;
const SUN: i64 = 10;
const MOON: i64 = 301;

struct Node<'t, 'a> {
    object: &'t Object,
    name: String,
    /// The first table that names it.
    table: &'t Table<'a>,
    /// The tables that have it as their target, and so may have its physical data.
    own: Vec<&'t Table<'a>>,
    /// The indices of the tables that name it.
    edges: Vec<usize>,
    /// Whether it is a barycentre of other imported bodies. It places them, and is no body itself.
    is_point: bool,
    /// Whether the built-in solar system has it already.
    is_given: bool,
}

/// A state relative to the node with this index, or in world space.
type Place = (Option<usize>, StateVector);

pub(super) fn add<'a>(
    tables: &[Table<'a>],
    states: &[StateVector],
    date: Epoch,
    draft: &mut Draft<'a>,
) -> ImportResult {
    let (mut nodes, ends) = graph(tables);
    classify(&mut nodes, draft)?;
    let placed = walk(tables, states, &nodes, &ends, draft)?;
    for (index, (parent, state)) in placed {
        let node = &nodes[index];
        if !node.is_point && !node.is_given {
            let (parent, state) =
                beside_planet(index, &nodes, &ends, states).unwrap_or((parent, state));
            put(node, parent.map(|parent| &nodes[parent]), state, date, draft)?;
        }
    }
    if nodes.iter().any(|node| node.object.id == Some(BARYCENTRE)) && !draft.has("Sun") {
        draft.warn(
            "the centre is the solar system's barycentre, where there is no body; for the Sun's \
             pull, add a table of the Sun (10)",
        );
    }
    Ok(())
}

/// The place of a moon relative to its planet in `solar_system`, if tables give both around one
/// centre. That planet was integrated to the date, so it is not quite where its table has it.
fn beside_planet(
    moon: usize,
    nodes: &[Node],
    ends: &[[usize; 2]],
    states: &[StateVector],
) -> Option<Place> {
    let planet = planet_of(nodes[moon].object.id?)?;
    let own = *nodes[moon].edges.iter().find(|&&edge| ends[edge][1] == moon)?;
    let is_planet = |node: &Node| node.is_given && node.name == planet;
    let others = nodes[ends[own][0]].edges.iter().map(|&edge| (edge, ends[edge]));
    let (edge, [_, target]) = others
        .filter(|&(_, [centre, target])| centre == ends[own][0] && is_planet(&nodes[target]))
        .min_by_key(|&(_, [_, target])| nodes[target].is_barycentre())?;
    Some((Some(target), states[own] - states[edge]))
}

fn put<'a>(
    node: &Node<'_, 'a>,
    parent: Option<&Node>,
    state: StateVector,
    date: Epoch,
    draft: &mut Draft<'a>,
) -> ImportResult {
    let Physical { gm, mass, radius } = node.physical();
    let table = node.own.first().copied().unwrap_or(node.table);
    let (file, name, id) = (table.source.name, &node.name, node.object.id);
    if gm.or(mass).is_none() && !node.is_spacecraft() {
        if node.own.is_empty() {
            let message = format!("the centre {name} has no known GM; add a table of it too");
            return Err(table.source.error(table.line, message));
        }
        draft.warn(format!("{file}: {name} has no GM there, so it pulls on nothing"));
    }
    if radius.is_none() && !node.is_spacecraft() && !node.is_barycentre() {
        draft.warn(format!("{file}: {name} has no radius there, so it is a point"));
    }

    let systems = &mut draft.systems;
    systems.planets.extend(node.system_centre().map(|centre| (name.clone(), centre)));
    systems.moons.extend(id.and_then(planet_of).map(|planet| (name.clone(), planet.into())));
    systems.barycentric.extend(parent.is_some_and(Node::is_barycentre).then(|| name.clone()));

    let body = draft.add(name, table.source, table.line)?;
    body.put("gm", gm.map(Value::Number));
    body.put("mass", mass.map(Value::Number));
    body.put("radius", radius.map(Value::Number));
    body.put("parent", parent.map(|parent| Value::text(&parent.name)));
    if state != StateVector::default() {
        body.put("position", Value::vector(state.position));
        body.put("velocity", Value::vector(state.velocity));
    }
    if let Some(usual) = id.and_then(usual_name) {
        solar_system::complete(body, usual, date);
    }
    Ok(())
}

/// The objects, and the indices of each table's centre and target among them.
fn graph<'t, 'a>(tables: &'t [Table<'a>]) -> (Vec<Node<'t, 'a>>, Vec<[usize; 2]>) {
    let (mut nodes, mut ends, mut indices) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (edge, table) in tables.iter().enumerate() {
        let [centre, target] = [&table.centre, &table.target].map(|object| {
            let index = *indices.entry(object.id.ok_or(&object.label)).or_insert(nodes.len());
            if index == nodes.len() {
                let name = object.id.and_then(usual_name).unwrap_or(&object.name).to_owned();
                let (own, edges, is_point, is_given) = Default::default();
                nodes.push(Node { object, name, table, own, edges, is_point, is_given });
            }
            nodes[index].edges.push(edge);
            index
        });
        nodes[target].own.push(table);
        ends.push([centre, target]);
    }
    (nodes, ends)
}

/// The name that the built-in solar system has for an object.
fn usual_name(id: i64) -> Option<&'static str> {
    match id {
        SUN => Some("Sun"),
        MOON => Some("Moon"),
        EARTH_MOON => None,
        1..=9 => Some(PLANETS[id as usize - 1]),
        100..=999 if id % 100 == 99 => Some(PLANETS[id as usize / 100 - 1]),
        _ => None,
    }
}

/// The planet of the moon with this number.
fn planet_of(id: i64) -> Option<&'static str> {
    ((100..=999).contains(&id) && id % 100 != 99).then(|| PLANETS[id as usize / 100 - 1])
}

/// Sets `is_point` and `is_given`, and gives objects that share a name their full labels.
fn classify(nodes: &mut [Node], draft: &mut Draft) -> ImportResult {
    let ids: Vec<i64> = nodes.iter().filter_map(|node| node.object.id).collect();
    let mut uses = BTreeMap::<String, usize>::new();
    nodes.iter().for_each(|node| *uses.entry(node.name.clone()).or_default() += 1);
    for node in nodes {
        let is_usual = node.object.id.and_then(usual_name).is_some();
        match node.object.id {
            Some(BARYCENTRE) => node.is_point = true,
            Some(EARTH_MOON) if draft.has("Earth") => node.is_point = true,
            Some(planet @ 1..=9) if ids.iter().any(|id| id / 100 == planet) => {
                let (name, id) = (PLANETS[planet as usize - 1], planet * 100 + 99);
                node.is_point = !draft.has(name);
                if node.is_point && !ids.contains(&id) {
                    let label = &node.object.label;
                    let message = format!("{label} is no body; add a table of {name} ({id}) too");
                    return Err(node.table.source.error(node.table.line, message));
                }
            }
            // The asteroid Europa is not the moon.
            _ if !is_usual && uses[&node.name] > 1 => node.name.clone_from(&node.object.label),
            _ => {}
        }
        node.is_given = is_usual && !node.is_point && draft.has(&node.name);
        let has_moons = || ids.iter().any(|&id| planet_of(id) == Some(&node.name));
        if node.is_given && node.object.id.is_some_and(|id| id >= 499) && !has_moons() {
            let name = &node.name;
            draft.warn(format!("{name} in solar_system is the barycentre of it and its moons"));
        }
    }
    Ok(())
}

/// The place of each node, parents first.
fn walk(
    tables: &[Table],
    states: &[StateVector],
    nodes: &[Node],
    ends: &[[usize; 2]],
    draft: &mut Draft,
) -> ImportResult<Vec<(usize, Place)>> {
    let all = || 0..nodes.len();
    let is_fixed = |node: &Node| node.is_given || node.object.id == Some(BARYCENTRE);
    let mut queue: VecDeque<_> = all().filter(|&index| is_fixed(&nodes[index])).collect();
    if queue.is_empty() && !draft.has("Sun") {
        queue.push_back(all().find(|&index| nodes[index].own.is_empty()).unwrap_or(0));
    }
    let root = queue.front().map_or("solar_system", |&root| &nodes[root].object.label);
    let mut places: Vec<Option<Place>> = vec![None; nodes.len()];
    queue.iter().for_each(|&root| places[root] = Some(Place::default()));
    let (mut placed, mut used) = (Vec::new(), vec![false; tables.len()]);
    while let Some(index) = queue.pop_front() {
        let place = places[index].unwrap_or_default();
        placed.push((index, place));
        let (parent, offset) =
            if nodes[index].is_point { place } else { (Some(index), StateVector::default()) };
        for &edge in &nodes[index].edges {
            let (other, state) = match ends[edge] {
                [centre, target] if centre == index => (target, offset + states[edge]),
                [centre, _] => (centre, offset - states[edge]),
            };
            if places[other].is_none() {
                (places[other], used[edge]) = (Some((parent, state)), true);
                queue.push_back(other);
            }
        }
    }
    for (edge, table) in tables.iter().enumerate().filter(|&(edge, _)| !used[edge]) {
        let (target, centre) = (&table.target.label, &table.centre.label);
        if places[ends[edge][0]].is_none() {
            let message = format!(
                "{target} is centred on {centre}, which no table ties to {root}; add a table of \
                 one of these two centred on the other, or ask for all with one centre"
            );
            return Err(table.source.error(table.line, message));
        }
        let file = table.source.name;
        draft.warn(format!("{file}: the table is left out, since {target} has its place already"));
    }
    Ok(placed)
}

impl Node<'_, '_> {
    fn is_spacecraft(&self) -> bool {
        self.object.id.is_some_and(|id| id < 0)
    }

    /// Whether it is the barycentre of a planet's system.
    fn is_barycentre(&self) -> bool {
        matches!(self.object.id, Some(1..=9))
    }

    /// The first value that one of its own tables has.
    fn stated(&self, value: fn(&Physical) -> Option<f64>) -> Option<f64> {
        self.own.iter().find_map(|table| value(&table.physical))
    }

    /// If its `GM` is that of a planet together with its moons, the point whose state it has.
    fn system_centre(&self) -> Option<Centre> {
        match self.object.id? {
            EARTH_MOON..=9 => Some(Centre::Barycentre),
            id @ 499..=999 if id % 100 == 99 && self.stated(|it| it.gm).is_none() => {
                Some(Centre::Planet)
            }
            _ => None,
        }
    }

    /// Its `GM` or its mass, and its radius: from its own tables, or else from the built-in solar
    /// system.
    fn physical(&self) -> Physical {
        let known = solar_system::number;
        let name = self.object.id.and_then(usual_name);
        let [gm, radius] = ["gm", "radius"].map(|field| known(name?, field));
        let gm = match self.object.id {
            // A barycentre stands for its whole system, whichever body its header describes.
            Some(EARTH_MOON) => known("Earth", "gm").zip(known("Moon", "gm")).map(|(a, b)| a + b),
            Some(1..=9) => gm,
            _ => self.stated(|it| it.gm).or(gm),
        };
        // A mass has fewer good digits than a `GM`, and a spacecraft's would make it an attractor.
        let mass = self.stated(|it| it.mass).filter(|_| gm.is_none() && !self.is_spacecraft());
        let as_centre =
            self.table.centre_radius.filter(|_| self.table.centre.label == self.object.label);
        Physical { gm, mass, radius: self.stated(|it| it.radius).or(radius).or(as_centre) }
    }
}
