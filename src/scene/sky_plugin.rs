//! The plugin for the looks that need shaders of their own.

use bevy::{pbr::PbrPlugin, prelude::*};

use super::{stars, veil};

/// Draws [`Eclipses`](super::Eclipses), [`AtmosphereRim`](super::AtmosphereRim) and
/// [`StarField`](super::StarField). Add it after Bevy's `DefaultPlugins`, beside `OrreryPlugins`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct OrrerySkyPlugin;

impl Plugin for OrrerySkyPlugin {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<PbrPlugin>() {
            stars::add(app);
            veil::add(app);
        } else {
            warn!("OrrerySkyPlugin draws nothing: add it after DefaultPlugins, or after PbrPlugin");
        }
    }
}
