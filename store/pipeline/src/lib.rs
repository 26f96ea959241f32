//! Runs two stages of a job side by side.

use std::sync::mpsc::sync_channel;
pub use std::sync::mpsc::{IntoIter as Items, SyncSender as Feed};
use std::{panic, thread};

/// Runs `produce` on this thread and `consume` on another, and gives both results.
///
/// Items arrive in order, so no result depends on timing. At most `backlog` wait between the two.
/// The items end when `produce` returns, and sending fails once `consume` has: the producer should
/// then stop, and leave it to the consumer's result to say why. A panic in either is passed on.
pub fn pipeline<Item: Send, Produced, Consumed: Send>(
    backlog: usize,
    produce: impl FnOnce(&Feed<Item>) -> Produced,
    consume: impl FnOnce(Items<Item>) -> Consumed + Send,
) -> (Produced, Consumed) {
    let (feed, items) = sync_channel(backlog);
    side_by_side(move || produce(&feed), || consume(items.into_iter()))
}

/// The same with `consume` on this thread, for a consumer that keeps much: the allocator gives
/// freed memory again only to the thread that first took it.
pub fn pipeline_to_this_thread<Item: Send, Produced: Send, Consumed>(
    backlog: usize,
    produce: impl FnOnce(&Feed<Item>) -> Produced + Send,
    consume: impl FnOnce(Items<Item>) -> Consumed,
) -> (Produced, Consumed) {
    let (feed, items) = sync_channel(backlog);
    let (consumed, produced) = side_by_side(|| consume(items.into_iter()), move || produce(&feed));
    (produced, consumed)
}

fn side_by_side<Here, There: Send>(
    here: impl FnOnce() -> Here,
    there: impl FnOnce() -> There + Send,
) -> (Here, There) {
    thread::scope(|threads| {
        let other = threads.spawn(there);
        let own = here();
        (own, other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_arrive_in_order() {
        let produce = |feed: &Feed<u32>| (0..100).try_for_each(|number| feed.send(number));
        assert_eq!(pipeline(1, produce, Vec::from_iter), (Ok(()), Vec::from_iter(0..100)));
        assert_eq!(pipeline_to_this_thread(1, produce, Vec::from_iter).1, Vec::from_iter(0..100));
    }

    #[test]
    fn a_consumer_that_stops_early_stops_an_endless_producer() {
        let produce = |feed: &Feed<u32>| (0..).try_for_each(|number| feed.send(number)).is_err();
        assert_eq!(pipeline(1, produce, |mut numbers| numbers.nth(3)), (true, Some(3)));
    }

    #[test]
    #[should_panic(expected = "the producer's")]
    fn a_panic_in_the_producer_leaves_no_consumer_waiting() {
        pipeline(1, |_: &Feed<u32>| panic!("the producer's"), Iterator::count);
    }
}
