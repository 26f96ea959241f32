//! The words for AM and PM that Windows and .NET write in other languages.

use std::borrow::Cow;

const WORDS: [[&str; 2]; 17] = [
    ["오전", "오후"],
    ["午前", "午後"],
    ["上午", "下午"],
    ["凌晨", "晚上"],
    ["a.m.", "p.m."],
    ["A.M.", "P.M."],
    ["a. m.", "p. m."],
    ["a.\u{a0}m.", "p.\u{a0}m."],
    ["a.\u{202f}m.", "p.\u{202f}m."],
    ["π.μ.", "μ.μ."],
    ["πμ", "μμ"],
    ["ص", "م"],
    ["SA", "CH"],
    ["ÖÖ", "ÖS"],
    ["PG", "PTG"],
    ["ก่อนเที่ยง", "หลังเที่ยง"],
    ["पूर्वाह्न", "अपराह्न"],
];

/// The text with such a word replaced by `AM` or `PM`.
pub fn in_english(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte < b'A' || byte == b'T' || byte == b'Z') {
        return text.into();
    }
    let is_letter = |char: char| char.is_ascii_alphabetic();
    let found =
        WORDS.iter().flat_map(|pair| pair.iter().zip(["AM", "PM"])).find_map(|(word, english)| {
            let (before, after) = text.split_once(word)?;
            (!before.ends_with(is_letter) && !after.starts_with(is_letter))
                .then(|| [before, english, after].concat())
        });
    found.map_or(text.into(), Cow::from)
}
