use super::{Editor, collide::collide, rails::follow_primary};
use crate::engine::model::{EventKind, Finding};
use crate::engine::topology::primaries;

/// Lets a found event happen, now that its time has come.
pub fn commit(editor: &mut Editor, finding: Finding) {
    let Finding { kind, body, other } = finding;
    let (Some(index), Some(other_index)) = (editor.world.index(body), editor.world.index(other))
    else {
        return;
    };
    editor.world.fired.push(finding);
    match kind {
        // A step across the edge of a sphere is searched around the bodies on both sides.
        EventKind::Periapsis | EventKind::Apoapsis | EventKind::Ascent | EventKind::Descent
            if primaries::primary(editor.world, index) != Some(other_index) => {}
        EventKind::Impact => collide(editor, index, other_index),
        _ => editor.report(kind, index, Some(other_index)),
    }
    if matches!(kind, EventKind::SoiEnter | EventKind::SoiExit) {
        follow_primary(editor, index);
    }
}
