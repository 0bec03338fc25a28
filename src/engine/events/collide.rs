//! What an impact does.

use bevy::math::DVec3;

use super::{CollisionRule, EventKind};
use crate::{
    engine::{BodyMass, Engine, record::Drive},
    orbit::StateVector,
};

/// A rebound that would part two bodies by less than this share of their size ends the bouncing.
/// That is 6 mm on Earth.
const SETTLED_HEIGHT: f64 = 1e-9;
/// A rebound below this share of the speeds involved is rounding noise.
const SETTLED_SPEED: f64 = 1e-12;

impl Engine {
    /// Reports that two bodies touch now, and lets them merge or bounce.
    pub(super) fn collide(&mut self, a: usize, b: usize) {
        if self.root(a) == self.root(b) {
            return;
        }
        let rank = |index: usize| {
            let properties = self.properties(index);
            (properties.attracts, self.mass(index), properties.radius, usize::MAX - index)
        };
        let (light, heavy) = if rank(a) < rank(b) { (a, b) } else { (b, a) };
        let gap = self.state_around(light, Some(self.properties(heavy).id));
        let normal = gap.position.normalize_or(DVec3::X);
        match self.state.collisions {
            // Another impact at this instant has already parted them.
            CollisionRule::Bounce(_) if gap.velocity.dot(normal) > 1e-9 * gap.velocity.length() => {
            }
            rule => {
                self.report(EventKind::Impact, light, Some(heavy));
                match rule {
                    CollisionRule::Merge => self.merge(light, heavy, gap),
                    CollisionRule::Bounce(restitution) => {
                        self.bounce(light, heavy, gap, normal, restitution)
                    }
                    CollisionRule::Ignore | CollisionRule::Report => {}
                }
            }
        }
    }

    fn merge(&mut self, light: usize, heavy: usize, gap: StateVector) {
        self.report(EventKind::Merge, light, Some(heavy));
        let (carrier, units) = (self.root(heavy), self.state.units);
        let (added, own) = (self.mass(light), self.mass(heavy));
        let share = self.recoil(carrier, added).unwrap_or(0.5);
        let to_centre = if carrier == heavy { gap.position * share } else { DVec3::ZERO };
        self.nudge(carrier, StateVector::new(to_centre, gap.velocity * share));

        let (lost, kept) = (self.properties(light), self.properties(heavy));
        let mass = match kept.mass {
            // A ship adds nothing that a planet's mass could hold, and so must not cut its step.
            _ if own + added == own => None,
            BodyMass::Gm(gm) if kept.attracts => {
                Some(BodyMass::Gm(gm + lost.mass_at(self.state.now, units).gm(units)))
            }
            _ => Some(BodyMass::Mass(own + added)),
        };
        let cube = |radius: f64| radius * radius * radius;
        let volume = cube(kept.radius) + cube(lost.radius);
        // Nor does such a ship swell the planet, whose bulge and air follow its radius.
        let same_size = volume == cube(kept.radius) || (mass.is_none() && kept.attracts);
        let radius = if same_size { kept.radius } else { libm::cbrt(volume) };
        let mut properties = kept.clone();
        if let Some(mass) = mass {
            properties.settle_mass(self.state.now, units);
            // The wreck is no fuel.
            properties.controls.dry_mass += added;
            properties.mass = mass;
        }
        properties.radius = radius;
        self.replace_properties(heavy, properties);
        self.despawn(light);
    }

    fn bounce(
        &mut self,
        light: usize,
        heavy: usize,
        gap: StateVector,
        normal: DVec3,
        restitution: f64,
    ) {
        let (first, second) = (self.root(light), self.root(heavy));
        // The second is the one that yields less, and carries the other if they settle.
        let (first, second, normal) =
            match [first, second].map(|index| self.properties(index).is_movable()) {
                [false, false] => return,
                [true, true]
                    if self.properties(first).attracts && !self.properties(second).attracts =>
                {
                    (second, first, -normal)
                }
                [false, true] => (second, first, -normal),
                [true, _] => (first, second, normal),
            };
        let closing = gap.velocity.dot(normal).abs();
        let (distance, rebound) = (gap.position.length(), closing * restitution);
        let sliding = (gap.velocity.length_squared() - closing * closing).max(0.0);
        let pull =
            (self.acceleration(second) - self.acceleration(first)).dot(normal) - sliding / distance;
        let speed =
            |index: usize| self.absolute(&self.state.bodies[index]).velocity.value().length();
        let settles = rebound * rebound <= 2.0 * pull * SETTLED_HEIGHT * distance
            || rebound <= SETTLED_SPEED * (speed(first) + speed(second));

        if !settles {
            let share = self.recoil(second, self.laden_mass(first, self.state.now)).unwrap_or(0.5);
            let change = normal * (closing + rebound);
            self.nudge(second, StateVector::new(DVec3::ZERO, change * -share));
            self.nudge(first, StateVector::new(DVec3::ZERO, change * (1.0 - share)));
        } else if self.properties(second).attracts || !self.properties(first).attracts {
            self.dock(first, second);
        } else {
            // A body that attracts cannot ride on one that does not, so it takes that one's motion.
            let velocity = self.state_around(second, Some(self.properties(first).id)).velocity;
            self.nudge(first, StateVector::new(DVec3::ZERO, velocity));
            let mut properties = self.properties(first).clone();
            properties.drive = Drive::Kinematic { goal: None };
            self.replace_properties(first, properties);
        }
    }
}
