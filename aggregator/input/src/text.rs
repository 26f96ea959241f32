//! Turns bytes into text, for every file that maplens reads.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::InputError;

/// How much of a file the guess is made from, starting where the file stops being ASCII.
const SAMPLE_BYTES: u64 = 1 << 18;
/// A few accented letters fit many Latin encodings. The domain of a Western country makes the
/// detector choose Windows-1252 among those.
const WESTERN_DOMAIN: &[u8] = b"fr";

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

/// The whole of a small file.
#[derive(Debug)]
pub struct TextFile {
    /// Without a byte-order mark.
    pub text: String,
    /// For the user, where the encoding had to be guessed.
    pub warning: Option<String>,
}

/// Reads a file such as settings or a policy, in whatever encoding it was saved.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<TextFile, InputError> {
    let bytes = read_bytes(path, limit_mib)?;
    let (text, guess) = decode(&bytes, None).map_err(|error| InputError::in_file(path, error))?;
    let warning = guess.map(|guess| {
        let (file, guess) = (path.display(), guess.name());
        format!("{file} is not UTF-8 and was read as {guess}; if that is wrong, save it as UTF-8")
    });
    Ok(TextFile { text, warning })
}

pub(crate) fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>, InputError> {
    let read = || {
        let (file, limit, mut bytes) = (File::open(path)?, limit_mib << 20, Vec::new());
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

/// The text, and its encoding if that was guessed.
pub(crate) fn decode(
    bytes: &[u8],
    encoding: Option<&'static Encoding>,
) -> io::Result<(String, Option<&'static Encoding>)> {
    let (mut decoder, mut decoded) = (Decoder::new(Box::new(bytes), encoding), Vec::new());
    decoder.read_to_end(&mut decoded)?;
    let text = decoder.text_of(&decoded).into_owned();
    Ok((text, decoder.guess))
}

/// A stream's first bytes, and the whole stream.
pub(crate) fn peek(mut stream: Stream<'_>, count: u64) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Decodes a stream. The guess waits for the first byte beyond ASCII, which may come very late.
pub(crate) struct Decoder<'a> {
    bytes: BufReader<Stream<'a>>,
    is_settled: bool,
    pub guess: Option<&'static Encoding>,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: Stream<'a>, encoding: Option<&'static Encoding>) -> Self {
        let is_settled = encoding.is_some();
        let bytes = if is_settled { transcoded(bytes, encoding) } else { bytes };
        Self { bytes: BufReader::with_capacity(1 << 16, bytes), is_settled, guess: None }
    }

    /// A piece of this stream as a string. No library reads a log that was joined from UTF-8 and
    /// Windows-1252 parts, so those two pass through undecoded and are told apart here.
    pub fn text_of<'b>(&mut self, piece: &'b [u8]) -> Cow<'b, str> {
        str::from_utf8(piece).map(Cow::from).unwrap_or_else(|_| {
            self.guess = Some(WINDOWS_1252);
            WINDOWS_1252.decode_without_bom_handling(piece).0
        })
    }
}

impl BufRead for Decoder<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if !self.is_settled && self.bytes.buffer().is_empty() {
            let ahead = self.bytes.fill_buf()?;
            if !ahead.is_ascii() || ahead.contains(&0) {
                let rest =
                    std::mem::replace(&mut self.bytes, BufReader::new(Box::new(io::empty())));
                let (sample, rest) = peek(Box::new(rest), SAMPLE_BYTES)?;
                (self.guess, self.is_settled) = (guess(&sample), true);
                self.bytes = BufReader::with_capacity(1 << 16, transcoded(rest, self.guess));
            }
        }
        self.bytes.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.bytes.consume(count);
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|count| self.consume(*count))
    }
}

fn transcoded<'a>(bytes: Stream<'a>, encoding: Option<&'static Encoding>) -> Stream<'a> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding).bom_override(true).strip_bom(true).utf8_passthru(encoding.is_none());
    Box::new(builder.build(bytes))
}

/// `None` leaves it to the byte-order mark, or else to [`Decoder::text_of`].
fn guess(sample: &[u8]) -> Option<&'static Encoding> {
    match sample {
        _ if Encoding::for_bom(sample).is_some() => return None,
        // The detector does not know UTF-16, which SQL Server's bcp writes without a mark.
        [1..=255, 0, 1..=255, 0, ..] => return Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => return Some(UTF_16BE),
        _ => {}
    }
    let lines = sample.split_inclusive(|byte| b"\r\n".contains(byte)).filter(|l| !l.is_ascii());
    let (utf8, other): (Vec<_>, Vec<_>) =
        lines.partition(|line| str::from_utf8(line).err().and_then(|e| e.error_len()).is_none());
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&other.concat(), false);
    let guess = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny);
    (other.len() > utf8.len() && guess != WINDOWS_1252).then_some(guess)
}
