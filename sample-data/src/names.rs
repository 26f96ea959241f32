//! Invented names for regions, from which their maps are named.

use rand::Rng;
use rand::seq::SliceRandom;

const HEADS: [&str; 24] = [
    "al", "bren", "cal", "dor", "el", "fen", "gal", "hal", "is", "jor", "kel", "lun", "mar", "nor",
    "os", "pel", "quen", "ros", "sel", "tor", "ul", "vel", "wyn", "zar",
];
const TAILS: [&str; 16] = [
    "dara", "mere", "wick", "mont", "ith", "ova", "holm", "essa", "garth", "une", "ford", "avia",
    "moor", "eth", "stad", "ira",
];

/// `count` different names.
pub(crate) fn regions(count: usize, rng: &mut impl Rng) -> Vec<String> {
    let mut stems: Vec<_> =
        HEADS.iter().flat_map(|head| TAILS.map(|tail| format!("{head}{tail}"))).collect();
    stems.shuffle(rng);
    let name = |place: usize| match (&stems[place % stems.len()], place / stems.len()) {
        (stem, 0) => stem.clone(),
        (stem, round) => format!("{stem}{}", round + 1),
    };
    (0..count).map(name).collect()
}
