//! Reads the files of a server tree by the paths that its configuration gives.

use std::path::{Path, PathBuf};

use crate::error::InputError;
use crate::limits::{MAX_TREE_FILE_MIB, MAX_TREE_IMPORTS};
use crate::text;

pub struct Folder<'a> {
    pub root: &'a Path,
    /// The name of the folders that hold this mode's files: `re` or `pre-re`.
    pub mode: &'static str,
    /// The same for the mode that is not read.
    pub other_mode: &'static str,
    /// Files that the configuration names and the tree lacks.
    pub missing: Vec<String>,
    /// The configuration files being read, outermost first.
    open: Vec<PathBuf>,
    imports: usize,
}

impl<'a> Folder<'a> {
    pub fn new(root: &'a Path, pre_renewal: bool) -> Self {
        let mode = if pre_renewal { "pre-re" } else { "re" };
        let other_mode = if pre_renewal { "re" } else { "pre-re" };
        Self { root, mode, other_mode, missing: Vec::new(), open: Vec::new(), imports: 0 }
    }

    /// Servers run on Windows too, where either slash will do.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name.replace('\\', "/"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).is_file()
    }

    /// A file's bytes, if it is there.
    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>, InputError> {
        self.has(name).then(|| text::read_bytes(&self.path(name), MAX_TREE_FILE_MIB)).transpose()
    }

    /// A file's text, if it is there. All that is needed of it is ASCII, so any encoding will do.
    pub fn text(&self, name: &str) -> Result<Option<String>, InputError> {
        let Some(bytes) = self.bytes(name)? else { return Ok(None) };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Some(text.into_owned()))
    }

    /// The text of a file that the configuration names; empty, and noted, if it is not there.
    pub fn listed_text(&mut self, name: &str) -> Result<String, InputError> {
        let text = self.text(name)?;
        // A tree has no import folder until it is first built.
        if text.is_none() && !name.starts_with("conf/import/") {
            self.missing.push(name.to_owned());
        }
        Ok(text.unwrap_or_default())
    }

    /// Gives `read` a configuration file's text, unless that file is already being read.
    pub fn import(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self, &str) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        let path = self.path(name);
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.open.contains(&identity) {
            return Ok(());
        }
        self.imports += 1;
        if self.imports > MAX_TREE_IMPORTS {
            let cause = format!("the tree imports more than the limit of {MAX_TREE_IMPORTS} files");
            return Err(InputError::in_file(&path, cause));
        }
        let text = self.listed_text(name)?;
        self.open.push(identity);
        read(self, &text)?;
        self.open.pop();
        Ok(())
    }
}
