//! The one place that starts parallel work. Without the `threads` feature it all runs in order.
//!
//! Work runs in rayon's current pool, and results keep the order of their inputs.

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// The number of threads that work is spread over.
pub fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

/// Maps `items`, with scratch state from `init` that is reused over a run of them.
pub fn map_with<T: Send, S, R: Send>(
    items: Vec<T>,
    init: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, T) -> R + Sync + Send,
) -> Vec<R> {
    #[cfg(feature = "threads")]
    if items.len() > 1 && threads() > 1 {
        return share_out(items, init, work);
    }
    let mut state = init();
    items.into_iter().map(|item| work(&mut state, item)).collect()
}

/// Each thread draws small batches from one queue, so it keeps one state, and a huge item delays no others.
#[cfg(feature = "threads")]
fn share_out<T: Send, S, R: Send>(
    items: Vec<T>,
    init: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, T) -> R + Sync + Send,
) -> Vec<R> {
    let workers = threads().min(items.len());
    let batch_size = (items.len() / (workers * 64)).max(1);
    let mut results: Vec<Option<R>> = std::iter::repeat_with(|| None).take(items.len()).collect();
    let queue = std::sync::Mutex::new(items.into_iter().zip(&mut results));
    (0..workers).into_par_iter().for_each(|_| {
        let (mut state, mut batch) = (None, Vec::with_capacity(batch_size));
        loop {
            batch.extend(queue.lock().expect("the queue only moves items").by_ref().take(batch_size));
            if batch.is_empty() {
                break;
            }
            for (item, result) in batch.drain(..) {
                *result = Some(work(state.get_or_insert_with(&init), item));
            }
        }
    });
    drop(queue);
    results.into_iter().map(|result| result.expect("every item was drawn")).collect()
}

/// Maps `items`.
pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    map_with(items.into_iter().collect(), || (), |(), item| work(item))
}

/// Edits each of `items`.
pub fn for_each_mut<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Sync + Send) {
    map(items, work);
}

/// Runs two jobs, at once if a thread is free.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "threads")]
    return rayon::join(first, second);
    #[cfg(not(feature = "threads"))]
    (first(), second())
}

/// Runs `here` on this thread, and meanwhile `elsewhere` on any that is free.
pub fn alongside<R>(elsewhere: impl FnOnce() + Send, here: impl FnOnce() -> R) -> R {
    #[cfg(feature = "threads")]
    if threads() > 1 {
        return rayon::in_place_scope(|scope| {
            scope.spawn(|_| elsewhere());
            here()
        });
    }
    let result = here();
    elsewhere();
    result
}
