//! Why a map got its policy, in one line.

use std::fmt::{self, Display, Formatter};

use crate::present::units::{count, counted, millis, percent, timeout};
use crate::questions::advice::{Reason, Rule};

serialize_as_text!(Reason);

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let boss = "has a boss, which could respawn early without durable_boss_timers";
        match (self.rule, self.pin) {
            (Rule::Boss, Some(pin)) => write!(out, "pinned {pin}, but it {boss}; ")?,
            (Rule::Boss, None) => write!(out, "{boss}; ")?,
            (Rule::Pinned(pin), _) => write!(out, "pinned {pin}; ")?,
            (Rule::ThinEvidence, _) => write!(out, "keep it loaded, ")?,
            (Rule::Free, _) => {}
        }
        out.write_str(&self.evidence())?;
        self.burst.iter().try_for_each(|burst| {
            write!(out, "; a weekly crowd of {} on {}", burst.peak_players, burst.weekday)
        })
    }
}

impl Reason {
    fn evidence(&self) -> String {
        let time = |ms: i64| millis(ms as f64);
        let observed = time(self.observed_ms);
        let occupied = format!("occupied {} of {observed}", percent(self.occupancy));
        match self.needed_ms.map(time) {
            Some(needed) => format!("not enough data: {observed} observed of the {needed} needed"),
            None if self.stays_loaded => occupied,
            None if self.rule == Rule::Free && !self.unloading_pays => {
                format!("unloading is not worthwhile in this world; {occupied}")
            }
            None if self.occupancy == 0.0 => format!("nobody came in {observed}"),
            None if self.returns == 0 => {
                format!("{occupied}, and nobody came back once it was empty")
            }
            None => {
                let (own, baseline) = (self.advised, self.baseline);
                let returns = counted(self.returns, "return");
                let lead = match self.unload_after_s {
                    None => format!("{occupied}, {returns}"),
                    after => format!(
                        "{} of {returns} come within {}",
                        count(self.returns - own.cold_loads),
                        timeout(after)
                    ),
                };
                let against = match own == baseline {
                    true => "as the baseline".into(),
                    false => format!(
                        "baseline {}, {}",
                        count(baseline.cold_loads),
                        time(baseline.idle_ms)
                    ),
                };
                let loads = counted(own.cold_loads, "cold load");
                format!("{lead}: {loads}, {} loaded and empty ({against})", time(own.idle_ms))
            }
        }
    }
}
