//! Opens a file as a stream of text, whatever it was packed and encoded with.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::Progress;
use crate::limits::{MAX_UNPACK_RATIO, MAX_UNPACKED_BYTES, UNPACK_ALLOWANCE_BYTES};

pub type Stream<'a> = Box<dyn Read + 'a>;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// Files that people take for tables, by their first bytes.
const NOT_TEXT: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a spreadsheet or a zip archive; save or unpack it as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (b"PAR1\x15", "a Parquet file; export it as CSV"),
    (b"SQLite format 3\0", "an SQLite database; export the table as CSV"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd; unpack it, or pack it with gzip"),
    (b"\xfd7zXZ\0", "packed with xz; unpack it, or pack it with gzip"),
    (b"BZh91AY", "packed with bzip2; unpack it, or pack it with gzip"),
    (b"7z\xbc\xaf", "a 7-Zip archive; unpack it"),
    (GZIP_MAGIC, "packed with gzip twice; unpack it once"),
    (b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32 text; save it as UTF-8"),
];

/// The file's text. UTF-16 arrives as UTF-8; any other encoding arrives as it is.
pub fn open<'a>(path: &Path, progress: &'a dyn Progress) -> io::Result<Stream<'a>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::other("this is a folder; name the files in it"));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    progress.begin(&format!("reading {name}"), metadata.len());

    let (mut head, mut stream) = peek(Box::new(Reported { file, progress }))?;
    if head.starts_with(GZIP_MAGIC) {
        let decoder = MultiGzDecoder::new(Counted { stream, bytes: 0 });
        (head, stream) = peek(Box::new(Unpacked { decoder, bytes: 0 }))?;
    }
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(io::Error::other(format!("the file is {what}")));
    }
    if let Some(encoding) = utf16_of(&head) {
        let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(stream);
        (head, stream) = peek(Box::new(decoder))?;
    }
    if is_json_array(&head) {
        return Err(io::Error::other(
            "the file is one JSON array, not JSON Lines; convert it with: jq -c '.[]'",
        ));
    }
    Ok(stream)
}

/// A stream's first bytes, and the whole stream. It never seeks, so pipes work.
fn peek(mut stream: Stream<'_>) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(64).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Without a byte-order mark, UTF-16 shows by the zero in every other byte of its ASCII.
fn utf16_of(head: &[u8]) -> Option<&'static Encoding> {
    match head {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn is_json_array(head: &[u8]) -> bool {
    head.iter().filter(|byte| byte.is_ascii_graphic()).take(2).eq(b"[{")
}

struct Reported<'a> {
    file: File,
    progress: &'a dyn Progress,
}

impl Read for Reported<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|count| self.progress.advance(*count as u64))
    }
}

struct Counted<'a> {
    stream: Stream<'a>,
    bytes: u64,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|count| self.bytes += *count as u64)
    }
}

struct Unpacked<'a> {
    decoder: MultiGzDecoder<Counted<'a>>,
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
