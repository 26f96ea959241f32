//! What the forecast is, and whether it is advised.

use std::fmt::{self, Display, Formatter};

use crate::advice::ForecastVerdict;
use crate::core::serialize_as_text;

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
