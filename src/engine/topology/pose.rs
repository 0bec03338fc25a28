//! Where a body points and where it is, when it tumbles, follows a rotation model, holds a direction
//! or is joined to others.
//!
//! A body's `Attitude` is a steady spin, and its segment is that of a centre of mass. Both are exact
//! for most bodies. The functions here are exact for all.

use bevy::math::{DQuat, DVec3};

use crate::engine::model::ship::{Bearings, Held, Hold, Turning};
use crate::engine::model::{
    Attitude, Body, BodyId, Drive, Figure, FrameAxes, Rotation, Segment, State, System, locked_axes,
};
use crate::engine::numeric::{CompensatedState, rotation_vector};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The spin of a hold is its turn over this share of the time in which it could turn by a radian.
const MOMENT: f64 = 1e-5;

/// A rider's carrier, if that does not spin steadily.
#[inline]
fn turning_carrier<'a>(state: &'a State, body: &Body) -> Option<&'a Body> {
    let carrier = state.body(body.segment.anchor.filter(|_| body.properties.is_rider())?)?;
    (!carrier.properties.spins_steadily()).then_some(carrier)
}

/// The rotation from a rider's axes to those of its carrier.
pub fn seat_turn(rider: &Body, carrier: &Body) -> DQuat {
    carrier.attitude.at(rider.attitude.since).conjugate() * rider.attitude.orientation
}

/// A body's orientation and spin at a time in its step.
#[inline]
pub fn axes(state: &State, body: &Body, time: WorldTime) -> FrameAxes {
    match &body.properties.ship.turning {
        Turning::Steady if body.properties.rotation.is_none() => match turning_carrier(state, body)
        {
            Some(carrier) => {
                let FrameAxes { orientation, spin } = own_axes(state, carrier, time);
                FrameAxes { orientation: orientation * seat_turn(body, carrier), spin }
            }
            None => body.attitude.axes_at(time),
        },
        _ => own_axes(state, body, time),
    }
}

/// The same for a body that rides on nothing.
fn own_axes(state: &State, body: &Body, time: WorldTime) -> FrameAxes {
    match &body.properties.ship.turning {
        Turning::Steady => match body.properties.rotation {
            None => body.attitude.axes_at(time),
            Some(Rotation::Model(ref model)) => model.axes_at(time.as_secs()),
            Some(Rotation::Locked { to, is_reversed }) => {
                locked(state, body, (to, is_reversed), time)
                    .unwrap_or_else(|| body.attitude.axes_at(time))
            }
        },
        Turning::Rotor(rotor) => rotor.axes_at(&body.attitude, time),
        Turning::Held(held) => held_axes(state, body, held, time),
    }
}

/// The axes of a body that is tidally locked to another. Outside their steps it spins steadily.
fn locked(
    state: &State,
    body: &Body,
    (to, is_reversed): (BodyId, bool),
    time: WorldTime,
) -> Option<FrameAxes> {
    let partner = state.body(to)?;
    // A system stands for its members, whose steps are shorter than those around it.
    let seen_from = |own: &Segment, other: &Segment| {
        let is_shared =
            |system: &&System| state.systems_around(other).any(|it| it.head == system.head);
        state.systems_around(own).take_while(|it| !is_shared(it)).last().map(|it| it.head)
    };
    let segment = |own, other| {
        let system = seen_from(own, other).and_then(|head| state.system_index(head));
        system.map_or(own, |system| &state.systems[system].segment)
    };
    let (own, since, toward);
    if body.segment.anchor == Some(to) {
        own = &body.segment;
        since = time.min(own.end()).max(own.start);
        toward = StateVector::default() - own.at(since).value();
    } else {
        own = segment(&body.segment, &partner.segment);
        let theirs = segment(&partner.segment, &body.segment);
        since =
            time.min(own.end().min(theirs.end()).max(state.now)).max(own.start).max(theirs.start);
        toward = state.between(theirs, own, since).value();
    }
    let natural = || body.properties.pull(state.units) + partner.properties.pull(state.units);
    let own_gm = body.properties.own_gm().filter(|_| body.properties.rails_parent() == Some(to));
    let FrameAxes { orientation, spin } =
        locked_axes(toward, own_gm.unwrap_or_else(natural), is_reversed)?;
    Some(Attitude { since, orientation, spin }.axes_at(time))
}

/// A steady spin that is a planet's own at `time`, for what needs its air or its ground for a short while.
#[inline]
pub fn steady(state: &State, body: &Body, time: WorldTime) -> Attitude {
    if body.properties.rotation.is_none() {
        return body.attitude;
    }
    let FrameAxes { orientation, spin } = own_axes(state, body, time);
    Attitude { since: time, orientation, spin }
}

/// A body's whole bulge as it is now: that of its J2, or else that of its gravity field.
pub fn figure(state: &State, body: &Body) -> Option<Figure> {
    body.properties.figure().or_else(|| {
        let field = body.properties.field.as_ref()?;
        let pole = axes(state, body, state.now).orientation * DVec3::Z;
        Some(Figure { strength: 1.5 * field.bulge(), pole, core: field.core * field.core })
    })
}

