//! Frames as bytes.
//!
//! A frame is a 34-byte header and a payload: its fields in postcard, its totals and histograms as
//! [`figures`] lays them out, and then its [`sections`]. The header, little-endian, is `MLSP`, the
//! version (2 bytes), the run (8), the sequence number (8), the payload's length (4) and CRC-32
//! (4), and the CRC-32 of all that (4). Every version keeps this header, so that a newer spool can
//! be told from a damaged one.

use std::io::{self, Read};

use super::{Frame, figures, sections};

/// The newest spool format that this build reads, and the one that it writes.
pub const FORMAT_VERSION: u16 = 2;

const MAGIC: [u8; 4] = *b"MLSP";
const HEADER_LEN: usize = 34;
/// Far above any real frame, and low enough that a forged length cannot exhaust memory.
const MAX_PAYLOAD_LEN: usize = 256 << 20;
const READ_AHEAD: usize = 64 << 10;

/// Appends a frame to a buffer.
pub fn encode(frame: &Frame, out: &mut Vec<u8>) -> io::Result<()> {
    let start = out.len();
    out.resize(start + HEADER_LEN, 0);
    postcard::to_io(frame, &mut *out).map_err(io::Error::other)?;
    figures::write(frame, out)?;
    sections::write(frame, out)?;
    let (header, payload) = out[start..].split_at_mut(HEADER_LEN);
    if payload.len() > MAX_PAYLOAD_LEN {
        out.truncate(start);
        return Err(io::Error::other("the frame is too large"));
    }
    header[..4].copy_from_slice(&MAGIC);
    header[4..6].copy_from_slice(&FORMAT_VERSION.to_le_bytes());
    header[6..14].copy_from_slice(&frame.run.to_le_bytes());
    header[14..22].copy_from_slice(&frame.sequence.to_le_bytes());
    header[22..26].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    header[26..30].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
    let checksum = crc32fast::hash(&header[..30]);
    header[30..].copy_from_slice(&checksum.to_le_bytes());
    Ok(())
}

/// Why reading cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A newer probe wrote the file.
    #[error(
        "it is in spool format {0}, and this maplens reads up to format {FORMAT_VERSION}: \
         upgrade maplens"
    )]
    Newer(u16),
}

/// Bytes that belong to no whole frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    /// Where they start.
    pub offset: u64,
    /// How many there are.
    pub len: u64,
    /// They end the file, as those of a frame still being written do.
    pub at_end: bool,
}

/// A frame whose checksums hold, not yet decoded.
#[derive(Clone, Debug)]
pub struct RawFrame {
    /// The run that wrote it.
    pub run: u64,
    /// Its place in the run.
    pub sequence: u64,
    payload: Vec<u8>,
}

impl RawFrame {
    /// The frame, or `None` if no probe could have written it.
    pub fn decode(&self) -> Option<Frame> {
        const QUARTER_HOUR_MS: i64 = 900_000;
        // The year 9999.
        const LATEST_MS: i64 = 253_402_000_000_000;
        let (mut frame, rest) = postcard::take_from_bytes::<Frame>(&self.payload).ok()?;
        let rest = figures::read(rest, &mut frame)?;
        sections::read(rest, &mut frame)?;
        let sane = (0..LATEST_MS).contains(&frame.start_ms) && {
            let quarter_end = (frame.start_ms / QUARTER_HOUR_MS + 1) * QUARTER_HOUR_MS;
            (frame.start_ms..=quarter_end).contains(&frame.end_ms)
        };
        sane.then_some(Frame { run: self.run, sequence: self.sequence, ..frame })
    }
}

/// What a spool file holds next.
#[derive(Clone, Debug)]
pub enum Item {
    /// A whole frame.
    Frame(RawFrame),
    /// Something else, which was skipped.
    Damage(Damage),
}

/// Reads every whole frame of a spool file, whatever lies between them.
#[derive(Debug)]
pub struct FrameReader<R> {
    source: R,
    buffer: Vec<u8>,
    /// How much of `buffer` has been used.
    used: usize,
    /// The place of `buffer[used]` in the file.
    offset: u64,
    exhausted: bool,
    /// A frame found behind damage, which is reported first.
    held: Option<RawFrame>,
}

impl<R: Read> FrameReader<R> {
    /// Reads from the source's current position, which counts as offset 0.
    pub fn new(source: R) -> Self {
        Self { source, buffer: Vec::new(), used: 0, offset: 0, exhausted: false, held: None }
    }

    /// The next `len` bytes, or `None` if the file ends before them.
    fn peek(&mut self, len: usize) -> io::Result<Option<&[u8]>> {
        if self.buffer.len() - self.used < len && !self.exhausted {
            self.buffer.drain(..self.used);
            self.used = 0;
            let wanted = len - self.buffer.len() + READ_AHEAD;
            let got = (&mut self.source).take(wanted as u64).read_to_end(&mut self.buffer)?;
            self.exhausted = got < wanted;
        }
        Ok(self.buffer.get(self.used..self.used + len))
    }

    fn skip(&mut self, len: usize) {
        self.used += len;
        self.offset += len as u64;
    }

    /// Takes the frame that starts right here, if a whole one does.
    fn take_frame(&mut self) -> Result<Option<RawFrame>, ReadError> {
        let Some(header) = self.peek(HEADER_LEN)? else { return Ok(None) };
        let number = |from: usize, to: usize| {
            header[from..to].iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
        };
        if header[..4] != MAGIC || number(30, 34) != u64::from(crc32fast::hash(&header[..30])) {
            return Ok(None);
        }
        let version = number(4, 6) as u16;
        let run = number(6, 14);
        let sequence = number(14, 22);
        let len = number(22, 26) as usize;
        let checksum = number(26, 30) as u32;
        if version > FORMAT_VERSION {
            return Err(ReadError::Newer(version));
        }
        if len > MAX_PAYLOAD_LEN {
            return Ok(None);
        }
        let payload = match self.peek(HEADER_LEN + len)? {
            Some(bytes) if crc32fast::hash(&bytes[HEADER_LEN..]) == checksum => {
                bytes[HEADER_LEN..].to_vec()
            }
            _ => return Ok(None),
        };
        self.skip(HEADER_LEN + len);
        Ok(Some(RawFrame { run, sequence, payload }))
    }

    fn next_item(&mut self) -> Result<Option<Item>, ReadError> {
        if let Some(frame) = self.held.take() {
            return Ok(Some(Item::Frame(frame)));
        }
        let offset = self.offset;
        loop {
            let len = self.offset - offset;
            if let Some(frame) = self.take_frame()? {
                if len == 0 {
                    return Ok(Some(Item::Frame(frame)));
                }
                self.held = Some(frame);
                return Ok(Some(Item::Damage(Damage { offset, len, at_end: false })));
            }
            if self.peek(1)?.is_none() {
                return Ok((len > 0).then_some(Item::Damage(Damage { offset, len, at_end: true })));
            }
            self.skip(1);
        }
    }
}

impl<R: Read> Iterator for FrameReader<R> {
    type Item = Result<Item, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.next_item();
        if item.is_err() {
            // An error ends the reading; without this it would be reported for ever.
            self.used = self.buffer.len();
            self.exhausted = true;
        }
        item.transpose()
    }
}
