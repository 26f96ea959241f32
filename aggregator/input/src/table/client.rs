//! What database clients print around a table: rules, frames, footers and prompts.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::cells::Splitter;

static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\(?[0-9,]+ (row|record)(s|\(s\))?( in set| affected| selected| returned| +[0-9]+ col|\)|$)",
        r"empty set\b|query ok,|no rows selected|database changed$|changed database context",
        r"(time|run time|elapsed): (real )?[0-9]|(mysql: \[warning\]|warning:) ",
        // The completion time of SSMS, in any language.
        r"[^0-9,;|\t]+[:：] ?[0-9-]{10}T[0-9:.]+[+-][0-9:]{5}$",
        r"(mysql|sqlite|sql|mariadb \[.*\]|[0-9]+)> |[a-z0-9_]+=[#>] |select .* from ",
    ])
});

static ERROR: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"error [0-9]+ \(|(psql: )?error: |msg [0-9]+, level "]));

static NO_TABLE: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"-\[ record 1 \]|\*+ 1\. row \*|[0-9. a-z]*\([0-9]+ shown\)"]));

fn any_of(patterns: &[&str]) -> Regex {
    let pattern = format!("^[ │]*(?:{})", patterns.join("|").replace('$', "[ │]*$"));
    RegexBuilder::new(&pattern).case_insensitive(true).build().expect("the patterns are valid")
}

/// A line of dashes, with whatever joins them.
pub fn is_rule(line: &str) -> bool {
    let is_drawn = |char| matches!(char, '\u{2500}'..='\u{257f}');
    line.chars().all(|char| {
        matches!(char, '-' | '=' | '+' | '|' | ':' | ',' | ';' | ' ' | '\t') || is_drawn(char)
    }) && line.contains(['-', '=', '─', '═'])
}

/// A footer, a prompt or a notice.
pub fn is_remark(line: &str) -> bool {
    REMARK.is_match(line)
}

/// The number in a footer of any language, such as `(8 Zeilen betroffen)`.
pub fn row_count(line: &str) -> Option<u64> {
    let inner = line.trim().strip_prefix('(')?.strip_suffix(')')?;
    let mut numbers = inner.split(|char: char| !char.is_ascii_digit()).filter(|n| !n.is_empty());
    numbers
        .next()?
        .parse()
        .ok()
        .filter(|_| numbers.next().is_none() && inner.contains(char::is_alphabetic))
}

/// Why a line shows that the client's output is not the whole table.
pub fn fault_in(line: &str) -> Option<&'static str> {
    if ERROR.is_match(line) {
        Some("the database client reported an error here")
    } else if NO_TABLE.is_match(line) {
        Some("the database client did not print a whole table, a row to a line; export CSV")
    } else {
        None
    }
}

/// How to cut the rows under a header and its rule, if the rule is only dashes and spaces.
pub fn columns_of(header: &str, rule: &str) -> Option<Splitter> {
    if !rule.bytes().all(|byte| b"- ".contains(&byte)) {
        return None;
    }
    let later = rule.trim_end().match_indices(" -").map(|(at, _)| at + 1);
    let indent = rule.len() - rule.trim_start().len();
    let starts: Vec<_> = [0].into_iter().chain(later.filter(|at| *at > indent)).collect();
    // `sqlcmd -W` underlines just the headings, and pads nothing.
    let is_unpadded =
        header.trim().split(' ').map(str::len).eq(rule.trim().split(' ').map(str::len));
    Some(if is_unpadded && starts.len() > 1 {
        Splitter::Words(starts.len())
    } else {
        Splitter::Aligned(starts)
    })
}
