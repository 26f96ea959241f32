//! What is lost with a spool file that no collector has stored.
//!
//! The file may itself report drops, and earlier deletions. Those counts move on to the frame that
//! reports this deletion, so they survive however often the spool wraps round.

use std::fs::File;
use std::io::{Seek, SeekFrom};

use maplens_spool::{DeletedDrops, Drops, Frame, FrameReader, Item};

/// One entry for each server.
#[derive(Default)]
pub(super) struct Losses(pub Vec<DeletedDrops>);

impl Losses {
    /// How many frames follow the first `collected_len` bytes, and what is lost with them.
    pub fn in_file(mut file: &File, collected_len: u64) -> (u64, Self) {
        let mut frames = 0;
        let mut losses = Self::default();
        if file.seek(SeekFrom::Start(collected_len)).is_ok() {
            let whole = FrameReader::new(file).filter_map(|item| match item {
                Ok(Item::Frame(raw)) => raw.decode(),
                _ => None,
            });
            // A file's head holds nothing that the next frame lacks.
            for frame in whole.skip((collected_len == 0).into()) {
                frames += 1;
                losses.add_frame(&frame);
            }
        }
        (frames, losses)
    }

    pub fn add_frame(&mut self, frame: &Frame) {
        let drops = Drops { frames: frame.drops.frames.saturating_add(1), ..frame.drops };
        self.add(&frame.world, &frame.server, drops);
        self.add_all(&frame.deleted);
    }

    pub fn add_all(&mut self, others: &[DeletedDrops]) {
        others.iter().for_each(|other| self.add(&other.world, &other.server, other.drops));
    }

    fn add(&mut self, world: &Option<String>, server: &str, drops: Drops) {
        match self.0.iter_mut().find(|known| known.world == *world && known.server == server) {
            Some(DeletedDrops { drops: sum, .. }) => {
                sum.events = sum.events.saturating_add(drops.events);
                sum.frames = sum.frames.saturating_add(drops.frames);
                sum.maps = sum.maps.saturating_add(drops.maps);
                sum.clock_ms = sum.clock_ms.saturating_add(drops.clock_ms);
            }
            None => {
                self.0.push(DeletedDrops { world: world.clone(), server: server.into(), drops })
            }
        }
    }
}
