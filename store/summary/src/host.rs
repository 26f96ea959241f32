//! Merges what hosts have declared.

use crate::{Host, Merge, Steps};

/// Keeps what both allow. Of two presets it keeps the first by name, so that order does not matter.
/// Time-outs are left out: they are kept with their time, in [`ServerDay`](crate::ServerDay).
impl Merge for Host {
    fn merge(&mut self, other: &Self) {
        let both_allow = |ours: Option<Steps>, theirs: Option<Steps>| {
            ours.into_iter().chain(theirs).reduce(Steps::intersection)
        };
        self.preset = self.preset.iter().chain(&other.preset).min().cloned();
        self.can = both_allow(self.can, other.can);
        self.boss_timers_survive = both_allow(self.boss_timers_survive, other.boss_timers_survive);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Step;

    #[test]
    fn merged_hosts_keep_what_all_who_spoke_allow() {
        let mut host = Host::new();
        host.merge(&Host::new().can([Step::Evict, Step::Unload]));
        host.merge(&Host::new());
        host.merge(&Host::new().can([Step::Evict, Step::Move]));
        assert_eq!(host, Host::new().can([Step::Evict]));
    }
}
