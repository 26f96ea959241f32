//! What to do about each main answer, what that gains, and how sure it is.

mod capacity;
mod faults;
mod maps;

use serde::Serialize;

pub(crate) use capacity::patch_words;

use super::Answers;
use crate::advice::Confidence;
use crate::core::units::{counted, millis};

/// The most urgent first. The last two ask for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Urgency {
    /// Players are being hurt.
    Now,
    /// They will be, or something has got worse.
    Soon,
    /// A saving.
    Later,
    Fine,
    Unknown,
}

/// In the order of findings that are equally urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    SilentServer,
    Stalls,
    Capacity,
    Audit,
    Downtime,
    CostlyPatch,
    CostlierWeek,
    Overruns,
    ExpensiveMaps,
    Advice,
    UnvisitedMaps,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub urgency: Urgency,
    /// What to do, without a full stop.
    pub headline: String,
    /// What that gains.
    pub detail: String,
    pub confidence: Confidence,
    /// The same in words, with what keeps it from being high. A note has it only then.
    pub certainty: Option<String>,
    /// It gives the details.
    pub command: String,
    /// All the maps that it is about, the worst first.
    pub maps: Vec<String>,
    /// Its place on the page, as what follows the `#` of an address.
    pub link: String,
}

impl Finding {
    /// One that says nothing yet. `command` and `link` lead to its details.
    fn about(kind: FindingKind, command: String, link: &str) -> Self {
        Self {
            kind,
            urgency: Urgency::Unknown,
            headline: String::new(),
            detail: String::new(),
            confidence: Confidence::None,
            certainty: None,
            command,
            maps: Vec::new(),
            link: link.to_owned(),
        }
    }

    fn saying(self, urgency: Urgency, headline: impl Into<String>) -> Self {
        let said = Self { urgency, headline: headline.into(), ..self };
        if urgency == Urgency::Unknown {
            return said;
        }
        let certainty = (urgency < Urgency::Fine).then(|| "Confidence is high.".to_owned());
        Self { confidence: Confidence::High, certainty, ..said }
    }

    /// Adds sentences to the detail.
    fn with(mut self, sentences: impl IntoIterator<Item = String>) -> Self {
        let all = [self.detail].into_iter().chain(sentences);
        self.detail = Vec::from_iter(all.filter(|text| !text.is_empty())).join(" ");
        self
    }

    fn of_maps<'a>(self, maps: impl IntoIterator<Item = &'a String>) -> Self {
        Self { maps: maps.into_iter().cloned().collect(), ..self }
    }

    /// Lowers the confidence, if it is higher.
    fn doubted(self, confidence: Confidence, doubt: &str) -> Self {
        if confidence >= self.confidence {
            return self;
        }
        Self {
            confidence,
            certainty: Some(format!("Confidence is {confidence}: {doubt}.")),
            ..self
        }
    }

    /// Lowers it where a weekly event may be missing from the window.
    fn needing_a_week(self, answers: &Answers) -> Self {
        let servers = answers.reading.history.servers.iter();
        let running_ms = servers.map(|server| server.summary.running.total_ms()).max().unwrap_or(0);
        if running_ms >= answers.min_evidence_ms {
            return self;
        }
        self.doubted(Confidence::Low, &format!("only {} of data", millis(running_ms as f64)))
    }

    /// The detail, and how sure it is.
    pub fn explanation(&self) -> String {
        let certainty = self.certainty.as_deref().unwrap_or_default();
        format!("{} {certainty}", self.detail).trim().to_owned()
    }
}

/// The most urgent first.
pub(super) fn all(answers: &Answers) -> Vec<Finding> {
    let found = [
        faults::silent_server(answers),
        faults::downtime(answers),
        faults::stalls(answers),
        faults::audit(answers),
        capacity::overruns(answers),
        Some(capacity::room(answers)),
        capacity::costly_patch(answers),
        capacity::costlier_week(answers),
        maps::expensive(answers),
        Some(maps::advice(answers)),
        Some(maps::unvisited(answers)),
    ];
    let mut found = Vec::from_iter(found.into_iter().flatten());
    found.sort_by_key(|finding| (finding.urgency, finding.kind));
    found
}

/// `a, b and 3 more`.
fn first_few(names: &[String], most: usize) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if names.len() <= most => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {}", names[..most].join(", "), counted(names.len() - most, "other")),
    }
}
