//! One screen that says what to do.

use maplens_summary::Calendar;
use serde::Serialize;

use super::findings::{self, Finding, FindingKind, Urgency};
use super::{Answers, Asked};
use crate::core::cells::{cells, row};
use crate::core::units::counted;
use crate::core::{Answer, Block, Digest, DigestItem, Needs, Present, Reader, Result, Style};

/// With the window's line, which may wrap, and the blank one after it, that makes 30.
const MOST_LINES: usize = 27;

cells!(Text: FindingKind, Urgency => ToString::to_string);
cells!(Text: Vec<String> => |names| serde_json::json!(names).to_string());
row!(Finding: kind, urgency, headline, detail, confidence, certainty, command, maps, link);

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The world's players, in a sentence or two.
    pub world: String,
    /// What needs doing, the most urgent first.
    pub findings: Vec<Finding>,
    /// What is fine, and what could not be told.
    pub notes: Vec<Finding>,
}

pub fn summary(reader: &mut Reader, asked: &Asked) -> Result<Answer<Summary>> {
    let answers = Answers::of(reader, asked, Needs::TOTALS)?;
    Ok(Answer::of(&answers.reading.history, Summary::of(&answers)))
}

impl Summary {
    pub fn of(answers: &Answers) -> Self {
        let all = findings::all(answers).into_iter();
        let (findings, notes) = all.partition(|finding| finding.urgency < Urgency::Fine);
        Self { world: answers.players.in_brief(), findings, notes }
    }

    /// In at most so many lines of a terminal, unless it is to be explained.
    pub fn digest(&self, style: Style, most_lines: usize) -> Block {
        let nothing = self.verdict(style.calendar).filter(|_| self.findings.is_empty());
        let notes = self.notes.iter().map(|note| format!("{}.", note.headline));
        let mut digest = Digest {
            opening: self.world.clone(),
            items: self.findings.iter().take(style.top).map(item).collect(),
            closing: Vec::from_iter(nothing.into_iter().chain(notes)).join(" "),
            most_lines,
        };
        if style.explain {
            digest.items.extend(self.notes.iter().map(item));
            digest.closing.clear();
            digest.most_lines = usize::MAX;
        }
        Block::Digest(digest)
    }
}

fn item(finding: &Finding) -> DigestItem {
    DigestItem {
        headline: format!("{}.", finding.headline),
        detail: finding.explanation(),
        command: finding.command.clone(),
    }
}

impl Present for Summary {
    type Row = Finding;

    fn rows(&mut self) -> &mut Vec<Finding> {
        &mut self.findings
    }

    fn verdict(&self, _: Calendar) -> Option<String> {
        Some(match self.findings.first() {
            Some(first) => {
                format!("{}. First: {}.", counted(self.findings.len(), "finding"), first.headline)
            }
            None => "Nothing was found that needs doing.".to_owned(),
        })
    }

    fn blocks(&self, style: Style) -> Vec<Block> {
        vec![self.digest(style, MOST_LINES)]
    }
}
