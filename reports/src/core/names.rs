//! A list of names that is short enough to read.

const NAMES_SHOWN: usize = 8;

/// The first few of one or more names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names {
    pub first: Vec<String>,
    pub more: usize,
}

impl Names {
    pub fn of(names: impl IntoIterator<Item: ToString>) -> Option<Self> {
        let mut names = names.into_iter();
        let first = Vec::from_iter(names.by_ref().take(NAMES_SHOWN).map(|name| name.to_string()));
        (!first.is_empty()).then(|| Self { first, more: names.count() })
    }
}
