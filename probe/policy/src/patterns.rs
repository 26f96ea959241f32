//! Patterns over map names.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use globset::{GlobBuilder, GlobMatcher};
use maplens_spool::MapName;

/// Values under names, or under patterns with `*`, `?`, `[...]` and `{a,b}`. They are compared as
/// map names are. A pattern also matches as a plain name, since names may hold `[`.
#[derive(Clone, Debug)]
pub struct ByPattern<T> {
    /// The most specific first.
    entries: Vec<(String, T)>,
    /// Places in `entries`. A world may name thousands of maps, so plain names are looked up.
    by_key: HashMap<String, usize>,
    globs: Vec<(GlobMatcher, usize)>,
}

impl<T> ByPattern<T> {
    pub fn new(entries: impl IntoIterator<Item = (String, T)>) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_cached_key(|(text, _)| (vagueness(text.trim()), MapName::key_of(text)));
        let mut by_key = HashMap::default();
        let mut globs = Vec::new();
        for (place, (pattern, _)) in entries.iter().enumerate() {
            let key = MapName::key_of(pattern);
            if key.contains(['*', '?', '[', '{'])
                && let Ok(glob) = GlobBuilder::new(&key).backslash_escape(false).build()
            {
                globs.push((glob.compile_matcher(), place));
            }
            by_key.entry(key).or_insert(place);
        }
        Self { entries, by_key, globs }
    }

    /// The value under the map's own name, or else under the most specific pattern.
    pub fn get(&self, map: &MapName) -> Option<&T> {
        self.exactly(map).or_else(|| self.matching(map).next())
    }

    /// The values under the patterns that match, the most specific first.
    pub fn matching(&self, map: &MapName) -> impl Iterator<Item = &T> {
        let matching = self.globs.iter().filter(|(glob, _)| glob.is_match(map.key()));
        matching.map(|(_, place)| &self.entries[*place].1)
    }

    /// The value under the map's own name.
    pub fn exactly(&self, map: &MapName) -> Option<&T> {
        self.by_key.get(map.key()).map(|place| &self.entries[*place].1)
    }

    /// Each name or pattern as it was given, the most specific first.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.entries.iter().map(|(pattern, value)| (pattern.as_str(), value))
    }

    /// Those that can match more than one name.
    pub fn patterns(&self) -> impl Iterator<Item = (&str, &T)> {
        let entries = self.globs.iter().map(|(_, place)| &self.entries[*place]);
        entries.map(|(pattern, value)| (pattern.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The names and patterns that match none of these maps, in order.
    pub fn unused<'a>(&self, maps: impl Iterator<Item = &'a MapName> + Clone) -> Vec<&str> {
        let named = maps.clone().filter_map(|map| self.by_key.get(map.key()).copied());
        let is_used = |glob: &GlobMatcher| maps.clone().any(|map| glob.is_match(map.key()));
        let matched = self.globs.iter().filter(|(glob, _)| is_used(glob)).map(|(_, place)| *place);
        let used: HashSet<usize> = named.chain(matched).collect();
        let unused = self.by_key.values().filter(|place| !used.contains(place));
        let mut unused = Vec::from_iter(unused.map(|place| self.entries[*place].0.as_str()));
        unused.sort_unstable();
        unused
    }
}

/// A list of alternatives is more specific than any wildcard. Among equals, the one with the most
/// fixed characters is.
fn vagueness(pattern: &str) -> (bool, bool, bool, Reverse<usize>) {
    let fixed_characters = pattern.chars().filter(|letter| !"*?".contains(*letter)).count();
    (
        pattern.contains('*'),
        pattern.contains(['?', '[']),
        pattern.contains('{'),
        Reverse(fixed_characters),
    )
}

impl<T> Default for ByPattern<T> {
    fn default() -> Self {
        Self::new([])
    }
}

impl<T: PartialEq> PartialEq for ByPattern<T> {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

/// Names and patterns, of which any may match.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Globs(ByPattern<()>);

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self(ByPattern::new(patterns.into_iter().map(|text| (text.as_ref().to_owned(), ()))))
    }

    pub fn matches(&self, map: &MapName) -> bool {
        self.0.get(map).is_some()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(text, ())| text)
    }

    /// Those that match none of these maps, in order.
    pub fn unused<'a>(&self, maps: impl Iterator<Item = &'a MapName> + Clone) -> Vec<&str> {
        self.0.unused(maps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_compared_as_names_are() {
        let globs = Globs::new(["PRT_fild*", "WizardCity/*", "arena[1]", "broken[", "Izlude.gat"]);
        let matches = |name| globs.matches(&MapName::new(name).unwrap());
        for name in ["prt_fild08.gat", "wizardcity/a/b", "arena[1]", "broken[", "izlude"] {
            assert!(matches(name), "{name}");
        }
        assert!(!matches("prontera") && !matches("izlude_a"));
    }

    #[test]
    fn the_most_specific_pattern_wins() {
        let patterns = ["*", "t*", "{town,field,tower}", "town", "a[1]", "a??1?", "a?1?"];
        let values = ByPattern::new(patterns.map(|pattern| (pattern.to_owned(), pattern)));
        let winner = |name| *values.get(&MapName::new(name).unwrap()).unwrap();
        assert_eq!(
            ["town", "tower", "tomb", "cave", "a[1]"].map(winner),
            ["town", "{town,field,tower}", "t*", "*", "a[1]"]
        );
    }
}
