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
    thread::scope(|threads| {
        let (feed, items) = sync_channel(backlog);
        let consumer = threads.spawn(|| consume(items.into_iter()));
        let produced = produce(&feed);
        drop(feed);
        let consumed = consumer.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        (produced, consumed)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_arrive_in_order() {
        let produce = |feed: &Feed<u32>| (0..100).try_for_each(|number| feed.send(number));
        assert_eq!(pipeline(1, produce, Vec::from_iter), (Ok(()), Vec::from_iter(0..100)));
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
