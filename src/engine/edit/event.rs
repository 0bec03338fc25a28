use super::ship::landing::open_parachutes;
use super::{Editor, collide::collide, controls::settle, rails::follow_primary};
use crate::engine::model::{EventKind, Finding, Watch};
use crate::engine::topology::{assembly, primaries};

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
        EventKind::Periapsis
        | EventKind::Apoapsis
        | EventKind::Ascent
        | EventKind::Descent
        | EventKind::AirEnter
        | EventKind::AirExit
        | EventKind::Parachute
            if primaries::primary(editor.world, index) != Some(other_index) => {}
        EventKind::Impact => collide(editor, index, other_index),
        EventKind::Parachute => open_parachutes(editor, index, other_index),
        EventKind::AirEnter => {
            if editor.world.properties(index).watches.contains(&Watch::Air) {
                editor.report(kind, index, Some(other_index));
            }
            if editor.world.properties(index).is_free() && assembly::minds_air(editor.world, index)
            {
                editor.cut(index);
                editor.stir(index);
            }
        }
        _ => editor.report(kind, index, Some(other_index)),
    }
    if matches!(kind, EventKind::SoiEnter | EventKind::SoiExit) {
        follow_primary(editor, index);
        editor.stir(index);
    }
    settle(editor);
}
