//! Telling laws of changes and events.

use core::mem::take;

use bevy::prelude::*;

use super::resource::laws;
use super::saved::Status;
use super::state::{Node, Now};
use super::{Every, Laws};
use crate::{gravity::StepHooks, units::WorldTime};

/// Hands out the events, and the changes that anything but a law has made to the values.
pub(super) fn notice(world: &mut World) {
    hear_events(world);
    let listeners = &laws(world).graph.listeners;
    if listeners.iter().any(|laws| !laws.is_empty()) {
        let (values, now) = (0..listeners.len(), Now::of(world).time);
        changes(world, values, &[], now);
    }
}

/// Hands out the events that have happened, and returns whether there were any.
pub(super) fn hear_events(world: &mut World) -> bool {
    let heard = take(&mut world.resource_mut::<StepHooks>().heard);
    for event in &heard {
        let Laws { entries, graph, .. } = laws(world);
        for &index in &graph.order {
            let entry = &mut entries[index];
            if entry.declared.every == Every::Event(event.kind) && entry.status == Status::On {
                entry.agenda.events.push_back(event.clone());
            }
        }
    }
    !heard.is_empty()
}

/// Tells the listeners of each of `values` that has changed, and returns whether any had. `route`
/// is what the change has passed so far.
pub(super) fn changes(
    world: &mut World,
    values: impl Iterator<Item = usize>,
    route: &[Node],
    timestamp: WorldTime,
) -> bool {
    // Finding and sampling a change borrows the world, so the laws are taken out of it meanwhile.
    let mut book = take(laws(world));
    let mut any = false;
    for value in values {
        if book.graph.is_heard(value) && book.values[value].take_change(world) {
            book.tell_listeners(world, value, route, timestamp);
            any = true;
        }
    }
    *laws(world) = book;
    any
}

impl Laws {
    fn tell_listeners(
        &mut self,
        world: &World,
        value: usize,
        route: &[Node],
        timestamp: WorldTime,
    ) {
        for &(law, slot) in &self.graph.listeners[value] {
            let entry = &mut self.entries[law];
            // A law may have been replaced since the graph was made.
            let Some(&(_, sampler)) = entry.declared.inputs.get(slot).filter(|i| i.0 == value)
            else {
                continue;
            };
            let passed = |&(output, _): &(usize, _)| {
                route.contains(&Node::Value(output)) && !entry.declared.reads(output)
            };
            let comes_back = route.contains(&Node::Law(law))
                || (entry.declared.every == Every::Change
                    && entry.declared.outputs.iter().any(passed));
            // An earlier change is overwritten by this one, so it goes no further either.
            entry.agenda.changed[slot] = !comes_back;
            entry.routes[slot].clear();
            entry.routes[slot].extend(route);
            if let Some(sampler) = sampler {
                sampler.sample(world, timestamp, &mut entry.agenda.samples[slot]);
            }
        }
    }
}
