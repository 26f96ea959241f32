//! Maps that are counted under another's name.

use maplens_spool::{MapName, NameError};

use crate::ByPattern;

#[derive(Debug, thiserror::Error)]
pub enum AliasError {
    #[error("alias {0:?}: {1}")]
    Name(String, NameError),
    #[error("the aliases of {0:?} go round in a circle")]
    Circle(String),
}

/// Names and patterns, each with the map that it stands for. No target is itself an alias.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aliases(ByPattern<MapName>);

impl Aliases {
    /// From each alias and its target.
    pub fn new(pairs: impl IntoIterator<Item = (String, String)>) -> Result<Self, AliasError> {
        let name = |text: &str| {
            MapName::new(text).map_err(|error| AliasError::Name(text.to_owned(), error))
        };
        let mut checked = Vec::new();
        for (alias, target) in pairs {
            name(&alias)?;
            checked.push((alias, name(&target)?));
        }
        let longest_chain = checked.len() + 1;
        let direct = Self(ByPattern::new(checked));
        let mut resolved = Vec::new();
        for (alias, target) in direct.pairs() {
            let chain = std::iter::successors(Some(target), |name| direct.target_of(name));
            let end = chain.take(longest_chain).find(|name| direct.target_of(name).is_none());
            let end = end.ok_or_else(|| AliasError::Circle(target.to_string()))?;
            resolved.push((alias.to_owned(), end.clone()));
        }
        Ok(Self(ByPattern::new(resolved)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each alias with its target.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &MapName)> {
        self.0.iter()
    }

    /// The map that a name is counted under, if that is another one.
    pub fn target_of(&self, map: &MapName) -> Option<&MapName> {
        self.0.get(map).filter(|target| *target != map)
    }

    /// The aliases that stand for none of a world's maps, in order.
    pub fn unused<'a>(&self, maps: impl Iterator<Item = &'a MapName> + Clone) -> Vec<&str> {
        self.0.unused(maps.filter(|map| self.target_of(map).is_some()))
    }
}
