use std::collections::{BTreeMap, BTreeSet};

use crate::engine::model::{BodyId, State};
use crate::engine::numeric::ExactSum;
use crate::units::WorldTime;

/// Who rides on whom, and what they add up to. It is kept up to date one body at a time, so that an
/// edit to one of many riders does not go over the others.
#[derive(Clone, Default)]
pub struct Riders {
    seats: BTreeMap<BodyId, Seat>,
    loads: BTreeMap<BodyId, Load>,
    /// Each rider that others are attached to, with each of those.
    mounted: BTreeSet<(BodyId, BodyId)>,
    /// The riders that wait to lift off.
    landed: BTreeSet<BodyId>,
}

/// What one rider has added to the lists and the sums.
#[derive(Clone, Copy)]
struct Seat {
    carrier: BodyId,
    mount: Option<BodyId>,
    /// Zero while it burns fuel.
    mass: f64,
    drag_area: f64,
}

/// All that rides on one carrier.
#[derive(Clone, Default)]
struct Load {
    riders: BTreeSet<BodyId>,
    /// The riders whose mass changes with time.
    burning: BTreeSet<BodyId>,
    /// Those with a rigid joint.
    joined: BTreeSet<BodyId>,
    mass: ExactSum,
    drag_area: ExactSum,
}

impl Riders {
    pub fn of(state: &State) -> Self {
        let mut riders = Self::default();
        for properties in state.all_properties().filter(|properties| properties.is_rider()) {
            riders.update(state, properties.id);
        }
        riders
    }

    /// Takes note of whether and how a body rides now.
    pub fn update(&mut self, state: &State, id: BodyId) {
        if let Some(seat) = self.seats.remove(&id)
            && let Some(load) = self.loads.get_mut(&seat.carrier)
        {
            load.riders.remove(&id);
            load.burning.remove(&id);
            load.joined.remove(&id);
            load.mass.add(-seat.mass);
            load.drag_area.add(-seat.drag_area);
            if load.riders.is_empty() {
                self.loads.remove(&seat.carrier);
            }
            seat.mount.map(|mount| self.mounted.remove(&(mount, id)));
            self.landed.remove(&id);
        }
        let Some(body) = state.body(id).filter(|body| body.properties.is_rider()) else { return };
        let (properties, Some(carrier)) = (&body.properties, body.segment.anchor) else { return };
        let burns = properties.is_burning();
        let mass =
            if burns { 0.0 } else { properties.mass_at(state.now, state.units).mass(state.units) };
        let seat = Seat {
            carrier,
            mount: properties.mount(),
            mass,
            drag_area: properties.whole_drag_area(),
        };
        let load = self.loads.entry(carrier).or_default();
        load.riders.insert(id);
        load.burning.extend(burns.then_some(id));
        load.joined.extend(properties.ship.is_joined.then_some(id));
        load.mass.add(mass);
        load.drag_area.add(seat.drag_area);
        self.mounted.extend(seat.mount.map(|mount| (mount, id)));
        self.landed.extend(properties.landed().map(|_| id));
        self.seats.insert(id, seat);
    }

    /// The indices of a carrier's riders.
    pub fn on(&self, state: &State, carrier: usize) -> Vec<usize> {
        let load = self.loads.get(&state.properties(carrier).id);
        load.iter().flat_map(|load| &load.riders).filter_map(|&id| state.index(id)).collect()
    }

    /// The indices of the riders that are attached to this rider itself.
    pub fn mounted_on(&self, state: &State, rider: usize) -> impl Iterator<Item = usize> {
        let id = state.properties(rider).id;
        let pairs = self.mounted.range((id, BodyId(0))..=(id, BodyId(u64::MAX)));
        pairs.filter_map(|pair| state.index(pair.1))
    }

    /// A rider's index, and those of all that would leave its carrier with it.
    pub fn stack(&self, state: &State, rider: usize) -> Vec<usize> {
        let (mut stack, mut done) = (vec![rider], 0);
        while let Some(&next) = stack.get(done) {
            stack.extend(self.mounted_on(state, next));
            done += 1;
        }
        stack
    }

    /// The riders of a carrier that have a rigid joint, to it or to another rider.
    pub fn joined_on(&self, carrier: BodyId) -> impl Iterator<Item = BodyId> {
        self.loads.get(&carrier).into_iter().flat_map(|load| &load.joined).copied()
    }

    #[inline]
    pub fn has_joined(&self, carrier: BodyId) -> bool {
        self.loads.get(&carrier).is_some_and(|load| !load.joined.is_empty())
    }

    pub fn landed(&self) -> impl Iterator<Item = BodyId> {
        self.landed.iter().copied()
    }

    /// The mass that a carrier carries at a time in its step.
    pub fn mass_on(&self, state: &State, carrier: BodyId, time: WorldTime) -> f64 {
        let Some(load) = self.loads.get(&carrier) else { return 0.0 };
        let burning = load.burning.iter().filter_map(|&id| state.body(id));
        let masses =
            burning.map(|body| body.properties.mass_at(time, state.units).mass(state.units));
        masses.fold(load.mass.value(), |sum, mass| sum + mass)
    }

    #[inline]
    pub fn drag_area_on(&self, carrier: BodyId) -> f64 {
        self.loads.get(&carrier).map_or(0.0, |load| load.drag_area.value())
    }
}
