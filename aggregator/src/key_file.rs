//! The secret under which a store's players are hashed. It is kept outside the store.
//!
//! Probes and importers hash each id, under a key that is all zeros unless the operator gives one.
//! Anyone could repeat that, so the store gets only a hash of that hash, under the world's key:
//!
//! ```text
//! id ─ player key ─▶ hash in the spool ─ world's key ─▶ hash in the store
//!                                            ▲
//!                     secret in the key file ┴ salt in the store
//! ```

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use maplens_spool::PlayerKey;
use maplens_store::{KeyFileUse, Location, World, close_to_others};
use maplens_summary::MAX_NAME_CHARS;

use crate::Error;

const FILE_NAME: &str = "maplens-player.key";
const HEADING: &str =
    "# The secret under which maplens hashes players. Keep it apart from copies of the store.\n";

/// A text file with a secret on each line. A new world takes the last.
#[derive(Clone, Debug)]
pub struct KeyFile {
    path: PathBuf,
}

impl KeyFile {
    pub fn at(path: PathBuf) -> Self {
        Self { path: std::path::absolute(&path).unwrap_or(path) }
    }

    /// Beside a DuckDB file. For SQL Server, in a service's state or else the user's settings.
    pub fn default_for(store: &Location) -> Self {
        let named =
            |variable| env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        let settings = named("XDG_CONFIG_HOME")
            .or_else(|| named("APPDATA"))
            .or_else(|| Some(env::home_dir()?.join(".config")));
        let folder = match store {
            Location::DuckDb(file) => {
                file.canonicalize().as_ref().unwrap_or(file).parent().map(Path::to_owned)
            }
            Location::SqlServer(_) => {
                named("STATE_DIRECTORY").or(settings.map(|folder| folder.join("maplens")))
            }
        };
        Self::at(folder.unwrap_or_default().join(FILE_NAME))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Gives another file the secrets that it lacks.
    pub fn share_with(&self, other: &Self) -> Result<(), Error> {
        let held = other.secrets()?;
        let mut lacking = self.secrets()?.into_iter().filter(|secret| !held.contains(secret));
        lacking.try_for_each(|secret| other.add(&secret))
    }

    /// The key of a world that has one.
    pub(crate) fn key_of(&self, world: &str, file: &KeyFileUse) -> Result<PlayerKey, Error> {
        let mut keys = self.secrets()?.into_iter().map(|secret| world_key(&secret, file.salt));
        keys.find(|key| key.fingerprint() == file.fingerprint).ok_or_else(|| Error::NoKeyFile {
            world: world.to_owned(),
            path: self.path.clone(),
            made_at: file.path.clone(),
        })
    }

    /// A world's key, which is made if it has none. `fingerprint` is that of the key under which
    /// its players come.
    pub(crate) fn claim(
        &self,
        world: &mut World<'_>,
        fingerprint: u64,
        notes: &mut Vec<String>,
    ) -> Result<PlayerKey, Error> {
        let held = world.player_key()?;
        let Some((held, file)) = held.and_then(|held| Some((held.fingerprint, held.file?))) else {
            return self.give_key(world, fingerprint, notes);
        };
        let key = self.key_of(world.name(), &file)?;
        if held != fingerprint {
            world.put_player_key(fingerprint, &file)?;
            notes.push(format!(
                "The player key of world {:?} has changed. Players from before cannot be matched \
                 with those after, and questions about both times will say so.",
                world.name()
            ));
        }
        Ok(key)
    }

    /// Gives a world a key from the last secret, whatever key it had.
    pub(crate) fn give_key(
        &self,
        world: &mut World<'_>,
        fingerprint: u64,
        notes: &mut Vec<String>,
    ) -> Result<PlayerKey, Error> {
        let secret = match self.secrets()?.pop() {
            Some(secret) => secret,
            None => self.add_new_secret(notes)?,
        };
        let salt = rand::random();
        let key = world_key(&secret, salt);
        let path = end_of(&self.path.to_string_lossy());
        world.put_player_key(
            fingerprint,
            &KeyFileUse { salt, fingerprint: key.fingerprint(), path },
        )?;
        Ok(key)
    }

    pub(crate) fn add_new_secret(&self, notes: &mut Vec<String>) -> Result<String, Error> {
        let secret = format!("{:032x}{:032x}", rand::random::<u128>(), rand::random::<u128>());
        self.add(&secret)?;
        notes.push(format!(
            "Made a secret player key in {}. Whoever writes to this store needs that file; \
             questions do not.",
            self.path.display()
        ));
        Ok(secret)
    }

    fn secrets(&self) -> Result<Vec<String>, Error> {
        let text = match fs::read_to_string(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|cause| self.error(cause))?,
        };
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        Ok(lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(str::to_owned)
            .collect())
    }

    /// Appends, so that two writers that each add a secret at once both keep theirs.
    fn add(&self, secret: &str) -> Result<(), Error> {
        let append = || {
            self.create()?;
            let mut file = fs::File::options().append(true).open(&self.path)?;
            file.write_all(format!("\n{secret}\n").as_bytes())?;
            // The store is about to depend on it.
            file.sync_all()
        };
        append().map_err(|cause| self.error(cause))
    }

    /// Makes the file if there is none. It is never open to others, not even briefly.
    fn create(&self) -> io::Result<()> {
        let Some(folder) = self.path.parent().filter(|_| !self.path.exists()) else {
            return Ok(());
        };
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        close_to_others(file.path(), folder)?;
        file.write_all(HEADING.as_bytes())?;
        match file.persist_noclobber(&self.path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::KeyFile { path: self.path.clone(), cause }
    }
}

fn world_key(secret: &str, salt: u64) -> PlayerKey {
    let master = PlayerKey::from_secret(secret);
    let halves = [salt, !salt].map(|half| master.rehash(half));
    PlayerKey::from_secret(&format!("{:016x}{:016x}", halves[0], halves[1]))
}

/// As much of a path's end as a store can hold, even in characters that take two units there.
fn end_of(path: &str) -> String {
    let mut units = 0;
    let end = path.chars().rev().take_while(|letter| {
        units += letter.len_utf16();
        units <= MAX_NAME_CHARS
    });
    Vec::from_iter(end).into_iter().rev().collect()
}
