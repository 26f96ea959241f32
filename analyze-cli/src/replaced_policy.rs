//! A policy file that new advice is about to be written over.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use maplens_policy::{PolicyFile, Version, read_bytes, stable_hash, text_of};
use maplens_reports::advice::{PolicyDiff, Recommendation, objection};
use maplens_reports::core::Answer;

use crate::context::Context;
use crate::destination::Destination;
use crate::usage_error::UsageError;

pub struct ReplacedPolicy {
    path: PathBuf,
    bytes: Vec<u8>,
    /// `None` for one that a slip has made unreadable. It may still hold somebody's edits.
    rules: Option<PolicyFile>,
}

impl ReplacedPolicy {
    /// `None` if there is no policy file at `path`. `is_policy` says that one is to be written.
    pub fn at(path: &Path, is_policy: bool) -> Result<Option<Self>> {
        // Reading a pipe would wait for its other end.
        let Some(Ok(bytes)) = path.is_file().then(|| read_bytes(path)) else { return Ok(None) };
        let rules = PolicyFile::parse(&bytes).ok();
        if !is_policy && rules.is_some() {
            let path = path.display();
            return Err(UsageError(format!("{path} is a policy file: write elsewhere")).into());
        }
        let was_one =
            rules.is_some() || text_of(&bytes).is_ok_and(|text| text.contains("\"maps\""));
        Ok((is_policy && was_one).then(|| Self { path: path.to_owned(), bytes, rules }))
    }

    /// Refuses worse-founded advice, and keeps a copy of the old file if its rules differ. Gives
    /// what the operator is to be told once the new file is written.
    pub fn make_way_for(
        &self,
        new: &Answer<Recommendation>,
        context: &Context,
        is_forced: bool,
    ) -> Result<Vec<String>> {
        let Some(old) = &self.rules else {
            let copy = self.keep_copy(Version(stable_hash(&self.bytes)), context)?;
            return Ok(vec![format!("The old file could not be read. It is kept as {copy}.")]);
        };
        if let Some(cause) = objection(old, &text_of(&self.bytes)?, new).filter(|_| !is_forced) {
            bail!(
                "{} is left as it is: {cause}. Write the new advice elsewhere, or replace it all \
                 the same with --force",
                self.path.display()
            );
        }
        let diff = PolicyDiff::of(old, &new.body.file);
        let mut told = diff.lines();
        if diff.from_version != diff.to_version {
            let copy = self.keep_copy(old.version(), context)?;
            told.push(format!("The old policy is kept as {copy}; to roll back, copy it back."));
            if old.is_edited {
                told.push(
                    "It had been edited by hand. To keep a map's time-outs through a refresh, pin \
                     them in the settings, as with fen = \"2h\" under [pins]."
                        .into(),
                );
            }
        }
        Ok(told)
    }

    /// Beside the file, as `policy.VERSION.json`. Gives that name.
    fn keep_copy(&self, version: Version, context: &Context) -> Result<String> {
        let copy = self.path.with_extension(format!("{version}.json"));
        Destination::new(context, Some(&copy), &[])?.write_bytes(&self.bytes)?;
        let cannot = || format!("cannot keep the old policy as {}", copy.display());
        fs::set_permissions(&copy, fs::metadata(&self.path)?.permissions()).with_context(cannot)?;
        Ok(copy.display().to_string())
    }
}
