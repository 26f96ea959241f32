//! The files of a spool folder, and the marks that a collector leaves beside them.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const EXTENSION: &str = "spool";
const MARK_EXTENSION: &str = "collected";

/// The name of the file that starts with a given frame. Names sort by time.
pub fn file_name(start_ms: i64, run: u64, sequence: u64) -> String {
    format!("{start_ms:013}-{run:016x}-{sequence:010}.{EXTENSION}")
}

/// Makes a spool folder, and any parents that it lacks, closed to all but the owner and the group.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o770);
    builder.recursive(true).create(folder)
}

/// Options for writing a file that is closed to others, since a spool tells where players were.
/// The group keeps what the umask allows it: that is how a collector under another user reads it.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o660);
    options.write(true);
    options
}

/// A spool file as it stood when its folder was listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpoolFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its length in bytes.
    pub len: u64,
    /// When it was last written.
    pub modified: SystemTime,
}

/// A folder's spool files, oldest first.
pub fn list(folder: &Path) -> io::Result<Vec<SpoolFile>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| found == EXTENSION) {
            match SpoolFile::at(path) {
                Ok(file) => files.push(file),
                // The probe or a collector deleted it just now.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

impl SpoolFile {
    /// The file at a path.
    pub fn at(path: PathBuf) -> io::Result<Self> {
        let metadata = fs::metadata(&path)?;
        Ok(Self { path, len: metadata.len(), modified: metadata.modified()? })
    }

    fn mark_path(&self) -> PathBuf {
        self.path.with_extension(MARK_EXTENSION)
    }

    /// Notes that a store holds all of the file. The mark names a length, so growth voids it.
    pub fn mark_collected(&self) -> io::Result<()> {
        let mut mark = private_file().create(true).truncate(true).open(self.mark_path())?;
        mark.write_all(self.len.to_string().as_bytes())
    }

    /// How much of the file a store is known to hold.
    pub fn collected_len(&self) -> Option<u64> {
        fs::read_to_string(self.mark_path()).ok()?.parse().ok()
    }

    /// When all of the file was collected, if it has been.
    pub fn collected_at(&self) -> Option<SystemTime> {
        let is_whole = self.collected_len()? == self.len;
        is_whole.then(|| fs::metadata(self.mark_path()).ok()?.modified().ok())?
    }

    /// Deletes the file and its mark.
    pub fn remove(&self) -> io::Result<()> {
        // The mark goes first: a file without one is merely read again.
        for path in [&self.mark_path(), &self.path] {
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
