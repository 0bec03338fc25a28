//! A snapshot as RON.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::v1::{self, GameName, GameState};
use super::v2::extension::{self, ExtensionText};
use super::version;
use crate::encoding;
use crate::gravity::RunState;
use crate::replay::{ReplayError, limits};

/// The type parameters let the version be read from a text whose content cannot be.
#[derive(Serialize, Deserialize)]
struct Text<T, S, E> {
    version: u16,
    snapshot: T,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    swarms: Vec<S>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    extensions: Vec<E>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Parts")]
struct Content<'a> {
    game_name: Cow<'a, GameName>,
    run: v1::Run<'a>,
    game: Cow<'a, GameState>,
}

fn version_for(run: &RunState, game: &GameState, extensions: &[ExtensionText]) -> u16 {
    let mut forces = run.engine.all_properties().flat_map(|properties| &properties.forces);
    let mut rows = game.tables.iter().flat_map(|table| &table.rows);
    version::needing(
        !extensions.is_empty()
            || forces.any(|force| force.is_described())
            || rows.any(|row| encoding::holds_described(&row.bytes)),
    )
}

pub fn write(game_name: &GameName, run: &RunState, game: &GameState) -> String {
    let (game_name, game) = (Cow::Borrowed(game_name), Cow::Borrowed(game));
    let extensions = extension::to_text(run);
    let text = Text {
        version: version_for(run, &game, &extensions),
        snapshot: Content { game_name, run: v1::Run::with_bodies(run), game },
        swarms: run.engine.swarms.iter().map(v1::Swarm::of).collect(),
        extensions,
    };
    let style = ron::ser::PrettyConfig::new().compact_arrays(false).depth_limit(7);
    ron::ser::to_string_pretty(&text, style).unwrap_or_default()
}

pub fn read(text: &str) -> Result<(GameName, RunState, GameState), ReplayError> {
    limits::check_size(text.len())?;
    let text = text.trim_start_matches('\u{feff}');
    let parsed = ron::from_str::<Text<Content, v1::Swarm, ExtensionText>>(text);
    let Text { version, snapshot, swarms, extensions } = parsed.map_err(|error| {
        let outline = ron::from_str::<Text<IgnoredAny, IgnoredAny, IgnoredAny>>(text);
        let bad_version = outline.ok().and_then(|outline| version::check(outline.version).err());
        bad_version.unwrap_or_else(|| ReplayError::damaged(error))
    })?;
    version::check(version)?;
    let mut run = RunState::from(snapshot.run);
    let needed = version_for(&run, &snapshot.game, &extensions);
    if version < needed {
        return Err(version::mismatch(version, needed));
    }
    run.engine.swarms = swarms.into_iter().map(Into::into).collect();
    extension::restore_text(&mut run, &extensions)?;
    Ok((snapshot.game_name.into_owned(), run, snapshot.game.into_owned()))
}
