//! Cuts a stream into numbered lines of text, at LF, CRLF or CR, or into JSON objects.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::client;
use crate::error::InputError;
use crate::limits::MAX_LINE_BYTES;
use crate::text::{self, Stream};

const BUFFER_BYTES: usize = 1 << 16;
/// Enough to see past the blank space that a JSON file begins with.
const OPENING_BYTES: u64 = 1024;
/// What a comment or a Markdown code fence begins with.
const ASIDE_MARKS: &[u8] = b"/#`";

/// A line without its line end.
#[derive(Default)]
pub struct Line {
    pub number: u64,
    pub text: String,
    /// The file ends without ending this line.
    pub is_unended: bool,
}

impl Line {
    /// Blank, a Markdown code fence, or the end mark of DOS.
    pub fn is_filler(&self) -> bool {
        let text = self.text.trim_start();
        text.is_empty() || text.starts_with("```") || text == "\x1a"
    }

    pub fn is_comment(&self) -> bool {
        self.is_code_comment() || self.text.trim_start().starts_with('#')
    }

    /// A comment as C or SQL has it. Unlike one with `#`, it cannot be taken for a name.
    pub fn is_code_comment(&self) -> bool {
        let text = self.text.trim();
        text.starts_with("//")
            || text.starts_with("-- ")
            || (text.starts_with("/*") && text.ends_with("*/"))
    }

    /// Surely no header. `#TYPE` is how PowerShell's `Export-Csv` begins.
    pub fn is_decoration(&self) -> bool {
        let text = &self.text;
        self.is_filler()
            || text.starts_with("#TYPE ")
            || client::is_rule(text)
            || client::is_remark(text)
            || client::row_count(text).is_some()
    }
}

pub struct Lines<'a> {
    path: &'a Path,
    reader: BufReader<Stream<'a>>,
    pub encoding: &'static Encoding,
    /// A U+FFFD in the text may stand for bytes that the encoding does not have.
    pub may_be_damaged: bool,
    /// The file is JSON whose objects are not one to a line: an array, or pretty-printed.
    pub is_json_document: bool,
    bytes: Vec<u8>,
    count: u64,
    after_cr: bool,
    returned: VecDeque<Line>,
}

impl<'a> Lines<'a> {
    pub fn new(
        path: &'a Path,
        bytes: Stream<'a>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, InputError> {
        let in_file = |error| InputError::in_file(path, error);
        let (decoded, encoding) = text::decode(bytes, encoding).map_err(in_file)?;
        let (opening, decoded) = text::peek(decoded, OPENING_BYTES).map_err(in_file)?;
        if opening.iter().take(4).any(|byte| *byte == 0) {
            let cause = format!(
                "the file is not {} text; --encoding names another encoding, such as utf-16le",
                encoding.name()
            );
            return Err(InputError::in_file(path, cause));
        }
        Ok(Self {
            path,
            reader: BufReader::with_capacity(BUFFER_BYTES, decoded),
            encoding,
            may_be_damaged: encoding != UTF_8,
            is_json_document: opens_json_document(&opening),
            bytes: Vec::new(),
            count: 0,
            after_cr: false,
            returned: VecDeque::new(),
        })
    }

    /// The next line, which stays to be read.
    pub fn peek(&mut self) -> Result<Option<&Line>, InputError> {
        let mut line = Line::default();
        if self.read(&mut line)? {
            self.returned.push_front(line);
        }
        Ok(self.returned.front())
    }

