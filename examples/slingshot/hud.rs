//! The score, and a line of advice.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiPrimaryContextPass,
    egui::{self, Align2, Color32, RichText},
};

use crate::rules::{self, Phase, Racer, Records, Run, STARS};

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show_score).add_systems(Update, retry_on_key);
}

fn retry_on_key(keys: Res<ButtonInput<KeyCode>>, mut commands: Commands) {
    if keys.just_pressed(KeyCode::KeyR) {
        commands.queue(rules::retry);
    }
}

pub fn corner(context: &egui::Context, name: &str, align: Align2, add: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::new(name)).anchor(align, -16.0 * align.to_sign());
    area.show(context, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.style_mut().override_font_id = Some(egui::FontId::proportional(17.0));
        ui.style_mut().interaction.selectable_labels = false;
        ui.visuals_mut().override_text_color = Some(Color32::LIGHT_GRAY);
        add(ui);
    });
}

fn ghost_label(ui: &mut egui::Ui, racer: Racer, text: &str) {
    let [red, green, blue] = racer.color().to_srgba().to_u8_array_no_alpha();
    ui.colored_label(Color32::from_rgb(red, green, blue), text);
}

fn show_score(mut contexts: EguiContexts, run: Res<Run>, records: Res<Records>) -> Result {
    let context = contexts.ctx_mut()?;
    let headline = match run.phase {
        Phase::Aiming => "Reach the green goal".into(),
        Phase::Flying => format!("{} points", run.score()),
        Phase::Won => format!("Goal! {} points", run.score()),
        Phase::Crashed => "Crashed".into(),
        Phase::Lost => "Lost in space".into(),
    };
    corner(context, "score", Align2::LEFT_TOP, |ui| {
        ui.label(RichText::new(headline).size(28.0).color(Color32::WHITE));
        let stars = run.stars.iter().filter(|&&taken| taken).count();
        ui.label(format!("{stars} of {} stars, {:.1} s", STARS.len(), run.seconds));
        if let Some((score, _)) = records.best {
            ghost_label(ui, Racer::Best, &format!("Best: {score} points"));
        }
        if records.rival.is_some() {
            ghost_label(ui, Racer::Rival, "A rival flies with you");
        }
    });
    let advice = match run.phase {
        Phase::Aiming => "Pull the white ship back and let go. Drag the planets to bend its path.",
        Phase::Flying => "Drag a planet to steer. R starts again.",
        _ => "Click or press R to try again.",
    };
    corner(context, "advice", Align2::CENTER_BOTTOM, |ui| drop(ui.label(advice)));
    Ok(())
}
