//! The forms in which a host may name a player.

use maplens_spool::PlayerKey;

/// A player's id: an integer or a text. `42` and `"42"` are the same player. Only a hash of it
/// leaves the process.
#[derive(Clone, Copy, Debug)]
pub struct PlayerId<'a>(IdForm<'a>);

#[derive(Clone, Copy, Debug)]
enum IdForm<'a> {
    Number(Player),
    Text(&'a str),
}

/// An id that fits the queue. Numbers are left for the drain to hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Player {
    Unsigned(u64),
    Signed(i64),
    Hashed(u64),
}

impl PlayerId<'_> {
    #[inline]
    pub(crate) fn compact(self, key: &PlayerKey) -> Player {
        match self.0 {
            IdForm::Number(player) => player,
            IdForm::Text(text) => Player::Hashed(key.hash(text)),
        }
    }
}

impl Player {
    /// Numbers are hashed as decimal text, so that they match the ids of an imported log.
    pub fn hash(self, key: &PlayerKey) -> u64 {
        match self {
            Self::Unsigned(number) => key.hash(itoa::Buffer::new().format(number)),
            Self::Signed(number) => key.hash(itoa::Buffer::new().format(number)),
            Self::Hashed(hash) => hash,
        }
    }
}

macro_rules! from_integers {
    ($variant:ident as $wide:ty: $($integer:ty),*) => {$(
        impl From<$integer> for PlayerId<'_> {
            #[inline]
            fn from(id: $integer) -> Self {
                Self(IdForm::Number(Player::$variant(id as $wide)))
            }
        }

        impl From<&$integer> for PlayerId<'_> {
            #[inline]
            fn from(id: &$integer) -> Self {
                (*id).into()
            }
        }
    )*};
}

from_integers!(Unsigned as u64: u16, u32, u64, usize);
from_integers!(Signed as i64: i32, i64);

impl<'a> From<&'a str> for PlayerId<'a> {
    #[inline]
    fn from(id: &'a str) -> Self {
        Self(IdForm::Text(id))
    }
}

impl<'a> From<&&'a str> for PlayerId<'a> {
    #[inline]
    fn from(id: &&'a str) -> Self {
        Self(IdForm::Text(id))
    }
}

impl<'a> From<&'a String> for PlayerId<'a> {
    #[inline]
    fn from(id: &'a String) -> Self {
        Self(IdForm::Text(id))
    }
}
