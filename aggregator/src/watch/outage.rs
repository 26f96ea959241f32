//! Decides how long to wait after the store fails, and which failures are worth a line in the log.

use std::time::{Duration, Instant};

const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// A server that goes down and comes back fails in two or three ways; more is noise.
const CAUSES_LOGGED: usize = 3;
const REMINDER_AFTER: Duration = Duration::from_secs(3600);

pub(super) struct StoreOutage {
    pub(super) since: Instant,
    pub(super) failures: u32,
    logged_at: Instant,
    logged_causes: Vec<String>,
}

impl StoreOutage {
    pub(super) fn new(now: Instant) -> Self {
        Self { since: now, failures: 0, logged_at: now, logged_causes: Vec::new() }
    }

    /// Counts a failure, and says whether to log it.
    pub(super) fn fail(&mut self, cause: &str, now: Instant) -> bool {
        self.failures = self.failures.saturating_add(1);
        let is_news = self.logged_causes.len() < CAUSES_LOGGED
            && !self.logged_causes.iter().any(|logged| logged == cause);
        if is_news {
            self.logged_causes.push(cause.to_owned());
        }
        let is_due = is_news || now - self.logged_at >= REMINDER_AFTER;
        if is_due {
            self.logged_at = now;
        }
        is_due
    }

    /// Doubles with each failure, but is never longer than the time between commits.
    pub(super) fn wait(&self, interval: Duration) -> Duration {
        let factor = 2_u32.saturating_pow(self.failures.saturating_sub(1));
        FIRST_WAIT.saturating_mul(factor).min(LONGEST_WAIT).min(interval)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn six_hours_without_a_store_make_little_noise() {
        let start = Instant::now();
        let mut outage = StoreOutage::new(start);
        let mut now = start;
        let mut lines = 0;
        let mut waits = Vec::new();
        while now - start < Duration::from_secs(6 * 3600) {
            // The worst case: no two messages are alike.
            lines += u32::from(outage.fail(&format!("failure {}", outage.failures), now));
            waits.push(outage.wait(Duration::from_secs(3600)).as_secs());
            now += outage.wait(Duration::from_secs(3600));
        }
        assert_eq!(waits[..11], [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
        assert_eq!((waits.len(), lines), (80, 3 + 5));
    }
}
