//! Patterns over map names.

use std::cmp::Reverse;

use globset::{GlobBuilder, GlobMatcher};
use maplens_summary::MapName;

/// Names or patterns with `*`, `?` and `[...]`, compared as map names are.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<(String, Option<GlobMatcher>)>);

impl Globs {
    /// Any of the given patterns. Each also matches as a plain name, since names may hold `[`.
    pub fn new<Text: AsRef<str>>(patterns: impl IntoIterator<Item = Text>) -> Self {
        let compile = |pattern: Text| {
            let key = MapName::key_of(pattern.as_ref());
            let glob = GlobBuilder::new(&key).backslash_escape(false).build().ok();
            let is_pattern = key.contains(['*', '?', '[', '{']);
            (key, glob.filter(|_| is_pattern).map(|glob| glob.compile_matcher()))
        };
        Self(patterns.into_iter().map(compile).collect())
    }

    /// Sorts patterns, each with a value: plain names, then those with the most fixed characters.
    pub fn most_specific_first<T>(
        pairs: impl IntoIterator<Item = (String, T)>,
    ) -> Vec<(String, T)> {
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_by_key(|(pattern, _)| {
            (pattern.contains(['*', '?', '[']), Reverse(pattern.replace(['*', '?'], "").len()))
        });
        pairs
    }

    pub(super) fn has_wildcard(&self) -> bool {
        self.0.iter().any(|(_, glob)| glob.is_some())
    }

    pub fn matches(&self, map: &MapName) -> bool {
        self.0.iter().any(|(key, glob)| {
            key == map.key() || glob.as_ref().is_some_and(|glob| glob.is_match(map.key()))
        })
    }

    /// Each pattern by itself, with its text.
    pub fn each(&self) -> impl Iterator<Item = (&str, Self)> {
        self.0.iter().map(|pattern| (pattern.0.as_str(), Self(vec![pattern.clone()])))
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        let key = |(text, glob): &(String, Option<GlobMatcher>)| (text.clone(), glob.is_some());
        self.0.iter().map(key).eq(other.0.iter().map(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_ignore_case_cross_slashes_and_also_match_as_plain_names() {
        let globs = Globs::new(["PRT_fild*", "WizardCity/*", "arena[1]", "broken[", "Izlude.gat"]);
        let matches = |name| globs.matches(&MapName::new(name).unwrap());
        for name in ["prt_fild08.gat", "wizardcity/a/b", "arena[1]", "broken[", "izlude"] {
            assert!(matches(name), "{name}");
        }
        assert!(!matches("prontera") && !matches("izlude_a"));
    }
}
