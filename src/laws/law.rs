//! What a game declares.

use core::fmt;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::barrier::Sampler;
use super::code::{self, Code};
use super::error::Cause;
use super::value::ValueType;
use crate::{engine::EventKind, units::WorldTime};

/// When a law runs. A period of ticks or world time starts when the law is added or switched on.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Every {
    /// In each tick, after the bodies have moved and before `TickSystems::React`.
    Tick,
    /// Like [`Self::Tick`], in one tick of this many.
    Ticks(u32),
    /// At exact world times, as often in a tick as it takes, so that the warp changes nothing.
    WorldSeconds(f64),
    /// At most once a frame, also while paused. For display only.
    RealSeconds(f64),
    /// Once at the start, and then as soon as an input has changed.
    Change,
    /// At the exact time of each event of this kind, which [`LawRun`](super::LawRun) holds.
    Event(EventKind),
}

/// Where a law does its work.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub enum LawKind {
    /// On the main thread. See [`Law::new`].
    Immediate,
    /// In the background, never waited for. See [`Law::undersampled`].
    Undersampled,
    /// In the background, with this many world seconds to finish. See [`Law::back_synchronised`].
    BackSynchronised(f64),
}

/// A Bevy system with a name, a rate, and the values that it reads and writes.
///
/// Use a law for a rule that must give the same result at any warp, such as life support or an economy. An
/// ordinary system runs once a tick, and at a high warp one tick may cover a day. A law on
/// [`Every::WorldSeconds`] runs at exact world times instead, as often as it falls due within the tick.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// #[derive(Resource)]
/// struct Oxygen(f64);
///
/// fn breathe(run: Res<LawRun>, mut oxygen: ResMut<Oxygen>) {
///     oxygen.0 -= 1e-5 * run.delta_secs();
/// }
///
/// App::new().add_law(Law::new("breathe", Every::WorldSeconds(60.0), breathe).adds_to::<Oxygen>());
/// ```
///
/// A value is a type of resource or component. Laws that are due together run in the order that
/// their values flow, whatever the order that they were added in.
///
/// For work that takes too long for a tick, see [`Self::undersampled`] and [`Self::back_synchronised`]. See
/// [Laws](crate::manual::laws) in the manual.
pub struct Law {
    pub(super) declared: Declaration<ValueType>,
    pub(super) code: Box<dyn Code>,
    pub(super) on: bool,
}

impl fmt::Debug for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Law")
            .field("name", &self.declared.name)
            .field("every", &self.declared.every)
            .finish_non_exhaustive()
    }
}

/// A law without its code. `V` is a value's type, or once the law is added, its index.
#[derive(Clone)]
pub(super) struct Declaration<V = usize> {
    pub name: Arc<str>,
    pub every: Every,
    pub kind: LawKind,
    /// With a sampler where the input is matched by its timestamps.
    pub inputs: Vec<(V, Option<Sampler>)>,
    pub outputs: Vec<(V, Write)>,
    pub overrides: Vec<Arc<str>>,
    pub waits_for_all: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Write {
    Set,
    Add,
}

impl Law {
    fn with(name: &str, every: Every, kind: LawKind, code: Box<dyn Code>) -> Self {
        let declared = Declaration { name: name.into(), every, kind, ..default() };
        Self { declared, code, on: true }
    }

    /// A law that runs a system. The name is unique, and is stored in saves and replays.
    pub fn new<M>(name: &str, every: Every, system: impl IntoSystem<(), (), M>) -> Self {
        Self::with(name, every, LawKind::Immediate, code::immediate(system))
    }

    /// A slow law that never holds up a tick, for display or advice.
    ///
    /// The system `gather` copies out the input, or gives `None` if there is nothing to do.
    /// `compute` runs in the background, and the system `apply` gets its result in the first frame
    /// after that. Samples that fall due meanwhile are skipped, and the newest input is taken next.
    pub fn undersampled<I: Send + 'static, O: Send + 'static, G, A>(
        name: &str,
        every: Every,
        gather: impl IntoSystem<(), Option<I>, G>,
        compute: impl Fn(I) -> O + Send + Sync + 'static,
        apply: impl IntoSystem<In<O>, (), A>,
    ) -> Self {
        let compute = move |input: &mut Option<I>| input.take().map(&compute);
        Self::with(name, every, LawKind::Undersampled, code::slow(gather, compute, apply, None))
    }

    /// As [`Self::undersampled`], for work that must not hold up frames where there are no threads,
    /// as in a browser.
    ///
    /// `slice` is called until it gives the result. It should do a millisecond of work or less, and
    /// keep its progress in the input.
    pub fn undersampled_in_slices<I: Send + 'static, O: Send + 'static, G, A>(
        name: &str,
        every: Every,
        gather: impl IntoSystem<(), Option<I>, G>,
        slice: impl Fn(&mut I) -> Option<O> + Send + Sync + 'static,
        apply: impl IntoSystem<In<O>, (), A>,
    ) -> Self {
        let compute = move |input: &mut Option<I>| slice(input.as_mut()?);
        Self::with(name, every, LawKind::Undersampled, code::slow(gather, compute, apply, None))
    }

