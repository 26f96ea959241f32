//! Reads maps' sizes from a tree's map caches. All their numbers are little-endian.

use foldhash::HashMap;
use maplens_summary::MapName;

use super::folder::Folder;
use crate::InputError;

/// Width and height, in cells.
type Size = (u32, u32);

pub struct Sizes(HashMap<String, Size>);

impl Sizes {
    /// The first cache that has a map is the one that the server uses.
    pub fn read(folder: &Folder) -> Result<Self, InputError> {
        let mut sizes = HashMap::default();
        for place in ["db/import", &format!("db/{}", folder.mode), "db"] {
            let name = format!("{place}/map_cache.dat");
            let Some(bytes) = folder.bytes(&name)?.filter(|bytes| !bytes.is_empty()) else {
                continue;
            };
            for (map, size) in cached_maps(&bytes).ok_or_else(|| damaged(folder, &name))? {
                sizes.entry(map).or_insert(size);
            }
        }
        Ok(Self(sizes))
    }

    /// Hercules has a file for each map: a version, a checksum of 16 bytes, and then the size.
    pub fn of(&self, folder: &Folder, map: &MapName) -> Result<Option<Size>, InputError> {
        for stem in [map.spelling(), map.key()] {
            let name = format!("maps/{}/{stem}.mcache", folder.mode);
            if let Some(bytes) = folder.bytes(&name)? {
                let size = size_at(&bytes, 18).filter(|_| bytes.starts_with(&[1, 0]));
                return size.map(Some).ok_or_else(|| damaged(folder, &name));
            }
        }
        Ok(self.0.get(map.key()).copied())
    }
}

/// A header of 8 bytes with the number of maps at byte 4; then for each map a name of 12 bytes,
/// the size, and a length of 4 bytes with that many bytes of cells.
fn cached_maps(bytes: &[u8]) -> Option<Vec<(String, Size)>> {
    let (header, mut rest) = bytes.split_first_chunk::<8>()?;
    let mut maps = Vec::new();
    for _ in 0..u16::from_le_bytes([header[4], header[5]]) {
        let (entry, cells) = rest.split_first_chunk::<20>()?;
        let name = entry[..12].split(|byte| *byte == 0).next()?;
        maps.push((MapName::key_of(&String::from_utf8_lossy(name)), size_at(entry, 12)?));
        rest = cells.get(usize::try_from(i32::from_le_bytes(*entry.last_chunk()?)).ok()?..)?;
    }
    Some(maps)
}

fn size_at(bytes: &[u8], at: usize) -> Option<Size> {
    let side = |at: usize| u32::try_from(i16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)).ok();
    side(at).zip(side(at + 2))
}

fn damaged(folder: &Folder, name: &str) -> InputError {
    let cause =
        "the map cache is cut short or damaged; rebuild it, or remove it to go without sizes";
    InputError::in_file(&folder.path(name), cause)
}
