//! What database clients print around a table: rules, frames, footers and prompts.

use std::sync::LazyLock;

use regex::Regex;

use super::cells::Splitter;

/// Spelled just as the clients spell them, since a list of maps may hold `3 Rows`.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\([0-9,]+ (row|record)(s|\(s\))?( affected)?\)",
        r"[0-9,]+ (row|record)(s|\(s\))? (in set|affected|selected|returned| *[0-9]+ col)",
        r"[0-9,]+ rows? *│",
        r"Empty set( \(|$)|Query OK,|no rows selected|Database changed$|Changed database context",
        r"(Time|Run Time|Elapsed): (real )?[0-9][0-9.,:]{3}",
        r"(mysql|mariadb): (\[Warning\]|Deprecated) |WARNING:  ",
        r"Warning: (Using a password|Null value is eliminated)",
        // The completion time of SSMS, in any language.
        r"[^0-9,;|\t]+[:：] ?[0-9-]{10}T[0-9:.]+[+-][0-9:]{5}$",
        r"(mysql|sqlite|SQL|MariaDB \[.*\]|[0-9]+)> |[a-z0-9_]+=[#>] ",
        r"SELECT .* FROM |select .* from ",
    ])
});

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"ERROR [0-9]+ \(|ERROR:  |psql: error: |Msg [0-9]+, Level |Error: [a-z]"])
});

static NO_TABLE: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"-\[ RECORD 1 \]|\*+ 1\. row \*|[0-9. a-z]*\([0-9]+ shown\)"]));

fn any_of(patterns: &[&str]) -> Regex {
    let pattern = format!("^[ │]*(?:{})", patterns.join("|").replace('$', "[ │]*$"));
    Regex::new(&pattern).expect("the patterns are valid")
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

/// A warning in any client's words. Only in a list of maps could such a line be a row.
pub fn is_warning(line: &str) -> bool {
    line.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("warning:"))
}

/// The number in a footer of any language, such as `(8 Zeilen betroffen)`.
pub fn row_count(line: &str) -> Option<u64> {
    let inner = line.trim().strip_prefix('(')?.strip_suffix(')')?;
    let mut numbers =
        inner.split(|char: char| !char.is_ascii_digit()).filter(|digits| !digits.is_empty());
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
