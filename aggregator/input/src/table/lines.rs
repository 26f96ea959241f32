//! Cuts a stream into numbered lines of UTF-8, at LF, CRLF or CR.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::Path;

use encoding_rs::WINDOWS_1252;

use super::bytes::{self, Stream};
use crate::Progress;
use crate::error::InputError;
use crate::limits::MAX_LINE_BYTES;

/// A line without its line end.
#[derive(Default)]
pub struct Line {
    pub number: u64,
    pub text: String,
    /// It was not UTF-8, and was read as Windows-1252.
    pub is_legacy: bool,
    /// The file ends without ending this line.
    pub is_unended: bool,
}

impl Line {
    /// Blank, a Markdown code fence, or the end mark of DOS.
    pub fn is_filler(&self) -> bool {
        let text = self.text.trim_start();
        text.is_empty() || text.starts_with("```") || text == "\x1a"
    }
}

pub struct Lines<'a> {
    path: &'a Path,
    reader: BufReader<Stream<'a>>,
    bytes: Vec<u8>,
    count: u64,
    after_cr: bool,
    returned: VecDeque<Line>,
}

impl<'a> Lines<'a> {
    pub fn open(path: &'a Path, progress: &'a dyn Progress) -> Result<Self, InputError> {
        let stream =
            bytes::open(path, progress).map_err(|error| InputError::in_file(path, error))?;
        let reader = BufReader::with_capacity(1 << 16, stream);
        let returned = VecDeque::new();
        Ok(Self { path, reader, bytes: Vec::new(), count: 0, after_cr: false, returned })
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
        let utf8 = str::from_utf8(bytes);
        line.text.clear();
        match utf8 {
            Ok(text) => line.text.push_str(text),
            Err(_) => line.text.push_str(&WINDOWS_1252.decode_without_bom_handling(bytes).0),
        }
        (line.number, line.is_legacy, line.is_unended) = (self.count, utf8.is_err(), !is_ended);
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
