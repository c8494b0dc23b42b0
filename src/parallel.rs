//! Splits one large job across the cores. A small one starts no thread.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MOST_THREADS: usize = 8;

/// Runs `work` for each of `count` parts, and returns the results in order.
///
/// This is not rayon, whose waiting threads take on other jobs: in a batch, one that holds a
/// session's lock could pick up a job that needs the same lock.
pub fn map<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    if count < 2 {
        return (0..count).map(work).collect();
    }
    let next = AtomicUsize::new(0);
    // Parts are claimed one by one, so a thread that starts late or runs slowly holds up nothing.
    let drain = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.take_while(|&part| part < count).map(|part| (part, work(part))).collect::<Vec<_>>()
    };
    let threads =
        thread::available_parallelism().map_or(1, usize::from).min(count).min(MOST_THREADS);
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, drain)).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(part, _)| *part);
    results.into_iter().map(|(_, result)| result).collect()
}
