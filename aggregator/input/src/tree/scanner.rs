//! Steps through text that has C's comments and strings, as scripts and libconfig files do.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, a variable or a number.
    Word(&'a str),
    /// What a string holds.
    Text(&'a str),
    Mark(char),
}

/// A text's tokens, each with its line.
pub fn tokens(text: &str, first_line: u64) -> Vec<(Token<'_>, u64)> {
    let mut scanner = Scanner { rest: text, line: first_line };
    let mut tokens = Vec::new();
    let is_word = |char: char| char.is_ascii_alphanumeric() || "_.@$'#".contains(char);
    while let Some(next) = scanner.skip_blanks() {
        let token = match next {
            '"' => Token::Text(scanner.take_string().unwrap_or_default()),
            _ if is_word(next) => Token::Word(scanner.take_while(is_word)),
            _ => {
                scanner.skip(next.len_utf8());
                Token::Mark(next)
            }
        };
        tokens.push((token, scanner.line));
    }
    tokens
}

pub struct Scanner<'a> {
    rest: &'a str,
    line: u64,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    /// Moves on by some bytes, and returns them.
    pub fn skip(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.bytes().filter(|byte| *byte == b'\n').count() as u64;
        self.rest = rest;
        passed
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        self.skip(self.rest.find(|char| !is_wanted(char)).unwrap_or(self.rest.len()))
    }

    pub fn peek_line(&self) -> &'a str {
        self.rest.split('\n').next().unwrap_or_default()
    }

    pub fn take_line(&mut self) -> &'a str {
        self.skip(self.peek_line().len())
    }

    /// Moves past white space and comments, and returns the character that follows them.
    pub fn skip_blanks(&mut self) -> Option<char> {
        loop {
            self.take_while(char::is_whitespace);
            if self.rest.starts_with("//") {
                self.take_line();
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                self.skip(comment.find("*/").map_or(self.rest.len(), |end| end + 4));
            } else {
                return self.rest.chars().next();
            }
        }
    }

    /// At a quote, moves past the string and returns what it holds; `None` if its line ends first.
    pub fn take_string(&mut self) -> Option<&'a str> {
        let bytes = self.rest.as_bytes();
        let mut at = 1;
        while at < bytes.len() && bytes[at] != b'\n' {
            match bytes[at] {
                b'"' => return Some(&self.skip(at + 1)[1..at]),
                // After a high byte, a backslash is the second half of a Shift JIS or Big5 letter.
                b'\\' if bytes[at - 1].is_ascii() => at += 2,
                _ => at += 1,
            }
        }
        self.take_line();
        None
    }

    /// At a `{`, moves past its `}` and returns the block; `None` if the text ends first.
    pub fn take_block(&mut self) -> Option<&'a str> {
        let start = self.rest;
        let mut depth = 0_usize;
        while let Some(next) = self.skip_blanks() {
            if next == '"' {
                self.take_string();
                continue;
            }
            self.skip(next.len_utf8());
            match next {
                '{' => depth += 1,
                '}' if depth == 1 => return Some(&start[..start.len() - self.rest.len()]),
                '}' => depth -= 1,
                _ => _ = self.take_while(|char| !"{}\"/".contains(char)),
            }
        }
        None
    }
}
