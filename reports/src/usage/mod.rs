//! How maps are used and what they cost. One file for each question.

mod expensive;
mod export;
mod figures;
mod lists;
mod map;
mod never_visited;
mod status;

pub use expensive::{DEFAULT_FACTOR, Expensive, ExpensiveMap, expensive};
pub use export::{DayUsage, Export};
pub use figures::MapUsage;
pub use lists::{MapList, busy, maps, quiet};
pub use map::{MapDetail, map_detail};
pub use never_visited::{NeverVisited, UnvisitedMap, never_visited};
pub use status::{ServerStatus, Status, status};