/// A craft's axes under a hold.
pub fn held_axes(state: &State, body: &Body, held: &Held, time: WorldTime) -> FrameAxes {
    let mut bearings = bearings(state, body, (held.hold, held.around), time);
    if let Some(sight) = held.sight.filter(|_| bearings.toward == StateVector::default()) {
        // The target is gone.
        bearings.toward = sight.at(time);
    }
    let axes = held.axes(&bearings);
    let (error, slewing) = held.slew.map(|slew| slew.at(time)).unwrap_or_default();
    let orientation = axes * held.turn * error;
    if held.frozen.is_some() || matches!(held.hold, Hold::Fixed(_)) {
        return FrameAxes { orientation, spin: orientation * slewing };
    }

    let StateVector { position, velocity } = bearings.state;
    let primary = held.around.and_then(|id| state.body(id));
    let (gm, near) =
        (primary.map_or(0.0, |it| it.properties.pull(state.units)), position.length_recip());
    let mut gain =
        if near.is_finite() { position * (-gm * near * near * near) } else { DVec3::ZERO };
    if let Some(firing) = &body.properties.ship.firing {
        let mass = body.properties.mass_at(time, state.units).mass(state.units);
        gain += orientation * firing.output.at(0.0)[0] / mass;
    }
    let rate = |change: DVec3, of: DVec3| change.length_squared() / of.length_squared();
    let moving = held.hold.moving(&bearings).map_or(0.0, |it| rate(gain, it.velocity));
    let toward = rate(bearings.toward.velocity, bearings.toward.position);
    let seconds = MOMENT / rate(velocity, position).max(moving).max(toward).sqrt();
    bearings.state = StateVector::new(position + velocity * seconds, velocity + gain * seconds);
    bearings.toward.position += bearings.toward.velocity * seconds;
    let turn = rotation_vector(held.axes(&bearings) * axes.conjugate()) / seconds;
    let spin = if turn.is_finite() { turn } else { DVec3::ZERO };
    FrameAxes { orientation, spin: spin + orientation * slewing }
}

/// What the axes of a hold around a primary are made from.
pub fn bearings(
    state: &State,
    body: &Body,
    (hold, around): (Hold, Option<BodyId>),
    time: WorldTime,
) -> Bearings {
    let (segment, primary) = (&body.segment, around.and_then(|id| state.body(id)));
    let own = match primary {
        _ if matches!(hold, Hold::Fixed(_)) => return Bearings::default(),
        Some(primary) if segment.anchor != around => state.between(segment, &primary.segment, time),
        _ => state.place(segment, around, time),
    };
    let target = hold.target().and_then(|id| state.body(id));
    let toward = target.map(|target| state.between(&target.segment, segment, time).value());
    Bearings {
        state: own.value(),
        toward: toward.unwrap_or_default(),
        ..ground(state, primary, hold, time)
    }
}

/// The part of those that is the primary's own.
pub fn ground(state: &State, primary: Option<&Body>, hold: Hold, time: WorldTime) -> Bearings {
    let ground = primary.map(|primary| steady(state, primary, time));
    let tilted = ground.filter(|_| matches!(hold, Hold::Horizon(_)));
    Bearings {
        spin: ground.map_or(DVec3::ZERO, |ground| ground.spin),
        pole: tilted.map_or(DVec3::Z, |ground| ground.at(time) * DVec3::Z),
        ..Bearings::default()
    }
}

/// The body on whose segment this one's place is best built, and its state from there.
/// `None` if its own segment is exact.
#[inline]
pub fn offset<'a>(
    state: &'a State,
    body: &'a Body,
    time: WorldTime,
) -> Option<(&'a Body, StateVector)> {
    let (carrier, lever) = (turning_carrier(state, body), body.properties.ship.lever);
    if carrier.is_none() && lever == DVec3::ZERO {
        return None;
    }
    let own = axes(state, body, time);
    let mut position = own.orientation * lever;
    if let (Some(carrier), Drive::Carried { offset, .. }) = (carrier, body.properties.drive) {
        position += own.orientation * (seat_turn(body, carrier).conjugate() * offset);
    }
    Some((carrier.unwrap_or(body), StateVector::new(position, own.spin.cross(position))))
}

/// A body's present state in world space.
#[inline]
pub fn absolute(state: &State, body: &Body) -> CompensatedState {
    match offset(state, body, state.now) {
        Some((base, offset)) => state.absolute(base) + offset.into(),
        None => state.absolute(body),
    }
}

/// A body's present state relative to another.
pub fn relative(state: &State, id: BodyId, origin: BodyId) -> Option<StateVector> {
    let offset =
        |id| offset(state, state.body(id)?, state.now).map(|it| (it.0.properties.id, it.1));
    match (offset(id), offset(origin)) {
        (None, None) => state.relative(id, origin),
        (own, theirs) => {
            let none = StateVector::default();
            let ((id, own), (origin, theirs)) =
                (own.unwrap_or((id, none)), theirs.unwrap_or((origin, none)));
            Some(state.relative(id, origin)? + own - theirs)
        }
    }
}
