//! What the forecast is, and whether it is advised.

use std::fmt::{self, Display, Formatter};

use crate::advice::{ForecastTrial, ForecastVerdict, Tried};
use crate::core::serialize_as_text;
use crate::core::units::percent;

serialize_as_text!(ForecastVerdict);

impl Display for ForecastVerdict {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::Advised => {
                return out.write_str(
                    "A forecast does better than time-outs: it keeps an empty map loaded, or loads \
                     it ahead, while there are players on the maps that its visitors come from.",
                );
            }
            Self::MissingMoves(cause) => return write!(out, "No forecast is advised. {cause}"),
            Self::NoBetter => "it did not beat time-outs on the test days",
            Self::TooManyLoads => "on the test days it loaded maps ahead too often",
            Self::NothingToDecide => "no map is advised to be unloaded and then needed again",
            Self::CannotPreload => "this host cannot unload maps, so it cannot preload them",
            Self::TooFewDays => "there are too few observed days to test one",
        };
        write!(out, "No forecast is advised, only time-outs: {cause}.")
    }
}

impl Display for ForecastTrial {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.verdict)?;
        let ratio = |tried: &Option<Tried>| tried.as_ref()?.cold_load_ratio;
        let Some((timeouts, forecast)) = ratio(&self.timeouts).zip(ratio(&self.forecast)) else {
            return Ok(());
        };
        let how_often = |ratio: f64| match ratio <= 1.0 {
            true => format!("{} less often", percent(1.0 - ratio)),
            false => format!("{} more often", percent(ratio - 1.0)),
        };
        write!(
            out,
            " Against one time-out for all maps, players would have waited {} with the forecast, \
             and {} with a time-out for each map.",
            how_often(forecast),
            how_often(timeouts),
        )
    }
}
