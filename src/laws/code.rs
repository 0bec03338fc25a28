//! The systems of a law, behind one interface.

use core::any::Any;
use std::sync::Arc;

use bevy::ecs::change_detection::CheckChangeTicks;
use bevy::ecs::system::{BoxedSystem, RunSystemError, SystemInput};
use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{error::Cause, job::Job};
use crate::encoding::{self, Encoding};
use crate::gravity::{
    Body, OrbitEvent, Radius, Spin, WorldOrientation, WorldPosition, WorldVelocity,
};

/// A job that has been started, with its input as a save would hold it.
pub(super) type Started = (Job, Vec<u8>);

pub(super) trait Code: Send + Sync {
    /// Returns whether it can see or change bodies other than through `OrbitalGravity`.
    fn initialize(&mut self, world: &mut World) -> bool;
    fn check_change_tick(&mut self, check: CheckChangeTicks);
    /// Runs an immediate law, or gathers the input of a slow one.
    fn start(&mut self, world: &mut World) -> Result<Option<Started>, Cause>;

    fn start_again(&self, _input: &[u8]) -> Option<Job> {
        None
    }

    fn finish(&mut self, _world: &mut World, _output: Box<dyn Any>) -> Result<(), Cause> {
        Ok(())
    }
}

fn initialize<I: SystemInput + 'static, O: 'static>(
    system: &mut BoxedSystem<I, O>,
    world: &mut World,
) -> bool {
    let access = system.initialize(world);
    let mirrors = [
        world.register_component::<Body>(),
        world.register_component::<WorldPosition>(),
        world.register_component::<WorldVelocity>(),
        world.register_component::<WorldOrientation>(),
        world.register_component::<Spin>(),
        world.register_component::<Radius>(),
        world.register_component::<Messages<OrbitEvent>>(),
    ];
    system.is_exclusive()
        || system.has_deferred()
        || mirrors.into_iter().any(|id| access.combined_access().has_read(id))
}

fn outcome<T: Default>(result: Result<T, RunSystemError>) -> Result<T, Cause> {
    match result {
        Ok(value) => Ok(value),
        Err(RunSystemError::Skipped(_)) => Ok(T::default()),
        // The lines after the first are a backtrace.
        Err(error) => Err(Cause::Failed(error.to_string().lines().next().unwrap_or("").into())),
    }
}

struct Immediate(BoxedSystem);

pub(super) fn immediate<M>(system: impl IntoSystem<(), (), M>) -> Box<dyn Code> {
    Box::new(Immediate(Box::new(IntoSystem::into_system(system))))
}

impl Code for Immediate {
    fn initialize(&mut self, world: &mut World) -> bool {
        initialize(&mut self.0, world)
    }

    fn check_change_tick(&mut self, check: CheckChangeTicks) {
        self.0.check_change_tick(check);
    }

    fn start(&mut self, world: &mut World) -> Result<Option<Started>, Cause> {
        outcome(self.0.run((), world)).map(|()| None)
    }
}

/// How the input of a job goes into a save and comes back.
pub(super) struct Storage<I> {
    write: fn(Encoding, &I) -> Result<Vec<u8>, String>,
    read: fn(&[u8]) -> Result<I, String>,
}

impl<I: Serialize + DeserializeOwned> Storage<I> {
    pub fn new() -> Self {
        Self { write: Encoding::write, read: encoding::read }
    }
}

type Compute<I, O> = dyn Fn(&mut Option<I>) -> Option<O> + Send + Sync;

struct Slow<I, O: 'static> {
    gather: BoxedSystem<(), Option<I>>,
    /// Does a slice of the work on the input, and gives the output after the last.
    compute: Arc<Compute<I, O>>,
    apply: BoxedSystem<In<O>>,
    storage: Option<Storage<I>>,
}

pub(super) fn slow<I: Send + 'static, O: Send + 'static, G, A>(
    gather: impl IntoSystem<(), Option<I>, G>,
    compute: impl Fn(&mut Option<I>) -> Option<O> + Send + Sync + 'static,
    apply: impl IntoSystem<In<O>, (), A>,
    storage: Option<Storage<I>>,
) -> Box<dyn Code> {
    Box::new(Slow {
        gather: Box::new(IntoSystem::into_system(gather)),
        compute: Arc::new(compute),
        apply: Box::new(IntoSystem::into_system(apply)),
        storage,
    })
}

impl<I: Send + 'static, O: Send + 'static> Slow<I, O> {
    fn spawn(&self, input: I) -> Job {
        let (compute, mut input) = (self.compute.clone(), Some(input));
        Job::spawn(move || Some(Box::new(compute(&mut input)?)))
    }
}

impl<I: Send + 'static, O: Send + 'static> Code for Slow<I, O> {
    fn initialize(&mut self, world: &mut World) -> bool {
        initialize(&mut self.gather, world) | initialize(&mut self.apply, world)
    }

    fn check_change_tick(&mut self, check: CheckChangeTicks) {
        self.gather.check_change_tick(check);
        self.apply.check_change_tick(check);
    }

    fn start(&mut self, world: &mut World) -> Result<Option<Started>, Cause> {
        let Some(input) = outcome(self.gather.run((), world))? else { return Ok(None) };
        let write = |storage: &Storage<I>| (storage.write)(Encoding::of(world), &input);
        let stored = (self.storage.as_ref().map(write).transpose())
            .map_err(|error| Cause::Failed(format!("its input cannot be stored: {error}")))?;
        Ok(Some((self.spawn(input), stored.unwrap_or_default())))
    }

    fn start_again(&self, input: &[u8]) -> Option<Job> {
        Some(self.spawn((self.storage.as_ref()?.read)(input).ok()?))
    }

    fn finish(&mut self, world: &mut World, output: Box<dyn Any>) -> Result<(), Cause> {
        output.downcast().map_or(Ok(()), |output| outcome(self.apply.run(*output, world)))
    }
}
