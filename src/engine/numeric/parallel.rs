use bevy::tasks::{ComputeTaskPool, TaskPool};

/// Hands the items to threads in shares of a fixed size, each with the index of its first item.
pub fn in_parallel<T: Send>(items: &mut [T], share: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    if items.len() <= share {
        return work(0, items);
    }
    let work = &work;
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        for (number, items) in items.chunks_mut(share).enumerate() {
            scope.spawn(async move { work(number * share, items) });
        }
    });
}
