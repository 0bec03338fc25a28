//! Choosing how an assembly turns: freely, under torque, or onto a hold.

use bevy::math::{DQuat, DVec3};

use crate::engine::edit::Editor;
use crate::engine::edit::attitude::{set_attitude, set_rotation};
use crate::engine::forces::{Frozen, LocalForces, Push, weather};
use crate::engine::model::ship::{Held, Hold, NOSE, Principal, Rotor, Sight, Slew, Turning};
use crate::engine::model::{FrameAxes, Segment};
use crate::engine::numeric::{rotation_vector, shortest_arc};
use crate::engine::reports::Trouble;
use crate::engine::topology::assembly::Member;
use crate::engine::topology::{Assembly, World, pose, primaries};
use crate::orbit::Aim;
use crate::units::WorldTime;

/// While fuel that is off the centre burns, the inertia is found anew for each such share of the mass.
const MASS_SHARE: f64 = 0.005;

/// In rad/s, about five turns a second. No torque spins a craft up beyond this, and at twice this
/// none acts at all, so that time keeps moving.
const FASTEST: f64 = 30.0;

/// In rad/s². A torque that would give more is cut down to this.
const SHARPEST: f64 = 1e4;

/// A craft within this many radians of its hold, and this many rad/s, needs no slew.
const SETTLED: f64 = 1e-7;

/// The radians by which thrust may miss a target, because the step takes that to keep its velocity.
const SIGHTING_ERROR: f64 = 1e-4;

/// The least seconds before anything here is worked out anew, other than at the end of a slew.
const SHORTEST_SPAN: f64 = 0.01;

/// The seconds after which a hold that leads away from rest follows the velocity again.
const THAW: f64 = 1.0;

/// What an assembly with inertia can do about its turning now. Torques are in the lead's axes.
struct Dynamics {
    inertia: Principal,
    wheels: f64,
    thrusters: f64,
    /// The torque of the running engines.
    disturbance: DVec3,
    /// The seconds for which all of these hold.
    lifetime: f64,
}

impl Dynamics {
    fn of(world: &World, assembly: &Assembly, time: WorldTime) -> Option<Self> {
        let (inertia, (wheels, thrusters)) = (assembly.inertia(time)?, assembly.authority(time));
        let lead = assembly.members[0].index;
        let pressure = primaries::primary(world, lead).map_or(0.0, |primary| {
            let planet = &world.bodies[primary];
            let position = world.state_around(lead, Some(planet.properties.id)).position;
            weather(
                (&planet.properties, &pose::steady(world, planet, world.now)),
                (world.now, world.units),
                position,
            )
            .1
        });
        let flow = if assembly.is_spread() { assembly.flow() } else { 0.0 };
        let lifetime = (MASS_SHARE * assembly.bulk(time).mass / flow).max(SHORTEST_SPAN);
        let lifetime = if flow > 0.0 { lifetime } else { f64::INFINITY };
        Some(Self {
            inertia,
            wheels,
            thrusters,
            disturbance: assembly.engine_torque(time, pressure),
            lifetime,
        })
    }

    /// The torque that is left once the engines' is met.
    fn spare(&self) -> f64 {
        self.wheels + self.thrusters - self.disturbance.length()
    }

    /// The share of the thrusters' torque that giving this much takes.
    fn duty(&self, torque: f64) -> f64 {
        if self.thrusters > 0.0 {
            ((torque - self.wheels) / self.thrusters).clamp(0.0, 1.0)
        } else {
            0.0
        }
    }
}

fn after(now: WorldTime, seconds: f64) -> WorldTime {
    if seconds < 1e18 {
        now + WorldTime::from_secs(seconds).max(WorldTime::from_attos(1))
    } else {
        WorldTime::MAX
    }
}

/// Whether a body's forces depend on where it points.
fn is_coupled(world: &World, lead: usize) -> bool {
    let mut segment = world.bodies[lead].segment;
    segment = Segment::new(world.now, segment.anchor, segment.at(world.now));
    world.reanchor(&mut segment, primaries::primary_id(world, lead));
    LocalForces::of(world, lead, &segment).is_some_and(|forces| forces.turns())
}

