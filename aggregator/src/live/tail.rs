//! Reads what has been appended to a spool folder's recent files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use maplens_spool::{self as spool, Frame, FrameReader, Item, RawFrame, ReadError, SpoolFile};
use maplens_summary::{HOUR_MS, Timestamp};

use crate::Error;

pub(super) struct Tail {
    folder: PathBuf,
    window_ms: i64,
    /// How much of each recent file has been read.
    offsets: BTreeMap<PathBuf, u64>,
}

impl Tail {
    pub(super) fn new(folder: PathBuf, window_ms: i64) -> Self {
        Self { folder, window_ms, offsets: BTreeMap::new() }
    }

    /// Gives each new frame, with the time to which its file now reaches.
    pub(super) fn read(&mut self, mut take: impl FnMut(Frame, Timestamp)) -> Result<(), Error> {
        let unreadable = |path: &Path, cause| Error::Spool { path: path.to_owned(), cause };
        let mut files =
            spool::list(&self.folder).map_err(|cause| unreadable(&self.folder, cause.into()))?;
        // A file spans an hour at most, so older ones cannot reach into the window. The last file
        // of a run tells whether it crashed, however long ago that was.
        let newest = files.iter().filter_map(start_of).max().unwrap_or_default();
        let oldest_wanted = newest - self.window_ms - HOUR_MS;
        let last_files = BTreeMap::from_iter(files.iter().map(|file| (run_of(file), &file.path)));
        let last_files = BTreeSet::from_iter(last_files.into_values().cloned());
        files.retain(|file| {
            start_of(file).is_none_or(|start| start >= oldest_wanted)
                || last_files.contains(&file.path)
        });
        self.offsets.retain(|path, _| files.binary_search_by(|file| file.path.cmp(path)).is_ok());

        let mut outcome = Ok(());
        for file in &files {
            match appended(file, self.offsets.entry(file.path.clone()).or_default()) {
                Ok(frames) => {
                    let last = frames.iter().rev().find_map(RawFrame::decode);
                    let end = Timestamp(last.map_or(0, |frame| frame.end_ms));
                    frames.iter().filter_map(RawFrame::decode).for_each(|frame| take(frame, end));
                }
                // The probe or a collector deleted it just now.
                Err(ReadError::Io(cause)) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => outcome = outcome.and(Err(unreadable(&file.path, cause))),
            }
        }
        outcome
    }
}

/// The time with which the probe begins a file's name.
fn start_of(file: &SpoolFile) -> Option<Timestamp> {
    file.path.file_name()?.to_str()?.split_once('-')?.0.parse().ok().map(Timestamp)
}

/// The run's id, which comes next in it.
fn run_of(file: &SpoolFile) -> Option<&str> {
    file.path.file_name()?.to_str()?.split('-').nth(1)
}

/// The whole frames after `offset`, which is moved up to any frame still being written.
fn appended(file: &SpoolFile, offset: &mut u64) -> Result<Vec<RawFrame>, ReadError> {
    let mut frames = Vec::new();
    let mut end = file.len;
    if *offset < end {
        let mut source = File::open(&file.path)?;
        source.seek(SeekFrom::Start(*offset))?;
        for item in FrameReader::new(source.take(file.len - *offset)) {
            match item? {
                Item::Frame(frame) => frames.push(frame),
                Item::Damage(damage) if damage.at_end => end = *offset + damage.offset,
                Item::Damage(_) => {}
            }
        }
    }
    *offset = end;
    Ok(frames)
}
