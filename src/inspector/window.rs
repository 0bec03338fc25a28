//! The [`Inspector`] resource, and the window with its tabs.

use core::fmt;
use std::path::Path;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use bevy_egui::{EguiContext, PrimaryEguiContext};

use super::field::WINDOW_WIDTH;
use super::form::Form;
use super::{
    InspectedSky, InspectorPanel, bodies, laws, measures, notes, physics, plan, replay, saving,
    scales, search, sharing, sketch, survey, time, timeline,
};
use crate::clock::{Clock, TimeScale};
use crate::engine::BodyId;
use crate::gravity::OrbitalGravity;
use crate::replay::{Replay, ReplayMode};
use crate::scene::{MainView, View};

const TABS: &[(InspectorPanel, &str)] = &[
    (InspectorPanel::Scales, "Scales"),
    (InspectorPanel::Bodies, "Bodies"),
    (InspectorPanel::Plan, "Plan"),
    (InspectorPanel::World, "World"),
    (InspectorPanel::Measures, "Measures"),
    (InspectorPanel::Replay, "Replay"),
];

/// The inspector's settings and what its panels remember. Insert one to change the defaults.
#[derive(Resource, Reflect)]
#[reflect(Resource, Default)]
#[type_path = "bevy_orrery::inspector"]
pub struct Inspector {
    open: bool,
    key: Option<KeyCode>,
    tab: InspectorPanel,
    #[reflect(ignore)]
    pub(super) panels: PanelState,
}

/// What the panels remember from one frame to the next.
#[derive(Default)]
pub(super) struct PanelState {
    selected: Option<BodyId>,
    /// The view's focus in the last pass. When it moves, the selection follows.
    focus: Option<Entity>,
    survey: survey::Survey,
    pub(super) preview: Option<sketch::Sketch>,
    typed: Option<(TimeScale, u64)>,
    scales: search::Search,
    bodies: bodies::Bodies,
    planner: plan::Planner,
    saving: saving::Saving,
    timeline: timeline::Timeline,
    sharing: sharing::Sharing,
    drift: measures::DriftHistory,
    shows_laws: bool,
    notes: notes::Notes,
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector")
            .field("open", &self.open)
            .field("selected", &self.panels.selected)
            .finish_non_exhaustive()
    }
}

impl Default for Inspector {
    fn default() -> Self {
        Self { open: true, key: Some(KeyCode::F1), tab: InspectorPanel::Scales, panels: default() }
    }
}

impl Inspector {
    /// Sets the key that hides and shows the window: F1 unless changed.
    pub fn with_key(self, key: impl Into<Option<KeyCode>>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Sets the path that the field for replays and saves starts with.
    pub fn with_replay_path(mut self, path: impl AsRef<Path>) -> Self {
        self.panels.sharing.path = path.as_ref().display().to_string();
        self
    }

    /// Sets the path that the field for scenarios starts with.
    pub fn with_scenario_path(mut self, path: impl AsRef<Path>) -> Self {
        self.panels.saving.path = path.as_ref().display().to_string();
        self
    }

    /// Whether the window is shown.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Shows or hides the window.
    pub fn set_open(&mut self, open: bool) {
        self.open = open;
    }

    /// The body that the panels are about. It follows the main view's focus when that moves.
    pub fn selected(&self) -> Option<BodyId> {
        self.panels.selected
    }

    /// Makes the panels about this body.
    pub fn select(&mut self, body: impl Into<Option<BodyId>>) {
        self.panels.selected = body.into();
    }

    /// Draws the whole inspector, with its tabs, in a `Ui` of the game's own. This needs no plugin.
    pub fn show(ui: &mut Ui, world: &mut World) {
        Self::lend(ui, world, Self::all_panels);
    }

    /// Draws one panel in a `Ui` of the game's own. This needs no plugin.
    ///
    /// Panels share their selection. Their errors go to [`InspectorPanel::Notes`], so show that too.
    pub fn show_panel(ui: &mut Ui, world: &mut World, panel: InspectorPanel) {
        Self::lend(ui, world, |inspector, ui, world| inspector.panels.show(ui, world, panel));
    }

    fn lend(ui: &mut Ui, world: &mut World, draw: impl FnOnce(&mut Self, &mut Ui, &mut World)) {
        if !(world.contains_resource::<Clock>() && world.contains_resource::<OrbitalGravity>()) {
            ui.label("There is nothing to inspect: add OrreryPlugins to the app.");
            return;
        }
        world.init_resource::<Self>();
        world.resource_scope(|world, mut inspector: Mut<Self>| {
            inspector.collect(world);
            draw(&mut inspector, ui, world);
        });
    }

    fn collect(&mut self, world: &World) {
        self.panels.notes.collect(world);
        self.panels.drift.collect(world);
        self.panels.saving.collect(world);
    }

    fn all_panels(&mut self, ui: &mut Ui, world: &mut World) {
        self.panels.show(ui, world, InspectorPanel::Time);
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for &(panel, name) in TABS {
                ui.selectable_value(&mut self.tab, panel, name);
            }
        });
        ui.separator();
        self.panels.show(ui, world, self.tab);
        if self.tab != InspectorPanel::Measures {
            let PanelState { shows_laws, notes, .. } = &mut self.panels;
            laws::window(ui, world, shows_laws, is_live(world), notes);
        }
        self.panels.show(ui, world, InspectorPanel::Notes);
    }
}

