//! Opens a file or a pipe, as often as need be, and unpacks it.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tempfile::SpooledTempFile;

use super::query::QueryResult;
use crate::limits::{MAX_UNPACK_RATIO, MAX_UNPACKED_BYTES, UNPACK_ALLOWANCE_BYTES};
use crate::text::{Stream, peek};
use crate::{InputError, Progress};

const PIPE_BYTES_IN_MEMORY: usize = 16 << 20;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const PARQUET_MAGIC: &[u8] = b"PAR1\x15";

/// Files that people take for tables, by their first bytes.
const UNREADABLE: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a spreadsheet or a zip archive; save or unpack it as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (b"SQLite format 3\0", "an SQLite database; export the table as CSV"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd; unpack it, or pack it with gzip"),
    (b"\xfd7zXZ\0", "packed with xz; unpack it, or pack it with gzip"),
    (b"BZh91AY", "packed with bzip2; unpack it, or pack it with gzip"),
    (b"7z\xbc\xaf", "a 7-Zip archive; unpack it"),
    (GZIP_MAGIC, "packed with gzip twice; unpack it once"),
    (b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32 text; save it as UTF-8"),
];

pub enum Content<'a> {
    Text(Stream<'a>),
    Parquet(File),
    Result(&'a QueryResult),
}

/// A table to import.
pub struct Input {
    /// As messages name it; for a plain file, its path.
    pub name: PathBuf,
    origin: InputOrigin,
}

enum InputOrigin {
    File,
    Pipe(RefCell<Pipe>),
    Query(QueryResult),
}

struct Pipe {
    stream: Stream<'static>,
    /// What it has given so far, since some files need a second pass.
    copy: SpooledTempFile,
}

impl Input {
    /// `-` is standard input.
    pub fn new(path: &Path) -> Result<Self, InputError> {
        let of_pipe = |name: &Path, stream| {
            let copy = SpooledTempFile::new(PIPE_BYTES_IN_MEMORY);
            Self { name: name.to_owned(), origin: InputOrigin::Pipe(Pipe { stream, copy }.into()) }
        };
        if path == Path::new("-") {
            Ok(of_pipe(Path::new("standard input"), Box::new(io::stdin())))
        } else if path.is_file() {
            Ok(Self { name: path.to_owned(), origin: InputOrigin::File })
        } else if path.is_dir() {
            Err(InputError::in_file(path, "this is a folder; name the files in it"))
        } else {
            let pipe = File::open(path).map_err(|error| InputError::in_file(path, error))?;
            Ok(of_pipe(path, Box::new(pipe)))
        }
    }

    /// One that holds nothing, for rows that come from elsewhere and cannot be read ahead.
    pub fn empty() -> Self {
        let pipe = Pipe {
            stream: Box::new(io::empty()),
            copy: SpooledTempFile::new(PIPE_BYTES_IN_MEMORY),
        };
        Self { name: "the stream".into(), origin: InputOrigin::Pipe(pipe.into()) }
    }

    pub(super) fn of_result(file: &Self, result: QueryResult) -> Self {
        let name = format!("{} after --query", file.name.display());
        Self { name: name.into(), origin: InputOrigin::Query(result) }
    }

    /// What it holds, from the start.
    pub fn open<'s>(&'s self, progress: &'s dyn Progress) -> io::Result<Content<'s>> {
        let stream: Stream = match &self.origin {
            InputOrigin::Query(result) => return Ok(Content::Result(result)),
            InputOrigin::Pipe(pipe) => Box::new(Replayed { pipe, position: 0 }),
            InputOrigin::File => {
                let name = self.name.file_name().unwrap_or_default().to_string_lossy();
                progress.begin(&format!("reading {name}"), self.name.metadata()?.len());
                Box::new(File::open(&self.name)?)
            }
        };
        let (mut head, mut stream) = peek(stream, 64)?;
        let is_packed = head.starts_with(GZIP_MAGIC);
        stream = if is_packed {
            let decoder = MultiGzDecoder::new(ProgressReader { stream, bytes: 0, progress });
            (head, stream) = peek(Box::new(Unpacked { decoder, bytes: 0 }), 64)?;
            stream
        } else {
            Box::new(ProgressReader { stream, bytes: 0, progress })
        };
        if let Some((_, what)) = UNREADABLE.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(io::Error::other(format!("the file is {what}")));
        }
        if !head.starts_with(PARQUET_MAGIC) {
            return Ok(Content::Text(stream));
        }
        if matches!(self.origin, InputOrigin::File) && !is_packed {
            return File::open(&self.name).map(Content::Parquet);
        }
        // Parquet is read from its end.
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut stream, &mut copy)?;
        Ok(Content::Parquet(copy))
    }
}

struct Replayed<'a> {
    pipe: &'a RefCell<Pipe>,
    position: u64,
}

impl Read for Replayed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Pipe { stream, copy } = &mut *self.pipe.borrow_mut();
        copy.seek(SeekFrom::Start(self.position))?;
        let mut count = copy.read(buffer)?;
        if count == 0 {
            count = stream.read(buffer)?;
            copy.write_all(&buffer[..count]).map_err(|error| {
                io::Error::other(format!("cannot write a temporary file (see TMPDIR): {error}"))
            })?;
        }
        self.position += count as u64;
        Ok(count)
    }
}

struct ProgressReader<'a> {
    stream: Stream<'a>,
    bytes: u64,
    progress: &'a dyn Progress,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.bytes += count as u64;
        self.progress.advance(count as u64);
        Ok(count)
    }
}

struct Unpacked<'a> {
    decoder: MultiGzDecoder<ProgressReader<'a>>,
    bytes: u64,
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            io::Error::other(format!("the gzip data is cut short or damaged ({error})"))
        })?;
        self.bytes += count as u64;
        if self.bytes > MAX_UNPACKED_BYTES {
            let limit = MAX_UNPACKED_BYTES >> 30;
            return Err(io::Error::other(format!(
                "the file unpacks to more than the limit of {limit} GiB; split it"
            )));
        }
        let packed = self.decoder.get_ref().bytes;
        if self.bytes > UNPACK_ALLOWANCE_BYTES.max(packed.saturating_mul(MAX_UNPACK_RATIO)) {
            return Err(io::Error::other(format!(
                "the file unpacks to more than the limit of {MAX_UNPACK_RATIO} times its size; \
                 if it is a real log, unpack it first"
            )));
        }
        Ok(count)
    }
}
