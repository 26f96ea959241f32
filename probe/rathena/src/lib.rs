//! Puts maplens' hooks into an rAthena source tree, and takes them out.
//!
//! rAthena has no plugins. So some forty of its functions each get a hook, and `src/maplens` gets
//! the code behind them: `hooks/`, and what that shares with the Hercules plugin.

mod code;
mod hooking;
mod marks;
mod places;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use walkdir::WalkDir;

use crate::hooking::Files;

static HOOKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/hooks");
static SHARED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../eathena/src");
const HEADER: &[u8] = include_bytes!("../../ffi/include/maplens.h");
const SAMPLE_SETTINGS: &[u8] = include_bytes!("../../eathena/maplens.conf");

const SEARCHED_FOLDERS: [&str; 3] = ["src/common", "src/custom", "src/map"];
const OWN_FOLDER: &str = "src/maplens";
/// Where the operator's settings are, within the tree.
pub const SETTINGS: &str = "conf/import/maplens.conf";
/// For servers that are built for Win32. Only the Windows archive has it.
const WIN32_LIBRARY: &str = "maplens_ffi_x86.dll";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is no rAthena source tree: it has no src/map/map.cpp", .0.display())]
    NoTree(PathBuf),
    #[error("nothing was changed, since this tree lacks:\n  {}", .0.join("\n  "))]
    MissingPlaces(Vec<String>),
    #[error("cannot use {}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

/// The name of the probe's library on this system.
pub fn library_name() -> String {
    format!("{DLL_PREFIX}maplens_ffi{DLL_SUFFIX}")
}

/// Installs the hooks afresh, with the library that is in `libraries`. Gives how many of the server's
/// files have hooks.
pub fn install(tree: &Path, libraries: &Path) -> Result<usize, Error> {
    let present = read_sources(tree)?;
    let mut wanted = without_hooks(&present);
    let hooked = hooking::add_hooks(&wanted).map_err(Error::MissingPlaces)?;
    let count = hooked.len();
    // Files that have the right hooks already are written too, so that the next build renews them.
    wanted.retain(|path, file| present[path] != *file);
    wanted.extend(hooked);
    check_writable(tree, &wanted)?;

    replace_library(tree, libraries, &library_name())?;
    if libraries.join(WIN32_LIBRARY).exists() {
        replace_library(tree, libraries, WIN32_LIBRARY)?;
    }
    write_own_folder(&tree.join(OWN_FOLDER))?;
    if !tree.join(SETTINGS).exists() {
        write(&tree.join(SETTINGS), SAMPLE_SETTINGS)?;
    }
    wanted.iter().try_for_each(|(path, file)| write(&tree.join(path), file))?;
    Ok(count)
}

/// Takes out all that `install` put in, but for settings that were edited. Gives how many of the
/// server's files had hooks.
pub fn uninstall(tree: &Path) -> Result<usize, Error> {
    let present = read_sources(tree)?;
    let mut wanted = without_hooks(&present);
    wanted.retain(|path, file| present[path] != *file);
    check_writable(tree, &wanted)?;

    wanted.iter().try_for_each(|(path, file)| write(&tree.join(path), file))?;
    remove(&tree.join(OWN_FOLDER), |folder| fs::remove_dir_all(folder))?;
    for library in [&library_name(), WIN32_LIBRARY] {
        remove(&tree.join(library), |file| fs::remove_file(file))?;
    }
    let settings = tree.join(SETTINGS);
    if fs::read(&settings).is_ok_and(|text| text == SAMPLE_SETTINGS) {
        remove(&settings, |file| fs::remove_file(file))?;
        // A tree that was never built has no such folder. One that has other files stays.
        let _ = fs::remove_dir(settings.parent().unwrap_or(tree));
    }
    Ok(wanted.len())
}

fn read_sources(tree: &Path) -> Result<Files, Error> {
    if !tree.join("src/map/map.cpp").is_file() {
        return Err(Error::NoTree(tree.into()));
    }
    let mut files = Files::new();
    for folder in
        SEARCHED_FOLDERS.map(|folder| tree.join(folder)).iter().filter(|folder| folder.is_dir())
    {
        for entry in WalkDir::new(folder) {
            let path = entry.map_err(io::Error::from).map_err(about(folder))?.into_path();
            if path.extension().is_some_and(|extension| extension == "cpp" || extension == "inc") {
                let file = fs::read(&path).map_err(about(&path))?;
                files.insert(path.strip_prefix(tree).unwrap_or(&path).into(), file);
            }
        }
    }
    Ok(files)
}

fn without_hooks(files: &Files) -> Files {
    files.iter().map(|(path, file)| (path.clone(), marks::remove_all(file))).collect()
}

/// So that a file that is read-only is found before any other has changed.
fn check_writable(tree: &Path, files: &Files) -> Result<(), Error> {
    files.keys().map(|path| tree.join(path)).try_for_each(|path| {
        File::options().write(true).open(&path).map(drop).map_err(about(&path))
    })
}

/// Writing into the old file would crash a server that has it loaded.
fn replace_library(tree: &Path, libraries: &Path, name: &str) -> Result<(), Error> {
    let source = libraries.join(name);
    let library = fs::read(&source).map_err(about(&source))?;
    remove(&tree.join(name), |file| fs::remove_file(file))?;
    write(&tree.join(name), &library)
}

fn write_own_folder(folder: &Path) -> Result<(), Error> {
    remove(folder, |folder| fs::remove_dir_all(folder))?;
    write(&folder.join("maplens.h"), HEADER)?;
    HOOKS
        .files()
        .chain(SHARED.files())
        .try_for_each(|file| write(&folder.join(file.path()), file.contents()))
}

fn write(path: &Path, contents: &[u8]) -> Result<(), Error> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(about(path))?;
    fs::write(path, contents).map_err(about(path))
}

fn remove(path: &Path, how: fn(&Path) -> io::Result<()>) -> Result<(), Error> {
    if path.exists() { how(path).map_err(about(path)) } else { Ok(()) }
}

fn about(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { path: path.into(), source }
}
