//! Appends frames to the spool, starts new files, and keeps the folder under its size cap.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::spool::{self, Frame, FrameReader, Item, SpoolFile};

const FILE_SPAN_MS: i64 = 3_600_000;
const FILE_BYTES: u64 = 32 << 20;

struct OpenFile {
    file: File,
    path: PathBuf,
    start_ms: i64,
    len: u64,
    frames: u64,
}

pub(super) struct Writer {
    folder: PathBuf,
    cap: u64,
    open: Option<OpenFile>,
    /// What may be written before the folder is measured again.
    allowance: u64,
    /// Frames deleted uncollected, which the caller takes.
    pub frames_deleted: u64,
}

impl Writer {
    pub fn new(folder: PathBuf, cap: u64) -> Self {
        Self { folder, cap, open: None, allowance: 0, frames_deleted: 0 }
    }

    /// Whether a frame that starts at `start_ms` must come with a head, in a new file.
    pub fn needs_new_file(&mut self, start_ms: i64) -> bool {
        if let Some(open) = &self.open {
            // Writes to a deleted file succeed on Unix, and reach nobody.
            let is_gone = !open.path.exists();
            // Small files under a small cap, so that deleting one gives up little.
            let is_full = open.len >= FILE_BYTES.min(self.cap / 8);
            if is_gone {
                self.frames_deleted += open.frames;
            }
            if is_gone || is_full || start_ms / FILE_SPAN_MS != open.start_ms / FILE_SPAN_MS {
                self.open = None;
            }
        }
        self.open.is_none()
    }

    /// Gives the bytes written. The frame is made to report the frames deleted to make room.
    pub fn append(&mut self, head: Option<&Frame>, frame: &mut Frame) -> io::Result<u64> {
        self.try_append(head, frame).map_err(|error| {
            if let Some(open) = self.open.take() {
                // Leaves no torn frame, and no empty file for each try on a full disk.
                let _ = open.file.set_len(open.len);
                if open.len == 0 {
                    let _ = fs::remove_file(&open.path);
                }
            }
            io::Error::new(
                error.kind(),
                format!("cannot write to {}: {error}", self.folder.display()),
            )
        })
    }

    fn try_append(&mut self, head: Option<&Frame>, frame: &mut Frame) -> io::Result<u64> {
        /// The most that a frame grows when its count of drops does.
        const SLACK: u64 = 10;
        let mut bytes = Vec::new();
        if let Some(head) = head {
            fs::create_dir_all(&self.folder)?;
            spool::encode(head, &mut bytes)?;
            self.allowance = 0;
        }
        let head_len = bytes.len();
        spool::encode(frame, &mut bytes)?;
        self.make_room(bytes.len() as u64 + SLACK)?;
        if self.frames_deleted > 0 {
            frame.drops.frames += self.frames_deleted;
            bytes.truncate(head_len);
            spool::encode(frame, &mut bytes)?;
        }
        if let Some(&Frame { start_ms, run, sequence, .. }) = head {
            let path = self.folder.join(spool::file_name(start_ms, run, sequence));
            let file = File::create_new(&path)?;
            self.open = Some(OpenFile { file, path, start_ms, len: 0, frames: 0 });
        }
        let open = self.open.as_mut().ok_or(io::ErrorKind::NotFound)?;
        open.file.write_all(&bytes)?;
        open.len += bytes.len() as u64;
        open.frames += 1;
        Ok(bytes.len() as u64)
    }

    fn make_room(&mut self, needed: u64) -> io::Result<()> {
        if needed > self.allowance {
            let own = self.open.as_ref();
            if needed + own.map_or(0, |open| open.len) > self.cap {
                return Err(io::Error::other("one frame is too large for the spool's size cap"));
            }
            let mut files = spool::list(&self.folder)?;
            let mut used: u64 = files.iter().map(|file| file.len).sum();
            if used + needed > self.cap {
                files.retain(|file| own.is_none_or(|open| open.path != file.path));
                let (collected, uncollected): (Vec<_>, Vec<_>) =
                    files.iter().partition(|file| file.collected_at().is_some());
                for (place, file) in collected.iter().chain(&uncollected).enumerate() {
                    if used + needed <= self.cap {
                        break;
                    }
                    let lost = if place < collected.len() { 0 } else { frames_in(file) };
                    // One file that cannot be deleted must not end all recording.
                    if file.remove().is_ok() {
                        used -= file.len;
                        self.frames_deleted += lost;
                    }
                }
            }
            let free = self.cap.checked_sub(used + needed).ok_or_else(|| {
                io::Error::other("the spool is at its size cap, and no file can be deleted")
            })?;
            // Other processes write here too, so each takes only a share of the room unseen.
            self.allowance = needed + free / 16;
        }
        self.allowance -= needed;
        Ok(())
    }
}

/// Not counting the head, which holds nothing that the next frame lacks.
fn frames_in(file: &SpoolFile) -> u64 {
    let Ok(source) = File::open(&file.path) else { return 0 };
    let frames = FrameReader::new(source).filter(|item| matches!(item, Ok(Item::Frame(_))));
    (frames.count() as u64).saturating_sub(1)
}
