//! Tagged, length-prefixed additions to a blob. A reader skips tags that it does not know.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{appended, encoded};

/// Names a section. A number is never given a second meaning, and a section's type never changes.
pub(super) type Tag = u32;

/// A blob that is being written.
pub(super) struct BlobWriter(Vec<u8>);

impl BlobWriter {
    pub(super) fn new(fields: &impl Serialize) -> Self {
        Self(encoded(fields))
    }

    /// Adds a section, unless it would say only what its absence does.
    pub(super) fn section<T: Serialize + Default + PartialEq>(
        mut self,
        tag: Tag,
        value: &T,
    ) -> Self {
        if *value != T::default() {
            let content = encoded(value);
            self.0 = appended(&(tag, content.len()), self.0);
            self.0.extend(content);
        }
        self
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.0
    }
}

/// The sections of a blob that is being read.
#[derive(Clone, Copy)]
pub(super) struct Sections<'b>(&'b [u8]);

impl<'b> Sections<'b> {
    /// Reads the fields that a blob starts with.
    pub(super) fn after<T: DeserializeOwned>(blob: &'b [u8]) -> postcard::Result<(T, Self)> {
        let (fields, rest) = postcard::take_from_bytes(blob)?;
        Ok((fields, Self(rest)))
    }

    /// A section's value, or the default if there is none.
    pub(super) fn get<T: DeserializeOwned + Default>(self, wanted: Tag) -> postcard::Result<T> {
        let mut rest = self.0;
        while !rest.is_empty() {
            let ((tag, content), after) = postcard::take_from_bytes::<(Tag, &[u8])>(rest)?;
            if tag == wanted {
                return postcard::from_bytes(content);
            }
            rest = after;
        }
        Ok(T::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_sections_are_skipped_and_absent_ones_read_as_the_default() {
        let blob = BlobWriter::new(&7_u8).section(900, &String::from("later")).section(2, &300_u64);
        let blob = blob.section(3, &0_u64).finish();
        assert_eq!(blob, [&[7, 0x84, 7, 6, 5][..], b"later", &[2, 2, 0xac, 2]].concat());
        let (fields, sections) = Sections::after::<u8>(&blob).unwrap();
        assert_eq!((fields, sections.get(2), sections.get(3)), (7, Ok(300_u64), Ok(0_u64)));
    }

    #[test]
    fn a_section_that_is_cut_short_is_an_error() {
        let blob = BlobWriter::new(&()).section(1, &300_u64).finish();
        assert!(Sections(&blob[..blob.len() - 1]).get::<u64>(1).is_err());
    }
}
