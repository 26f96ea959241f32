//! Finds what a mistyped name was meant to be.

/// Below this likeness a suggestion is more often wrong than right.
const LEAST_LIKENESS: f64 = 0.8;

/// "; did you mean ...?" for the closest of the known names, or nothing if none is close.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro(&typed, &name.to_lowercase()), name));
    let best = scored
        .filter(|(score, _)| *score >= LEAST_LIKENESS)
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, name)| format!("; did you mean {name:?}?")).unwrap_or_default()
}
