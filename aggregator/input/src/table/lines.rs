//! Cuts a stream into numbered lines of UTF-8, at LF, CRLF or CR.

use std::collections::VecDeque;
use std::io::BufRead;
use std::path::Path;

use encoding_rs::Encoding;

use super::client;
use crate::error::InputError;
use crate::limits::MAX_LINE_BYTES;
use crate::text::Decoder;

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
    reader: Decoder<'a>,
    bytes: Vec<u8>,
    count: u64,
    after_cr: bool,
    returned: VecDeque<Line>,
}

impl<'a> Lines<'a> {
    pub fn new(path: &'a Path, reader: Decoder<'a>) -> Self {
        Self {
            path,
            reader,
            bytes: Vec::new(),
            count: 0,
            after_cr: false,
            returned: VecDeque::new(),
        }
    }

    /// The encoding, once it has had to be guessed.
    pub fn guess(&self) -> Option<&'static Encoding> {
        self.reader.guess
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
        let is_ended = self.read_bytes()?;
        if !is_ended && self.bytes.is_empty() {
            return Ok(false);
        }
        self.count += 1;
        // On any line, since joined files keep their marks.
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        line.text.clear();
        line.text.push_str(&self.reader.text_of(bytes));
        (line.number, line.is_unended) = (self.count, !is_ended);
        Ok(true)
    }

    /// Returns whether it met a line end.
    fn read_bytes(&mut self) -> Result<bool, InputError> {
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
                let limit = MAX_LINE_BYTES >> 20;
                return Err(fail(format!("the line is longer than the limit of {limit} MiB")));
            }
            if let Some(end) = end {
                self.after_cr = ahead[end] == b'\r';
                self.reader.consume(end + 1);
                return Ok(true);
            }
            self.reader.consume(taken);
        }
    }
}