/// Brings the turning of an assembly in line with its orders.
pub fn steer(editor: &mut Editor, lead: usize) {
    let (world, now, body) = (&*editor.world, editor.world.now, &editor.world.bodies[lead]);
    if body.properties.is_rider() {
        return;
    }
    let assembly = Assembly::of(world, lead);
    let has_inertia = assembly.inertia(now).is_some();
    let sticks =
        assembly.members.iter().map(|it| it.turn * world.properties(it.index).ship.steering.turn());
    let stick = sticks.sum::<DVec3>().clamp(DVec3::NEG_ONE, DVec3::ONE);
    // In a local frame the game's own physics turns the craft.
    let orders = assembly
        .orders()
        .filter(|_| world.frame_of(body).is_none() && !(has_inertia && stick != DVec3::ZERO));
    let old = body.properties.ship.turning;
    let is_in_force = match (old, orders) {
        _ if old.until() <= now => false,
        (Turning::Steady, None) => !has_inertia,
        (Turning::Rotor(rotor), None) => has_inertia && rotor.until == WorldTime::MAX,
        (Turning::Held(held), Some((pilot, hold))) => {
            let is_timed = held.until < WorldTime::MAX;
            (held.hold, held.pilot, held.around)
                == (hold, world.properties(pilot.index).id, primaries::primary_id(world, lead))
                && (held.frozen.is_none() || is_coupled(world, lead))
                && (held.sight.is_none() || is_timed || !is_coupled(world, lead))
        }
        _ => false,
    };
    drop(assembly);
    if is_in_force {
        return;
    }
    // A craft that is joined to it may have brought inertia or a hold.
    set_rotation(editor, lead, None).ok();
    let spin = (!has_inertia && orders.is_none()).then_some(DVec3::ZERO);
    set_attitude(editor, lead, None, spin.filter(|_| matches!(old, Turning::Held(_))));

    let (world, assembly) = (&*editor.world, Assembly::of(editor.world, lead));
    let dynamics = Dynamics::of(world, &assembly, now);
    let held = orders.and_then(|orders| engage(world, lead, orders, dynamics.as_ref()));
    if let Some(dynamics) = dynamics.as_ref().filter(|it| orders.is_some() && it.spare() <= 0.0)
        && editor.reports.blamed.insert(world.properties(lead).id)
    {
        let (body, label) = (world.properties(lead).id, world.properties(lead).label());
        let (torque, needed) =
            (dynamics.wheels + dynamics.thrusters, dynamics.disturbance.length());
        editor.reports.troubles.push(Trouble::CannotHold { body, label, torque, needed });
    }
    let turning = match (held, dynamics) {
        (Some(held), _) => Turning::Held(held),
        (None, Some(dynamics)) => {
            Turning::Rotor(rotor(world, &assembly, &dynamics, stick, orders.is_some()))
        }
        (None, None) => return,
    };
    drop(assembly);
    editor.world.bodies[lead].properties.ship.turning = turning;
}

/// The hold from the present attitude, unless the assembly lacks the torque for it.
fn engage(
    world: &World,
    lead: usize,
    (pilot, hold): (Member, Hold),
    dynamics: Option<&Dynamics>,
) -> Option<Held> {
    let (body, now, around) = (&world.bodies[lead], world.now, primaries::primary_id(world, lead));
    let FrameAxes { orientation, spin } = body.attitude.axes_at(now);
    let bearings = pose::bearings(world, body, (hold, around), now);
    let axes = hold.axes(&bearings);
    let settled =
        shortest_arc(orientation * pilot.turn * NOSE, axes * hold.components().normalize())
            * orientation;
    let sight = hold.target().map(|_| Sight { time: now, toward: bearings.toward });
    let (pilot, turn) =
        (world.properties(pilot.index).id, (axes.conjugate() * settled).normalize());
    let mut held = Held {
        hold,
        pilot,
        around,
        turn,
        slew: None,
        sight,
        frozen: None,
        duty: 0.0,
        until: WorldTime::MAX,
    };

    if sight.is_some() && is_coupled(world, lead) {
        let (distance, near) =
            (bearings.toward.position.length(), bearings.state.position.length());
        let gm =
            around.and_then(|id| world.body(id)).map_or(0.0, |it| it.properties.pull(world.units));
        let tide = gm / (near * near) * (3.0 * distance / near).min(2.0);
        let bend = Push::of(world, lead).greatest() / world.laden_mass(lead, now) + tide.max(0.0);
        held.until = after(now, (SIGHTING_ERROR * distance / bend).sqrt().max(SHORTEST_SPAN));
    }
    let Some(dynamics) = dynamics else { return Some(held) };
    let spare = dynamics.spare().min(SHARPEST * dynamics.inertia.moments.min_element());
    let error = rotation_vector(settled.conjugate() * orientation);
    let drift = orientation.conjugate() * (spin - pose::held_axes(world, body, &held, now).spin);
    if spare <= 0.0 {
        return None;
    } else if error.length() > SETTLED || drift.length() > SETTLED {
        let slew = Slew::new(now, (error, drift), &dynamics.inertia, spare)?;
        (held.slew, held.until) = (Some(slew), held.until.min(after(now, slew.seconds())));
    }
    if dynamics.disturbance != DVec3::ZERO {
        held.until = held.until.min(after(now, dynamics.lifetime));
    }
    held.duty = dynamics.duty(dynamics.disturbance.length() + held.slew.map_or(0.0, |_| spare));
    Some(held)
}