    /// A slow law that is part of the simulation.
    ///
    /// It is made like an [undersampled](Self::undersampled) one, but skips no input, and `apply`
    /// runs exactly `delay` world seconds after `gather`. The run waits there if it must, so the
    /// outcome does not depend on the machine. A save holds the inputs still being worked on, so
    /// they should name bodies by `BodyId` and not by entity.
    pub fn back_synchronised<I, O: Send + 'static, G, A>(
        name: &str,
        every: Every,
        delay: f64,
        gather: impl IntoSystem<(), Option<I>, G>,
        compute: impl Fn(I) -> O + Send + Sync + 'static,
        apply: impl IntoSystem<In<O>, (), A>,
    ) -> Self
    where
        I: Serialize + DeserializeOwned + Send + 'static,
    {
        let compute = move |input: &mut Option<I>| input.take().map(&compute);
        let code = code::slow(gather, compute, apply, Some(code::Storage::new()));
        Self::with(name, every, LawKind::BackSynchronised(delay), code)
    }

    /// As [`Self::back_synchronised`], with its work cut up as for [`Self::undersampled_in_slices`].
    /// Slices that are left when the result is due are done at once.
    pub fn back_synchronised_in_slices<I, O: Send + 'static, G, A>(
        name: &str,
        every: Every,
        delay: f64,
        gather: impl IntoSystem<(), Option<I>, G>,
        slice: impl Fn(&mut I) -> Option<O> + Send + Sync + 'static,
        apply: impl IntoSystem<In<O>, (), A>,
    ) -> Self
    where
        I: Serialize + DeserializeOwned + Send + 'static,
    {
        let compute = move |input: &mut Option<I>| slice(input.as_mut()?);
        let code = code::slow(gather, compute, apply, Some(code::Storage::new()));
        Self::with(name, every, LawKind::BackSynchronised(delay), code)
    }

    /// Declares a resource or a component as an input. The law runs after those that write it.
    pub fn reads<T: Component>(mut self) -> Self {
        self.declared.inputs.push((ValueType::of::<T>(), None));
        self
    }

    /// Declares an input that is matched with the law's other such inputs by its timestamps.
    ///
    /// The law waits for a new value of each, and finds in [`Matched<T>`](super::Matched) those
    /// recent ones whose timestamps lie closest together.
    pub fn reads_closest<T: Resource + Serialize + DeserializeOwned>(mut self) -> Self {
        self.declared.inputs.push((ValueType::of::<T>(), Some(Sampler::of::<T>())));
        self
    }

    /// Declares a resource or a component as an output. No other law may set it, unless one
    /// [overrides](Self::overrides) the other.
    pub fn sets<T: Component>(mut self) -> Self {
        self.declared.outputs.push((ValueType::of::<T>(), Write::Set));
        self
    }

    /// Declares a resource or a component that several laws add to. They do so in a fixed order, after
    /// any that sets it.
    pub fn adds_to<T: Component>(mut self) -> Self {
        self.declared.outputs.push((ValueType::of::<T>(), Write::Add));
        self
    }

    /// Gives this law the last word on the values that another one sets too: whenever that one
    /// has run, this one runs next, even between its own times.
    ///
    /// A slow law, or one that answers events, only runs after the other when both are due.
    pub fn overrides(mut self, other: &str) -> Self {
        self.declared.overrides.push(other.into());
        self
    }

    /// Holds the law back until each of its inputs has changed since its last run.
    pub fn when_all_changed(mut self) -> Self {
        self.declared.waits_for_all = true;
        self
    }

    /// Adds the law switched off, for [`Laws::switch`](super::Laws::switch) to turn on.
    pub fn switched_off(self) -> Self {
        Self { on: false, ..self }
    }
}

impl<V> Default for Declaration<V> {
    fn default() -> Self {
        let (name, inputs, outputs, overrides, waits_for_all) = default();
        let (every, kind) = (Every::Tick, LawKind::Immediate);
        Self { name, every, kind, inputs, outputs, overrides, waits_for_all }
    }
}

impl<V> Declaration<V> {
    pub fn numbered(self, mut number: impl FnMut(V) -> usize) -> Declaration {
        let Self { name, every, kind, inputs, outputs, overrides, waits_for_all } = self;
        let inputs = inputs.into_iter().map(|(value, how)| (number(value), how)).collect();
        let outputs = outputs.into_iter().map(|(value, how)| (number(value), how)).collect();
        Declaration { name, every, kind, inputs, outputs, overrides, waits_for_all }
    }

    /// Checks that this law could run at a rate.
    pub fn check(&self, every: Every) -> Result<(), Cause> {
        match (every, self.kind) {
            (Every::Ticks(0), _) => Err(Cause::Period(0.0)),
            (Every::WorldSeconds(period) | Every::RealSeconds(period), _)
                if !period.is_finite() || WorldTime::from_secs(period) <= WorldTime::ZERO =>
            {
                Err(Cause::Period(period))
            }
            (_, LawKind::BackSynchronised(delay)) if !(delay.is_finite() && delay >= 0.0) => {
                Err(Cause::Delay(delay))
            }
            (Every::RealSeconds(_), LawKind::BackSynchronised(_)) => Err(Cause::RealTime),
            _ if self.inputs.is_empty() && self.waits_for_all => Err(Cause::EmptyBarrier),
            (Every::Change, _) if self.inputs.is_empty() => Err(Cause::NoInputs),
            _ => Ok(()),
        }
    }
}

impl Declaration {
    pub fn reads(&self, value: usize) -> bool {
        self.inputs.iter().any(|input| input.0 == value)
    }

    pub fn writes(&self, value: usize) -> bool {
        self.outputs.iter().any(|output| output.0 == value)
    }

    /// The inputs that must all change before it runs.
    pub fn awaited(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter(|input| self.waits_for_all || input.1.is_some()).map(|i| i.0)
    }
}
