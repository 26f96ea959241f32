//! Finds functions and calls in a C++ file.
//!
//! A real parser needs the build's macros, and gives up on a function whose head differs between the
//! branches of an `#if`. This reads all branches, and asks only that a function begins and ends at the
//! left margin. It reads bytes, since forks keep their comments in many encodings.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Comments, literals and the preprocessor's lines.
static NOT_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?sm)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\r?\n|[^\n])*"#,
    )
});
static BODY_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\}"));
static PARAMETER_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(\w+)\s*(?:\[\w*\]\s*)?(?:=[^=]*)?$"));

/// The parameters that the server's `TIMER_FUNC` macro declares.
const TIMER_PARAMETERS: [&str; 4] = ["tid", "tick", "id", "data"];

pub fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("the patterns are ours")
}

/// A file with all but its code blanked out, so that offsets hold for the file too.
pub struct Code(Vec<u8>);

pub struct Function {
    /// From just after the opening brace.
    pub body: Range<usize>,
    pub parameters: Vec<String>,
}

pub struct Call {
    pub text: Range<usize>,
    pub arguments: Vec<String>,
    /// The named groups of the pattern, and what they matched.
    pub groups: Vec<(String, String)>,
}

impl Code {
    pub fn new(file: &[u8]) -> Self {
        let mut code = file.to_vec();
        if file.starts_with(BYTE_ORDER_MARK) {
            code[..BYTE_ORDER_MARK.len()].fill(b'\n');
        }
        for found in NOT_CODE.find_iter(&code.clone()) {
            code[found.range()]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        }
        Self(code)
    }

    /// Each definition of a function. There are several if branches of an `#if` have one each.
    pub fn functions(&self, name: &FunctionName) -> Vec<Function> {
        let mut functions: Vec<Function> = name
            .head
            .captures_iter(&self.0)
            .filter_map(|head| {
                let (list, after_list) = self.list_from(head.get_match().end())?;
                let start = after_list + name.rest_of_head.find(&self.0[after_list..])?.end();
                let end = BODY_END.find_at(&self.0, start)?.start();
                let parameters = match head.name("timer") {
                    Some(_) => TIMER_PARAMETERS.map(String::from).into(),
                    None => list.iter().filter_map(|declared| parameter_name(declared)).collect(),
                };
                Some(Function { body: start..end, parameters })
            })
            .collect();
        functions.dedup_by_key(|function| function.body.start);
        functions
    }

    pub fn calls(&self, callee: &str, caller: &Function) -> Vec<Call> {
        let callee = pattern(&format!(r"\b(?:{callee})\s*\("));
        let offset = caller.body.start;
        callee
            .captures_iter(&self.0[caller.body.clone()])
            .filter_map(|found| {
                let head = found.get_match();
                let (arguments, end) = self.list_from(offset + head.end())?;
                let groups = callee.capture_names().flatten().filter_map(|name| {
                    Some((name.to_owned(), as_text(found.name(name)?.as_bytes())))
                });
                Some(Call { text: offset + head.start()..end, arguments, groups: groups.collect() })
            })
            .collect()
    }

    /// The items from just inside an opening parenthesis, and the offset after the closing one.
    fn list_from(&self, start: usize) -> Option<(Vec<String>, usize)> {
        let mut items = Vec::new();
        let mut item_start = start;
        let mut depth = 0;
        for (at, byte) in self.0.iter().enumerate().skip(start) {
            match (byte, depth) {
                (b'(', _) => depth += 1,
                (b',' | b')', 0) => {
                    items.push(as_text(&self.0[item_start..at]));
                    item_start = at + 1;
                    if *byte == b')' {
                        return Some((items, at + 1));
                    }
                }
                (b')', _) => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

/// The patterns that find one function's definition.
pub struct FunctionName {
    head: Regex,
    /// Up to the brace, past any other head that the same body has in another branch.
    rest_of_head: Regex,
}

impl FunctionName {
    pub fn new(name: &str) -> Self {
        let plain = format!(r"(?:\w[\w \t:<>,*&]*[ \t*&])?{name}\s*\(");
        let timer = format!(r"(?<timer>(?:static\s+)?TIMER_FUNC\s*\(\s*{name}\b)");
        Self {
            head: pattern(&format!("(?m)^(?:{timer}|{plain})")),
            rest_of_head: pattern(&format!(r"^\s*(?:{plain}[^;{{}}]*\)\s*)*\{{")),
        }
    }
}

fn as_text(code: &[u8]) -> String {
    Vec::from_iter(String::from_utf8_lossy(code).split_whitespace()).join(" ")
}

fn parameter_name(declared: &str) -> Option<String> {
    Some(as_text(PARAMETER_NAME.captures(declared.as_bytes())?.get(1)?.as_bytes()))
}
