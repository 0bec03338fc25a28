use bevy::tasks::ComputeTaskPool;

/// Hands the items to threads in shares of a fixed size, each with the index of its first item.
/// With no pool, the calling thread takes the same shares.
pub fn in_parallel<T: Send>(items: &mut [T], share: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    if items.len() <= share {
        return work(0, items);
    }
    let (work, shares) = (&work, items.chunks_mut(share).enumerate());
    let Some(pool) = ComputeTaskPool::try_get() else {
        return shares.for_each(|(number, items)| work(number * share, items));
    };
    pool.scope(|scope| {
        for (number, items) in shares {
            scope.spawn(async move { work(number * share, items) });
        }
    });
}
