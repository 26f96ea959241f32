//! Appends frames to the spool, starts new files, and keeps the folder under its size cap.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;

use maplens_spool::{self as spool, Frame, SpoolFile};

use super::losses::Losses;

const FILE_SPAN_MS: i64 = 3_600_000;
const FILE_BYTES: u64 = 32 << 20;

struct OpenFile {
    file: File,
    path: PathBuf,
    start_ms: i64,
    len: u64,
    frames: u64,
    /// What would be lost with the file.
    contents: Losses,
}

pub(super) struct Writer {
    folder: PathBuf,
    cap: u64,
    open: Option<OpenFile>,
    /// What may be written before the folder is measured again.
    allowance: u64,
    /// Frames deleted uncollected, which the caller takes.
    pub frames_deleted: u64,
    /// What deleted files held, until a frame on the disk reports it.
    deleted: Losses,
}

impl Writer {
    pub fn new(folder: PathBuf, cap: u64) -> Self {
        Self {
            folder,
            cap,
            open: None,
            allowance: 0,
            frames_deleted: 0,
            deleted: Losses::default(),
        }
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
                self.deleted.add_all(&open.contents.frames, &open.contents.drops);
            }
            if is_gone || is_full || start_ms / FILE_SPAN_MS != open.start_ms / FILE_SPAN_MS {
                self.open = None;
            }
        }
        self.open.is_none()
    }

    pub fn close_file(&mut self) {
        self.open = None;
    }

    /// Gives the bytes written. The frame is made to report the files deleted to make room.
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
        let mut bytes = Vec::new();
        if let Some(head) = head {
            spool::create_folder(&self.folder)?;
            spool::encode(head, &mut bytes)?;
            self.allowance = 0;
        }
        let head_len = bytes.len();
        // Reporting a deleted file makes the frame longer, which may take more room.
        loop {
            frame.deleted_frames.clone_from(&self.deleted.frames);
            frame.deleted.clone_from(&self.deleted.drops);
            bytes.truncate(head_len);
            spool::encode(frame, &mut bytes)?;
            self.make_room(bytes.len() as u64)?;
            if frame.deleted_frames == self.deleted.frames && frame.deleted == self.deleted.drops {
                break;
            }
        }
        if let Some(&Frame { start_ms, run, sequence, .. }) = head {
            let path = self.folder.join(spool::file_name(start_ms, run, sequence));
            let file = spool::private_file().create_new(true).open(&path)?;
            try_lock(&file);
            let contents = Losses::default();
            self.open = Some(OpenFile { file, path, start_ms, len: 0, frames: 0, contents });
        }
        let open = self.open.as_mut().ok_or(io::ErrorKind::NotFound)?;
        let len = bytes.len() as u64;
        if open.len + len > file_size_limit() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.allowance -= len;
        open.file.write_all(&bytes)?;
        open.len += len;
        for frame in head.into_iter().chain([&*frame]) {
            open.frames += 1;
            open.contents.add_frame(frame);
        }
        self.deleted = Losses::default();
        Ok(len)
    }

    fn make_room(&mut self, needed: u64) -> io::Result<()> {
        if needed <= self.allowance {
            return Ok(());
        }
        if needed + self.open.as_ref().map_or(0, |open| open.len) > self.cap {
            return Err(io::Error::other("one frame is too large for the spool's size cap"));
        }
        let mut files = spool::list(&self.folder)?;
        let mut used: u64 = files.iter().map(|file| file.len).sum();
        if used + needed > self.cap {
            files.retain(|file| self.open.as_ref().is_none_or(|open| open.path != file.path));
            let (collected, uncollected): (Vec<_>, Vec<_>) =
                files.iter().partition(|file| file.collected_at().is_some());
            for file in collected.into_iter().chain(uncollected) {
                if used + needed <= self.cap {
                    break;
                }
                // One file that cannot be deleted must not end all recording.
                if self.delete(file) {
                    used -= file.len;
                }
            }
        }
        let free = self.cap.checked_sub(used + needed).ok_or_else(|| {
            io::Error::other("the spool is at its size cap, and no file can be deleted")
        })?;
        // Other processes write here too, so each takes only a share of the room unseen.
        self.allowance = needed + free / 16;
        Ok(())
    }

    /// Counts what no collector has stored of the file. False if it is still there.
    fn delete(&mut self, file: &SpoolFile) -> bool {
        let Ok(source) = File::open(&file.path) else { return file.remove().is_ok() };
        if !try_lock(&source) {
            return false;
        }
        // Another probe deleted and counted it just now.
        if !file.path.exists() {
            return true;
        }
        let (frames, losses) = Losses::in_file(&source, file.collected_len().unwrap_or(0));
        let is_gone = file.remove().is_ok();
        if is_gone {
            self.frames_deleted += frames;
            self.deleted.add_all(&losses.frames, &losses.drops);
        }
        is_gone
    }
}

/// False if another probe is writing to the file or deleting it. The lock ends with the handle.
/// Windows' locks would keep collectors out, so there a file that is in use may be counted twice.
fn try_lock(file: &File) -> bool {
    !(cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Writing past this limit raises a signal that ends the process. macOS sends it to any thread, so
/// the drain's own signal mask is no protection.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot read a resource limit")]
#[allow(clippy::useless_conversion, reason = "a limit has 32 bits on some systems")]
fn file_size_limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live value, which a failure leaves as it is.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur.try_into().unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn file_size_limit() -> u64 {
    u64::MAX
}