impl PanelState {
    fn show(&mut self, ui: &mut Ui, world: &mut World, panel: InspectorPanel) {
        let Self { notes, survey, selected, focus, preview, typed, .. } = self;
        let gravity = world.resource::<OrbitalGravity>();
        let mode = world.get_resource::<Replay>().map(Replay::mode);
        let form = &mut Form { units: gravity.units(), live: is_live(world), notes };
        let real_time = ui.input(|input| input.time);
        let mut with_sky = |world: &mut World, draw: &mut dyn FnMut(&mut InspectedSky)| {
            world.resource_scope(|world, clock| {
                world.resource_scope(|world, gravity: Mut<OrbitalGravity>| {
                    let mut views = world.query_filtered::<&mut View, With<MainView>>();
                    let view = views.single_mut(world).ok();
                    let focused = view.as_ref().and_then(|view| view.focus());
                    if core::mem::replace(focus, focused) != focused {
                        *selected =
                            focused.and_then(|it| Some(gravity.body(it)?.id())).or(*selected);
                    }
                    survey.refresh(&gravity, real_time);
                    draw(&mut InspectedSky {
                        clock,
                        gravity,
                        view,
                        survey,
                        selected,
                        focus,
                        preview,
                        typed,
                    });
                });
            });
        };
        match panel {
            InspectorPanel::Time => with_sky(world, &mut |sky| time::panel(ui, sky, form, mode)),
            InspectorPanel::Scales => {
                with_sky(world, &mut |sky| scales::panel(ui, sky, form, &mut self.scales));
            }
            InspectorPanel::Bodies => {
                with_sky(world, &mut |sky| self.bodies.panel(ui, sky, form));
                self.bodies.dress(world);
            }
            InspectorPanel::Plan => with_sky(world, &mut |sky| self.planner.panel(ui, sky, form)),
            InspectorPanel::World => {
                with_sky(world, &mut |sky| physics::panel(ui, sky, form));
                ui.separator();
                self.saving.panel(ui, world, form);
            }
            InspectorPanel::Measures => {
                laws::opener(ui, world, &mut self.shows_laws);
                measures::panel(ui, world, &self.drift);
                laws::window(ui, world, &mut self.shows_laws, form.live, form.notes);
            }
            InspectorPanel::Replay if mode.is_some() => {
                replay::panel(ui, world, &mut self.timeline, form.notes);
                ui.separator();
                sharing::panel(ui, world, &mut self.sharing, form.notes);
            }
            InspectorPanel::Replay => _ = ui.label("For replays, add ReplayPlugin to the app."),
            InspectorPanel::Notes => notes::panel(ui, form.notes),
        }
    }
}

/// Whether edits are taken, which they are not in playback.
fn is_live(world: &World) -> bool {
    world.get_resource::<Replay>().is_none_or(|replay| replay.mode() != ReplayMode::Playing)
}

pub(super) fn toggle(mut inspector: ResMut<Inspector>, keys: Option<Res<ButtonInput<KeyCode>>>) {
    if inspector.key.zip(keys).is_some_and(|(key, keys)| keys.just_pressed(key)) {
        inspector.open = !inspector.open;
    }
}

pub(super) fn draw(world: &mut World) {
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    let Ok(context) = contexts.single_mut(world).map(|mut egui| egui.get_mut().clone()) else {
        return;
    };
    // What goes wrong while the window is hidden is there to read when it comes back.
    let Some((true, key)) = world.try_resource_scope(|world, mut inspector: Mut<Inspector>| {
        inspector.collect(world);
        (inspector.open, inspector.key)
    }) else {
        return;
    };
    let title = key.map_or("Inspector".into(), |key| format!("Inspector ({key:?} hides)"));
    let screen = context.content_rect();
    egui::Window::new(egui::RichText::new(title).size(14.0))
        .id(egui::Id::new("orrery inspector"))
        .anchor(egui::Align2::RIGHT_TOP, [-8.0, 8.0])
        .auto_sized()
        .show(&context, |ui| {
            ui.set_width(WINDOW_WIDTH);
            let height = (screen.height() - 64.0).max(64.0);
            egui::ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .show(ui, |ui| Inspector::show(ui, world));
        });
}
