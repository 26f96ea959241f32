//! Settles whether a file's dates put the day or the month first.

use super::half_day::in_english;
use super::spelling::{Order, Spelling, Unordered, recognise};
use super::time_text;
use crate::error::{Fault, quoted};
use crate::table::Source;

/// The one order that fits every date of the file. `sample` is the date that raised the question.
pub fn settle(source: Source, sample: &Unordered) -> Result<Order, Fault> {
    let mut evidence = OrderEvidence { orders: Order::ALL.to_vec(), differ: false, conflict: None };
    evidence.add(sample, 0);
    let mut joined = String::new();
    source.survey(|record| {
        let text = in_english(time_text(record, &mut joined));
        if let Some(Spelling::NeedsOrder(date)) = recognise(&text) {
            evidence.add(&date, record.line);
        }
    })?;
    let OrderEvidence { orders, differ, conflict } = evidence;
    let date = quoted(sample.date.trim());
    if let Some((line, other)) = conflict {
        return Err(Fault::File(format!(
            "the dates up to line {line} are {}, but {other} on that line is not; \
             say which order is right with --time-format {:?}",
            orders[0].describe(),
            sample.pattern(orders[0])
        )));
    }
    // No country writes month.day.year.
    let is_dotted = sample.date.contains('.') && !orders.contains(&Order::YearMonthDay);
    if orders.len() == 1 || !differ || (is_dotted && orders[0] == Order::DayMonthYear) {
        return Ok(orders[0]);
    }
    let names: Vec<_> = orders.iter().map(|order| order.describe()).collect();
    let flags: Vec<_> =
        orders.iter().map(|order| format!("{:?}", sample.pattern(*order))).collect();
    Err(Fault::File(format!(
        "the date {date} is ambiguous: it could be {}; say which with --time-format {}",
        names.join(" or "),
        flags.join(" or ")
    )))
}

struct OrderEvidence {
    /// The orders that fit every date so far; never empty.
    orders: Vec<Order>,
    /// Those orders have read some date differently.
    differ: bool,
    /// The first date that only an order already ruled out could read.
    conflict: Option<(u64, String)>,
}

impl OrderEvidence {
    fn add(&mut self, date: &Unordered, line: u64) {
        let fits = |order: &Order| date.read(*order).is_some();
        if self.conflict.is_some() {
            return;
        }
        if self.orders.iter().any(fits) {
            self.orders.retain(fits);
            let first = date.read(self.orders[0]);
            self.differ |= self.orders.iter().any(|order| date.read(*order) != first);
        } else if Order::ALL.iter().any(fits) {
            self.conflict = Some((line, quoted(date.date.trim())));
        }
    }
}
