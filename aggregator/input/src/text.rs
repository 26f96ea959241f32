//! Turns bytes into text, for every file that maplens reads.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::InputError;

/// How much of a stream the detector sees.
const SAMPLE_BYTES: u64 = 256 << 10;
/// A few accented letters fit many Latin encodings. The domain of a Western country makes the
/// detector choose Windows-1252 among those.
const WESTERN_DOMAIN: &[u8] = b"fr";

pub(crate) type Stream<'a> = Box<dyn Read + 'a>;

/// The whole of a small file.
#[derive(Debug)]
pub struct TextFile {
    /// Without a byte-order mark.
    pub text: String,
    /// For the user, where the encoding had to be guessed.
    pub warning: Option<String>,
}

/// Reads a file such as settings, in whatever encoding it was saved.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<TextFile, InputError> {
    let bytes = read_bytes(path, limit_mib)?;
    let guess = guess(&bytes);
    let (text, used, has_errors) = guess.decode(&bytes);
    if has_errors || text.contains('\0') {
        let cause = format!("the file is not {} text; save it as UTF-8", used.name());
        return Err(InputError::in_file(path, cause));
    }
    let warning = (guess != UTF_8).then(|| {
        format!(
            "{} is not UTF-8 and was read as {}; if that is wrong, save it as UTF-8",
            path.display(),
            guess.name()
        )
    });
    Ok(TextFile { text: text.into_owned(), warning })
}

pub(crate) fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>, InputError> {
    let read = || {
        let file = File::open(path)?;
        let limit = limit_mib << 20;
        let mut bytes = Vec::new();
        // A pipe has no length, so the reading is bounded too.
        if file.metadata()?.len() > limit
            || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
        {
            return Err(io::Error::other(format!("the file is over the limit of {limit_mib} MiB")));
        }
        Ok(bytes)
    };
    read().map_err(|error| InputError::in_file(path, error))
}

/// A stream's first bytes, and the whole stream.
pub(crate) fn peek(mut stream: Stream<'_>, count: u64) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// A stream as UTF-8, and the encoding that it is read in unless a byte-order mark names one.
///
/// UTF-8 passes through unchecked, so that its reader can tell a bad byte from a real U+FFFD.
pub(crate) fn decode<'a>(
    bytes: Stream<'a>,
    given: Option<&'static Encoding>,
) -> io::Result<(Stream<'a>, &'static Encoding)> {
    let (sample, bytes) = peek(bytes, SAMPLE_BYTES)?;
    let encoding = given.unwrap_or_else(|| guess(&sample));
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding).filter(|encoding| *encoding != UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true)
        .build(bytes);
    Ok((Box::new(text), encoding))
}

/// With a byte-order mark there is nothing to guess: the decoders obey it.
fn guess(sample: &[u8]) -> &'static Encoding {
    if Encoding::for_bom(sample).is_some() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)
}
