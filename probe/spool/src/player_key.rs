//! Turns player ids into the hashes that the spool and the store hold.

use std::fmt;

use siphasher::sip::SipHasher24;
use siphasher::sip128;

/// The key of a world's player hashes. The default is the all-zero key.
#[derive(Clone, Copy, Default)]
pub struct PlayerKey(u64, u64);

impl PlayerKey {
    /// The key that a secret text stands for: its 128-bit SipHash-2-4 under the all-zero key.
    pub fn from_secret(secret: &str) -> Self {
        let digest = sip128::SipHasher24::new().hash(secret.as_bytes());
        Self(digest.h1, digest.h2)
    }

    /// SipHash-2-4 of the id as UTF-8 text.
    pub fn hash(&self, id: &str) -> u64 {
        SipHasher24::new_with_keys(self.0, self.1).hash(id.as_bytes())
    }

    /// SipHash-2-4 of a hash under another key, as its eight little-endian bytes.
    pub fn rehash(&self, hash: u64) -> u64 {
        SipHasher24::new_with_keys(self.0, self.1).hash(&hash.to_le_bytes())
    }

    /// Tells two keys apart without giving either away.
    pub fn fingerprint(&self) -> u64 {
        self.hash("\0maplens key fingerprint")
    }
}

impl fmt::Debug for PlayerKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("PlayerKey(..)")
    }
}
