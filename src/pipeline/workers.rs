//! Runs one job per model, with no more models in memory than there are threads.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Jobs start in order. Rayon's own iterators will not do: a thread that waits inside one job takes on another.
pub(super) fn each<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, job(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut done = std::thread::scope(|scope| {
        let helpers = 1..rayon::current_num_threads().min(items.len());
        let helpers: Vec<_> =
            helpers.filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        let mut done = work();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}
