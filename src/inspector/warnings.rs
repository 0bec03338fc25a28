//! Says when the scales will look or run badly, and what to change.

use super::{InspectedSky, search::name};
use crate::{clock::Speed, engine::Integrator, units::readable};

/// With fewer ticks or steps than this in an orbit, a body moves over 18° in each.
const FEWEST_PER_ORBIT: f64 = 20.0;
/// A real-time game has orbits of hours, so only one of over a day of game time counts as still.
const LONGEST_ORBIT: f64 = 86_400.0;
/// The near plane of Bevy's camera, and the distance from which the scene pulls bodies in.
const SCENE_SPAN: (f64, f64) = (0.1, 40_000.0);
/// Where the typical orbit spans more scene units than this, a view with a focus shows that alone.
const CLOSE_UP: f64 = 1000.0;
/// A body's step takes about a microsecond, so this many in a second fill a core.
const MOST_STEPS: f64 = 1e6;

pub(super) fn list(sky: &InspectedSky) -> Vec<String> {
    let mut warnings = Vec::new();
    let Some(scale) = sky.scale() else { return warnings };
    let warp = sky.clock.asked_warp();
    let typical = scale.period(sky.gravity.units());
    let own =
        sky.body().and_then(|it| Some((name(it), it.conic_around(sky.primary()?)?.period()?)));
    let (subject, shortest) = match own {
        Some((name, period)) if period < typical => (format!("The orbit of {name}"), period),
        _ => ("The typical orbit".into(), typical),
    };

    let close_up = (sky.view.as_ref())
        .is_some_and(|view| view.focus().is_some() && view.scale() * scale.length() > CLOSE_UP);
    let ticks = shortest / (warp * sky.clock.step().as_secs_f64());
    if ticks < FEWEST_PER_ORBIT {
        let ticks = readable::number(ticks);
        warnings.push(format!("{subject} takes {ticks} ticks, and will flicker. Lower the warp."));
    } else if warp > 0.0 && shortest / warp > LONGEST_ORBIT && !close_up {
        let time = readable::time(shortest / warp);
        warnings
            .push(format!("{subject} takes {time} to play, and will look still. Raise the warp."));
    }
    if let Integrator::Leapfrog { step } | Integrator::Tree { step, .. } = sky.gravity.integrator()
        && shortest / step.as_secs() < FEWEST_PER_ORBIT
    {
        let steps = readable::number(shortest / step.as_secs());
        warnings.push(format!("{subject} has {steps} steps, and will drift. Shorten the step."));
    }

    if let Some(view) = &sky.view {
        let span = view.scale() * scale.length();
        let drawn = format!("The typical orbit spans {} scene units", readable::number(span));
        if span < SCENE_SPAN.0 {
            warnings.push(format!("{drawn}, too few to see. Shorten the scene unit."));
        } else if span > SCENE_SPAN.1 && view.focus().is_none() {
            warnings.push(format!("{drawn}, too many to see whole. Lengthen the scene unit."));
        }
    }

    let speed = if let Speed::Factor(factor) = sky.clock.speed() { factor } else { 1.0 };
    let steps = sky.survey.step_rate * warp * speed;
    if steps > MOST_STEPS {
        let steps = readable::number(steps);
        warnings.push(format!("This takes {steps} steps a second, and may lag. Lower the warp."));
    }
    warnings
}