    /// The same as [`read`](Self::read), but passes over filler.
    pub fn read_filled(&mut self, line: &mut Line) -> Result<bool, InputError> {
        while self.read(line)? {
            if !line.is_filler() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Hands back lines that were read ahead, to be read again.
    pub fn put_back(&mut self, lines: Vec<Line>) {
        self.returned = lines.into();
    }

    /// Puts the next line in `line`, or returns false at the end.
    pub fn read(&mut self, line: &mut Line) -> Result<bool, InputError> {
        if let Some(returned) = self.returned.pop_front() {
            *line = returned;
            return Ok(true);
        }
        let is_ended = self.read_to_line_end()?;
        if !is_ended && self.bytes.is_empty() {
            return Ok(false);
        }
        self.count += 1;
        line.number = self.count;
        line.is_unended = !is_ended;
        self.take_text(line);
        Ok(true)
    }

    /// Puts the next row of a JSON file in `line`, or returns false at the end.
    pub fn read_json(&mut self, line: &mut Line) -> Result<bool, InputError> {
        if self.is_json_document {
            return self.read_object(line);
        }
        while self.read_filled(line)? {
            if !line.is_comment() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn take_text(&mut self, line: &mut Line) {
        // On any line, since joined files keep their marks.
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
        self.may_be_damaged |= matches!(text, Cow::Owned(_));
        line.text.clear();
        line.text.push_str(&text);
    }

    /// Returns whether it met a line end.
    fn read_to_line_end(&mut self) -> Result<bool, InputError> {
        let fail = |cause: String| InputError::at_line(self.path, self.count + 1, cause);
        self.bytes.clear();
        loop {
            let ahead = self.reader.fill_buf().map_err(|error| fail(error.to_string()))?;
            let Some(&first) = ahead.first() else { return Ok(false) };
            if std::mem::take(&mut self.after_cr) && first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', ahead);
            let taken = end.unwrap_or(ahead.len());
            self.bytes.extend_from_slice(&ahead[..taken]);
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(fail(too_long("line")));
            }
            if let Some(end) = end {
                self.after_cr = ahead[end] == b'\r';
                self.reader.consume(end + 1);
                return Ok(true);
            }
            self.reader.consume(taken);
        }
    }

    /// Cuts out the next object by its braces, so that an array is never held whole.
    fn read_object(&mut self, line: &mut Line) -> Result<bool, InputError> {
        let mut nesting = Nesting::default();
        self.bytes.clear();
        loop {
            let fail = |line, cause: String| InputError::at_line(self.path, line, cause);
            let ahead = self.reader.fill_buf();
            let ahead = ahead.map_err(|error| fail(self.count + 1, error.to_string()))?;
            let Some(&byte) = ahead.first() else {
                if self.bytes.is_empty() {
                    return Ok(false);
                }
                return Err(fail(line.number, "the file ends within this object".into()));
            };
            self.reader.consume(1);
            self.count += u64::from(byte == b'\n');
            if self.bytes.is_empty() {
                if byte.is_ascii_whitespace() || b"[],".contains(&byte) {
                    continue;
                }
                if ASIDE_MARKS.contains(&byte) {
                    let skipped = self.reader.skip_until(b'\n');
                    skipped.map_err(|error| fail(self.count + 1, error.to_string()))?;
                    self.count += 1;
                    continue;
                }
                line.number = self.count + 1;
                if byte != b'{' {
                    return Err(fail(line.number, "the JSON array holds more than objects".into()));
                }
            }
            self.bytes.push(byte);
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(fail(line.number, too_long("object")));
            }
            if nesting.is_closed_by(byte) {
                self.take_text(line);
                return Ok(true);
            }
        }
    }
}

/// How deep within a JSON object its text so far has come.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    fn is_closed_by(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = true,
            b'"' => self.is_in_string = !self.is_in_string,
            b'{' if !self.is_in_string => self.depth += 1,
            b'}' if !self.is_in_string => self.depth -= 1,
            _ => {}
        }
        self.depth == 0
    }
}

fn opens_json_document(opening: &[u8]) -> bool {
    let mut opening = opening.trim_ascii_start();
    while opening.first().is_some_and(|byte| ASIDE_MARKS.contains(byte)) {
        let line_end = memchr::memchr(b'\n', opening).unwrap_or(opening.len());
        opening = opening[line_end..].trim_ascii_start();
    }
    match opening {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b']', ..]),
        [b'{', b'\n' | b'\r', ..] => true,
        _ => false,
    }
}

fn too_long(what: &str) -> String {
    format!("the {what} is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)
}
