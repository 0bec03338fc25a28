//! `*.orrery.ron` files as Bevy assets.

use std::io::{self, SeekFrom};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoadError, AssetLoader, AsyncReadExt, AsyncSeekExt, LoadContext};
use bevy::prelude::*;

use super::{error::ScenarioError, start::Scenario};
use crate::text;

#[derive(TypePath)]
struct ScenarioLoader;

impl AssetLoader for ScenarioLoader {
    type Asset = Scenario;
    type Settings = ();
    type Error = ScenarioError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _settings: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Scenario, ScenarioError> {
        let file = context.path().to_string();
        let read = contents(reader).await;
        let bytes = read.map_err(|error| ScenarioError::new(error).in_file(&file))?;
        Scenario::from_named_ron(&file, bytes)
    }

    fn extensions(&self) -> &[&str] {
        &["orrery.ron"]
    }
}

/// Reads no more than the limit on size, and nothing if the source can tell that it is over it.
async fn contents(reader: &mut dyn Reader) -> io::Result<Vec<u8>> {
    if let Ok(file) = reader.seekable()
        && let Ok(size) = file.seek(SeekFrom::End(0)).await
    {
        text::check_size(size).map_err(io::Error::other)?;
        file.seek(SeekFrom::Start(0)).await?;
    }
    let mut bytes = Vec::new();
    reader.take(text::FILE_BYTES + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// Registers the asset and its loader, once, if the app has assets.
pub(super) fn register(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>() && !world.contains_resource::<Assets<Scenario>>() {
        app.init_asset::<Scenario>().register_asset_loader(ScenarioLoader);
    }
}

/// The loader's own error, with its line and body, if that is why an asset failed.
pub(super) fn cause(error: &AssetLoadError) -> ScenarioError {
    let own = match error {
        AssetLoadError::AssetLoaderError(error) => error.error().downcast_ref().cloned(),
        _ => None,
    };
    own.unwrap_or_else(|| ScenarioError::new(error))
}
