//! Maps that are counted under another's name.

use maplens_summary::{MapName, NameError};

use super::Globs;

#[derive(Debug, thiserror::Error)]
pub enum AliasError {
    #[error("alias {0:?}: {1}")]
    Name(String, NameError),
    #[error("the aliases of {0:?} go round in a circle")]
    Circle(String),
}

/// Names and patterns, each with the map that it stands for. No target is itself an alias.
#[derive(Clone, Debug, Default)]
pub struct Aliases {
    /// A world may rename thousands of maps, so plain names are looked up.
    names: foldhash::HashMap<MapName, MapName>,
    patterns: Vec<(Globs, MapName)>,
}

impl Aliases {
    /// From each alias and its target.
    pub fn new(pairs: impl IntoIterator<Item = (String, String)>) -> Result<Self, AliasError> {
        let name = |text: &str| MapName::new(text).map_err(|it| AliasError::Name(text.into(), it));
        let mut direct = Self::default();
        let pairs = Globs::most_specific_first(pairs);
        for (alias, target) in &pairs {
            let (glob, target) = (Globs::new([alias]), name(target)?);
            if glob.has_wildcard() {
                direct.patterns.push((glob, target));
            } else {
                direct.names.insert(name(alias)?, target);
            }
        }
        let mut resolved = direct.clone();
        let patterns = resolved.patterns.iter_mut().map(|(_, target)| target);
        let mut targets: Vec<_> = resolved.names.values_mut().chain(patterns).collect();
        targets.sort();
        for target in targets {
            let chain = std::iter::successors(Some(&*target), |name| direct.target_of(name));
            let end = chain.take(pairs.len() + 1).find(|name| direct.target_of(name).is_none());
            *target = end.ok_or_else(|| AliasError::Circle(target.to_string()))?.clone();
        }
        Ok(resolved)
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.patterns.is_empty()
    }

    /// The aliases that are plain names.
    pub fn names(&self) -> impl Iterator<Item = &MapName> {
        self.names.keys()
    }

    /// The map that a name is counted under, if that is another one.
    pub fn target_of(&self, map: &MapName) -> Option<&MapName> {
        let by_pattern = || self.patterns.iter().find(|(glob, _)| glob.matches(map));
        let target = self.names.get(map).or_else(|| by_pattern().map(|(_, target)| target));
        target.filter(|target| *target != map)
    }

    /// The aliases that match none of a world's maps, in order.
    pub(super) fn unused<'a>(
        &self,
        maps: impl Iterator<Item = &'a MapName> + Clone,
    ) -> Vec<String> {
        let mut names: foldhash::HashSet<_> = self.names.keys().collect();
        for map in maps.clone() {
            names.remove(map);
        }
        let patterns = self
            .patterns
            .iter()
            .filter(|(glob, target)| !maps.clone().any(|map| map != target && glob.matches(map)));
        let patterns = patterns.flat_map(|(glob, _)| glob.each().map(|(text, _)| text.to_owned()));
        let mut unused: Vec<_> = names.iter().map(ToString::to_string).chain(patterns).collect();
        unused.sort();
        unused
    }
}
