//! Where output goes. A file appears whole or not at all, and never in place of something precious.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Seek, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use maplens_reports::render::printable;
use maplens_store::Location;
use same_file::is_same_file;
use tempfile::SpooledTempFile;

use crate::context::Context;
use crate::usage_error::UsageError;

/// Larger output waits in a temporary file.
const MOST_BYTES_IN_MEMORY: usize = 32 << 20;
/// The kinds of file that cannot be made again, each with the place and the bytes of its mark.
const PRECIOUS: [(&str, usize, &[u8]); 2] = [("a store", 8, b"DUCK"), ("a spool file", 0, b"MLSP")];

pub type Out<'a> = &'a mut (dyn Write + Send);

#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    /// `-` and `None` are stdout. `inputs` are the files that the command reads.
    pub fn new(context: &Context, path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            return Ok(Self::Stdout);
        };
        // Opening a pipe to look at it would wait for its other end.
        let is = |other: &Path| {
            path.is_file() && other.is_file() && is_same_file(path, other).unwrap_or(false)
        };
        let what = if matches!(&context.store, Location::DuckDb(store) if is(store)) {
            Some("the store")
        } else if context.settings_file.as_deref().is_some_and(is) {
            Some("the settings file")
        } else if is(context.key_file().path()) {
            Some("the key file")
        } else if inputs.iter().any(|input| is(input)) {
            Some("this command's own input")
        } else {
            precious_kind(path)
        };
        match what {
            Some(what) => {
                Err(UsageError(format!("{} is {what}: write elsewhere", path.display())).into())
            }
            None => Ok(Self::File(path.to_owned())),
        }
    }

    pub fn is_same_file_as(&self, other: &Self) -> bool {
        matches!((self, other), (Self::File(a), Self::File(b)) if target_of(a) == target_of(b))
    }

    pub fn write_bytes(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write(|out| Ok(out.write_all(bytes.as_ref())?))
    }

    /// Nothing arrives unless `fill` succeeds, and a slow reader does not hold `fill` up.
    pub fn write<T>(&self, fill: impl FnOnce(Out) -> Result<T>) -> Result<T> {
        let mut draft = SpooledTempFile::new(MOST_BYTES_IN_MEMORY);
        let outcome = fill(&mut draft)?;
        draft.rewind()?;
        match self {
            Self::Stdout => to_stdout(draft)?,
            Self::File(path) => {
                to_file(draft, path).with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        Ok(outcome)
    }
}

fn precious_kind(path: &Path) -> Option<&'static str> {
    let mut head = Vec::new();
    File::open(Some(path).filter(|path| path.is_file())?)
        .ok()?
        .take(12)
        .read_to_end(&mut head)
        .ok()?;
    let is_marked = |at: usize, mark: &[u8]| head.get(at..at + mark.len()) == Some(mark);
    PRECIOUS.into_iter().find(|(_, at, mark)| is_marked(*at, mark)).map(|(kind, ..)| kind)
}

fn to_stdout(mut draft: impl Read) -> io::Result<()> {
    let mut out = stdout().lock();
    if out.is_terminal() {
        // CSV and JSON hold names as they are, and those must not steer a terminal.
        for line in BufReader::new(draft).lines() {
            writeln!(out, "{}", printable(&line?))?;
        }
    } else {
        io::copy(&mut draft, &mut out)?;
    }
    out.flush()
}

/// The file that a path leads to, which need not exist yet.
fn target_of(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    let chain = std::iter::successors(std::path::absolute(path).ok(), follow);
    let end = chain.take(MOST_LINKS).last().unwrap_or_else(|| path.to_owned());
    let folder = end.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(end.file_name()).map_or(end.clone(), |(folder, name)| folder.join(name))
}

fn to_file(mut draft: impl Read, path: &Path) -> io::Result<()> {
    // `/dev/stdout` may lead to a plain file, which its opener goes on writing to.
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it));
    let old = fs::metadata(path).ok();
    if is_descriptor || old.as_ref().is_some_and(|old| !old.is_file()) {
        return io::copy(&mut draft, &mut OpenOptions::new().append(true).open(path)?).map(drop);
    }
    let target = target_of(path);
    if old.is_some() {
        // A rename would get past a file's own protection.
        OpenOptions::new().write(true).open(&target)?;
    }
    let create = |name: &Path| OpenOptions::new().write(true).create_new(true).open(name);
    let folder = target.parent().unwrap_or(&target);
    let mut new = tempfile::Builder::new().prefix(".maplens-").make_in(folder, create)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; others can at best keep its group.
            let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(new.as_file(), None, Some(old.gid())));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    io::copy(&mut draft, new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(target).map(drop).map_err(|failure| failure.error)
}
