//! An activity's name: one short line, built without allocating.

use std::fmt::Write;

/// The most bytes in a name.
const MAX_BYTES: usize = 128;
pub(super) const WORDS: usize = MAX_BYTES / size_of::<u64>();
/// Ends a name that lacks its end.
const CUT_MARK: &[u8] = b"...";

/// Any bytes but control codes, since old game servers do not use UTF-8.
pub(crate) struct Name {
    /// Zeros follow the text.
    bytes: [u8; MAX_BYTES],
    len: usize,
    is_cut: bool,
}

impl Name {
    pub(super) fn empty() -> Self {
        Self { bytes: [0; MAX_BYTES], len: 0, is_cut: false }
    }

    pub fn of(text: &[u8]) -> Self {
        let mut name = Self::empty();
        name.extend(text.trim_ascii());
        name
    }

    /// A command's first word.
    pub fn without_arguments(command: &[u8]) -> Self {
        let text = command.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let mut words = text.trim_start().split(|c: char| c.is_whitespace() || c.is_control());
        Self::of(words.next().unwrap_or_default().as_bytes())
    }

    pub(super) fn text(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(super) fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// A run of spaces and control codes becomes one space.
    pub(super) fn extend(&mut self, text: &[u8]) {
        for &byte in text {
            let is_space = byte == b' ' || byte.is_ascii_control();
            if self.is_cut {
                return;
            } else if is_space && matches!(self.text(), [] | [.., b' ']) {
                continue;
            } else if self.len == MAX_BYTES {
                return self.cut();
            }
            self.bytes[self.len] = if is_space { b' ' } else { byte };
            self.len += 1;
        }
    }

    /// Removes this ending, if the name has it.
    pub(super) fn strip_suffix(&mut self, suffix: &[u8]) -> bool {
        let has_it = !self.is_cut && self.text().ends_with(suffix);
        if has_it {
            self.truncate(self.len - suffix.len());
        }
        has_it
    }

    fn truncate(&mut self, len: usize) {
        self.bytes[len..].fill(0);
        self.len = len;
    }

    /// Ends the name here, between two characters, with a mark that more was left out.
    pub(super) fn cut(&mut self) {
        if self.is_cut {
            return;
        }
        let is_inside_a_character = |byte: u8| byte & 0xC0 == 0x80;
        let most = self.len.min(MAX_BYTES - CUT_MARK.len());
        let len = (0..=most).rev().take(4).find(|&len| !is_inside_a_character(self.bytes[len]));
        self.truncate(len.unwrap_or(most));
        self.extend(CUT_MARK);
        self.is_cut = true;
    }

    pub(super) fn words(&self) -> [u64; WORDS] {
        let (chunks, _) = self.bytes.as_chunks();
        std::array::from_fn(|index| u64::from_le_bytes(chunks[index]))
    }
}

/// The name that has these words. A byte that is no part of a UTF-8 character reads as `\xB0`.
pub(super) fn text_of(words: [u64; WORDS]) -> String {
    let bytes = words.into_iter().flat_map(u64::to_le_bytes);
    let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    let mut text = String::new();
    for chunk in bytes.trim_ascii().utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}
