//! Forming systems, and noticing when they no longer fit the motion.
//!
//! A cut dissolves the systems, so edits work on a world without them. They are formed again before
//! the next step. An isolated system stays whole unless the cut is of one of its own.

use super::{Change, Editor};
use crate::engine::model::{Segment, System};
use crate::engine::reports::Trouble;
use crate::engine::topology::{Proposal, ROOT, World, propose};
use crate::units::WorldTime;

/// New systems are looked for about once in two to the power of this many steps.
const STEPS_BETWEEN_REVIEWS: u32 = 8;

fn look(editor: &mut Editor, group: usize) -> Proposal {
    let proposal = propose(editor.world, group);
    editor.work.add(proposal.work);
    let (world, reports) = (&*editor.world, &mut *editor.reports);
    for &(index, obstacle) in &proposal.refused {
        let (body, label) = (world.properties(index).id, world.properties(index).label());
        if reports.unformed.insert(body) {
            reports.troubles.push(Trouble::NoSystem { body, label, obstacle });
        }
    }
    if let Some((moon, planet, factor)) = proposal.quick_moon
        && !core::mem::replace(&mut reports.quick_moon, true)
    {
        let [moon, planet] = [moon, planet].map(|index| world.properties(index));
        let labels = [moon.label(), planet.label()];
        reports.troubles.push(Trouble::QuickMoon {
            body: moon.id,
            planet: planet.id,
            labels,
            factor,
        });
    }
    proposal
}

/// Whether [`form`] would change nothing.
pub fn are_settled(editor: &mut Editor) -> bool {
    if editor.dirty.systems {
        let Proposal { drafts, disturbed, .. } = look(editor, ROOT);
        editor.dirty.systems = !(drafts.is_empty() && disturbed.is_empty());
    }
    !editor.dirty.systems
}

/// Forms the systems of a world whose attractors have been cut.
pub fn form(editor: &mut Editor) {
    if !editor.dirty.systems {
        return;
    }
    editor.cut_outside();
    let mut proposal = look(editor, ROOT);
    while !proposal.disturbed.is_empty() {
        editor.cut_with(&proposal.disturbed);
        proposal = look(editor, ROOT);
    }
    editor.dirty.systems = false;
    let (drafts, state) = (proposal.drafts, &mut editor.world.state);
    let ids = Vec::from_iter(drafts.iter().map(|draft| state.properties(draft.head).id));
    let mut systems = Vec::new();
    for (draft, &head) in drafts.iter().zip(&ids) {
        for member in &draft.members {
            let segment = member.segment_mut(state);
            (segment.anchor, segment.state) =
                (Some(head.as_centre()), segment.state - draft.centre);
        }
        let anchor = draft.within.map(|outer| ids[outer].as_centre());
        let centre = draft.within.map_or(draft.centre, |outer| draft.centre - drafts[outer].centre);
        let (kind, size, figure) = (draft.kind, draft.size, draft.figure);
        systems.push(System {
            head,
            kind,
            size,
            figure,
            segment: Segment::new(state.now, anchor, centre),
        });
    }
    if !systems.is_empty() {
        state.systems.extend(systems);
        state.systems.sort_by_key(|system| system.head);
        editor.invalidate(Change::Systems);
    }
}

/// Cuts the attractors, so that systems are formed anew, if the steps that have just ended ask for it.
/// That follows from the state at the end of a step alone, so it is the same at any warp.
pub fn review(editor: &mut Editor) {
    let mut unfit = Vec::new();
    for at in 0..editor.dirty.ended.len() {
        let (group, start) = editor.dirty.ended[at];
        if !editor.world.systems.is_empty() {
            unfit.extend(misfits(editor.world, group));
        }
        if ends_a_round(start, editor.world.now) {
            let Proposal { drafts, disturbed, .. } = look(editor, group);
            let world = &*editor.world;
            let is_new = |head: &usize| world.system_index(world.properties(*head).id).is_none();
            unfit.extend(drafts.iter().map(|draft| draft.head).filter(is_new).chain(disturbed));
        }
    }
    if !unfit.is_empty() {
        editor.cut_with(&unfit);
    }
}

/// Whether a step passes a multiple of a power of two that is many times its length.
fn ends_a_round(start: WorldTime, end: WorldTime) -> bool {
    let bits = (end - start).as_attos().max(1).ilog2() + STEPS_BETWEEN_REVIEWS;
    (start.as_attos() ^ end.as_attos()).checked_shr(bits).is_some_and(|high| high != 0)
}

/// The heads of the systems that a member has outgrown or an outsider has come too near to, at the
/// end of a group's step.
fn misfits(world: &World, group: usize) -> impl Iterator<Item = usize> {
    let attractors = &world.members(group).attractors;
    let frame = world.system(group).map(System::centre);
    let place = move |segment| world.place(segment, frame, world.now).position;
    let is_outgrown = world.system(group).filter(|system| {
        attractors.iter().any(|it| place(it.segment(world)).value().length() > system.size.leash())
    });
    let has_points = attractors.iter().any(|it| it.system.is_some());
    let places =
        Vec::from_iter(attractors.iter().filter(|_| has_points).map(|it| place(it.segment(world))));
    let crowded = attractors.iter().enumerate().filter(move |&(slot, point)| {
        point.system.is_some_and(|system| {
            let (size, mut others) =
                (world.systems[system].size, attractors.iter().zip(&places).enumerate());
            others.any(|(other, (it, place))| {
                other != slot
                    && !size.bears(point.gm, it.gm, place.offset_from(places[slot]).length(), true)
            })
        })
    });
    is_outgrown
        .and_then(|system| world.index(system.head))
        .into_iter()
        .chain(crowded.map(|it| it.1.index))
}
