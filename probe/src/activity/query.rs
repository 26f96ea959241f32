//! Names a query by its SQL, without anything that a player or a password could be in.

use super::name::Name;

/// Each string and number becomes `?`, a list of them becomes one, and comments go.
///
/// Dialects disagree on where some strings end, and a wrong guess would turn the next string's
/// text into words to keep. So wherever the end is in doubt, the name stops.
pub(crate) fn without_literals(sql: &[u8]) -> Name {
    let mut name = Name::empty();
    let mut rest = sql.trim_ascii();
    while !rest.is_empty() && !name.is_cut() {
        match take_token(rest, &mut name) {
            Some(after) => rest = after,
            None => name.cut(),
        }
    }
    name.strip_suffix(b" ");
    name
}

/// Adds the first token to the name, and gives the text after it. `None` if its end is in doubt.
fn take_token<'a>(sql: &'a [u8], name: &mut Name) -> Option<&'a [u8]> {
    match sql {
        [quote @ (b'\'' | b'"'), rest @ ..] => {
            add_literal(name);
            after_string(rest, *quote)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
            add_literal(name);
            Some(split_while(&sql[1..], |byte| is_in_word(byte) || byte == b'.').1)
        }
        [b'`', rest @ ..] => {
            let (identifier, rest) = split_while(rest, |byte| byte != b'`');
            let rest = rest.strip_prefix(b"`")?;
            name.extend(identifier);
            Some(rest)
        }
        [b'/', b'*', rest @ ..] => {
            let len = rest.windows(2).position(|pair| pair == b"*/")?;
            name.extend(b" ");
            Some(&rest[len + 2..])
        }
        // A comment in some dialects only. In the others, a string could open on this line.
        [b'-', b'-', ..] | [b'#', ..] => {
            let (comment, rest) = split_while(sql, |byte| byte != b'\n');
            let has_quote = comment.iter().any(|byte| matches!(byte, b'\'' | b'"'));
            (!has_quote || rest.is_empty()).then_some(rest)
        }
        // PostgreSQL's $$ and $tag$ open a string. $1 is a parameter.
        [b'$', next, ..] if !next.is_ascii_digit() => None,
        [b')', rest @ ..] => {
            // The rows of an INSERT are a list too.
            if !(name.strip_suffix(b"?), (?") || name.strip_suffix(b"?),(?")) {
                name.extend(b")");
            } else {
                name.extend(b"?)");
            }
            Some(rest)
        }
        [first, rest @ ..] if !is_in_word(*first) => {
            name.extend(&[*first]);
            Some(rest)
        }
        _ => {
            let (word, rest) = split_while(sql, is_in_word);
            name.extend(word);
            Some(rest)
        }
    }
}

fn add_literal(name: &mut Name) {
    let _was_in_a_list = name.strip_suffix(b"?, ") || name.strip_suffix(b"?,");
    name.extend(b"?");
}

/// `text` follows an opening quote.
fn after_string(mut text: &[u8], quote: u8) -> Option<&[u8]> {
    loop {
        let (inside, rest) = split_while(text, |byte| byte != quote);
        match rest {
            // An escape in MySQL, and a plain backslash in standard SQL.
            _ if inside.ends_with(b"\\") => return None,
            [] => return None,
            [_, next, after @ ..] if *next == quote => text = after,
            // Most likely an apostrophe that nobody escaped.
            [_, next, ..] if is_in_word(*next) => return None,
            [_, after @ ..] => return Some(after),
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn split_while(text: &[u8], keep: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !keep(byte)).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn named(sql: &str) -> String {
        String::from_utf8(without_literals(sql.as_bytes()).text().to_vec()).unwrap()
    }

    #[test]
    fn literals_become_question_marks() {
        for (sql, name) in [
            ("SELECT SLEEP(1)", "SELECT SLEEP(?)"),
            ("SELECT `a`\n  FROM `item2` WHERE x=-1.5e3", "SELECT a FROM item2 WHERE x=?"),
            ("SET pass = MD5('it''s'), pin = \"12\"", "SET pass = MD5(?), pin = ?"),
            ("SET data = 0xC0FFEE, name = N'Ann', at = $1", "SET data = ?, name = N?, at = $?"),
        ] {
            assert_eq!(named(sql), name);
        }
    }

    #[test]
    fn a_list_of_any_length_has_one_name() {
        assert_eq!(named("WHERE id IN (1, 2,3)"), "WHERE id IN (?)");
        let rows = "(1,'a'), ".repeat(500);
        assert_eq!(named(&format!("VALUES {rows}(2,'b'),(3,'c')")), "VALUES (?)");
    }

    #[test]
    fn comments_are_left_out() {
        assert_eq!(named("SELECT/* Ann */a -- Bob\nFROM b # Cy's"), "SELECT a FROM b");
    }

    #[test]
    fn the_name_stops_where_a_strings_end_is_in_doubt() {
        for sql in [r"SET a='C:\', b='secret'", "SET a='O'Secret', b=1", "SET a='secret"] {
            assert_eq!(named(sql), "SET a=?...");
        }
        assert_eq!(named("SET a=$x$secret$x$"), "SET a=...");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_dialects_strings_reach_the_name(
            texts in prop::collection::vec(r#"[Z'"`\\ #$*/,\n-]{0,8}"#, 1..5),
            escapes_with_backslashes: bool,
        ) {
            let quoted = texts.iter().map(|text| match escapes_with_backslashes {
                true => format!("a='{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
                false => format!("a='{}'", text.replace('\'', "''")),
            });
            prop_assert!(!named(&Vec::from_iter(quoted).join(" AND ")).contains('Z'));
        }
    }
}
