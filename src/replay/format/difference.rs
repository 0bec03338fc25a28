//! Naming what differs between two runs whose stored bytes differ.

use super::v2::extension::first_difference;
use crate::engine::{self, BodyId, model as live};
use crate::gravity::RunState;

pub(in crate::replay) struct Difference {
    /// What differs, in words.
    pub subject: String,
    pub body: Option<BodyId>,
}

impl Difference {
    /// The first body that differs, or else the first swarm, or else the first extension.
    pub fn between(own: &RunState, stored: &RunState) -> Self {
        let (ours, theirs) = (&own.engine, &stored.engine);
        if let Some(body) = first_body(theirs, ours).or_else(|| first_body(ours, theirs)) {
            return Self { subject: body.properties.label(), body: Some(body.properties.id) };
        }
        let swarm = theirs.swarms.iter().chain(&ours.swarms).find(|swarm| {
            engine::hash(&ours.swarm(swarm.id())) != engine::hash(&theirs.swarm(swarm.id()))
        });
        let extension = || Some(format!("the extension {:?}", first_difference(own, stored)?));
        let subject = swarm.map(live::Swarm::label).or_else(extension);
        Self { subject: subject.unwrap_or_else(|| "the clock or the settings".into()), body: None }
    }
}

/// The first body of `state` that `other` lacks, or has with other bits.
fn first_body<'a>(state: &'a live::State, other: &live::State) -> Option<&'a live::Body> {
    state.bodies.iter().find(|body| {
        other.body(body.properties.id).is_none_or(|twin| engine::hash(twin) != engine::hash(body))
    })
}