/// The turning under the engines' torque and the stick's, or else under all the torque that can
/// be spared to brake.
fn rotor(
    world: &World,
    assembly: &Assembly,
    dynamics: &Dynamics,
    stick: DVec3,
    brakes: bool,
) -> Rotor {
    let attitude = &world.bodies[assembly.members[0].index].attitude;
    let spin = attitude.orientation.conjugate() * attitude.spin;
    let under = |dynamics: &Dynamics| {
        let Dynamics { inertia, disturbance, .. } = *dynamics;
        let (momentum, most) = (inertia.times(spin), dynamics.wheels + dynamics.thrusters);
        let mut torque = match dynamics.spare() {
            _ if !brakes => disturbance + stick * dynamics.wheels,
            spare if spare > 0.0 => momentum.normalize_or_zero() * -spare,
            _ => disturbance - disturbance.normalize_or_zero() * most,
        };
        torque *= (SHARPEST / inertia.solve(torque).length()).min(1.0);
        let pace = spin.length() * inertia.wildness();
        if pace > 2.0 * FASTEST || (pace > FASTEST && torque.dot(spin) >= 0.0) {
            torque = DVec3::ZERO;
        }
        let duty = if brakes && torque != DVec3::ZERO { dynamics.duty(most) } else { 0.0 };
        let rotor = Rotor { inertia, torque, duty, until: WorldTime::MAX };
        let seconds = match torque {
            DVec3::ZERO => dynamics.lifetime,
            _ if brakes && dynamics.spare() > 0.0 => {
                let stop = (momentum.length() / torque.length() / 2.0).max(SHORTEST_SPAN);
                rotor.span(spin.length()).min(stop).min(dynamics.lifetime)
            }
            _ => rotor.span(spin.length()).min(dynamics.lifetime),
        };
        Rotor { until: after(world.now, seconds), ..rotor }
    };
    let first = under(dynamics);
    // The values at the middle of the span leave an error of its square.
    let middle = world.now + WorldTime::from_attos((first.until - world.now).as_attos() / 2);
    let later =
        dynamics.lifetime.is_finite().then(|| Dynamics::of(world, assembly, middle)).flatten();
    later.map_or(first, |later| {
        let rotor = under(&later);
        Rotor { until: rotor.until.min(first.until), ..rotor }
    })
}

/// Keeps the directions that a step has just fixed.
pub fn freeze(editor: &mut Editor, lead: usize, frozen: Frozen) {
    if let Some(state) = frozen.burns {
        for index in Assembly::of(editor.world, lead).indices() {
            if let Some(burn) = &mut editor.world.bodies[index].properties.controls.burn
                && let (aim @ Aim::Orbital(_), None) = (burn.thrust.direction(), burn.held)
            {
                burn.held = Some(aim.in_world(state, DQuat::IDENTITY));
            }
        }
    }
    let now = editor.world.now;
    if frozen.hold.is_some()
        && let Turning::Held(held) = &mut editor.world.bodies[lead].properties.ship.turning
    {
        held.frozen = frozen.hold;
        if held.hold.components().x >= 0.0 {
            held.until = held.until.min(after(now, THAW));
        }
        editor.set_alarm(lead);
    }
}
