//! Finds a table's header among a file's first lines, and how its cells are parted.

use std::cmp::Reverse;

use super::cells::{Cells, Parser, Splitter};
use super::columns::{Need, UNNAMED};
use super::headings::Headings;
use super::lines::Line;
use super::{Field, Shape, Source, client};
use crate::error::InputError;
use crate::report::Notes;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// Trying each separator on many huge lines would make a wrong file slow to refuse.
const LONGEST_LIKELY_HEADER: usize = 1 << 15;

pub struct Header {
    /// The line after which the rows start.
    pub last_line: u64,
    /// As the file has it, to know it when it repeats; empty if the file has none.
    pub text: String,
    /// A rule is under it, as database clients draw one.
    pub is_ruled: bool,
    pub splitter: Splitter,
    pub headings: Headings,
}

impl Header {
    /// `None` if the lines hold no table at all.
    pub fn find(
        source: Source,
        lines: &[Line],
        notes: &mut Notes,
    ) -> Result<Option<Self>, InputError> {
        let at_line =
            |line: &Line, cause: String| InputError::at_line(source.path(), line.number, cause);
        let is_text = |at: &usize| {
            let text = &lines[*at].text;
            (*at == 0 || text.len() <= LONGEST_LIKELY_HEADER) && !lines[*at].is_decoration()
        };
        let mut finder = Finder { source, lines, parser: Parser::default() };
        let places: Vec<_> = (0..lines.len()).filter(is_text).collect();
        let best = match &source.form.columns {
            Some(names) => finder.given(&places, names),
            None => finder.most_telling(&places),
        };
        let Some((at, header)) = best else { return Ok(None) };
        let faults =
            lines[..=at].iter().find_map(|line| Some((line, client::fault_in(&line.text)?)));
        if let Some((line, cause)) = faults {
            return Err(at_line(line, cause.into()));
        }
        header.headings.check(source).map_err(|why| at_line(&lines[at], why))?;

        let number = lines[at].number;
        if source.form.columns.is_some() && !header.text.is_empty() {
            notes.once("header", || format!("line {number} was taken for a header and left out"));
        }
        let above = lines[..at].iter().filter(|line| line.number <= header.last_line);
        for line in above.filter(|line| !line.is_decoration()) {
            // Sorting a file moves its header down.
            if header.fits_a_row(&finder.cells(&line.text, &header.splitter)) {
                let cause =
                    format!("this row is above the header, on line {number}; move the header up");
                return Err(at_line(line, cause));
            }
            notes.once("title", || format!("the text above line {number} was left out"));
        }
        Ok(Some(header))
    }

    fn fits_a_row(&self, cells: &[String]) -> bool {
        let time = self.headings.place_of(Field::Time).and_then(|place| cells.get(place));
        time.is_some_and(|time| time.starts_with(|char: char| char.is_ascii_digit()))
            && cells.len() == self.headings.texts.len()
            && cells.iter().filter(|cell| !cell.is_empty()).count() > 1
    }
}

struct Finder<'a> {
    source: Source<'a>,
    lines: &'a [Line],
    parser: Parser,
}

impl<'a> Finder<'a> {
    /// The line that, cut in some way, names the most columns.
    fn most_telling(&mut self, places: &[usize]) -> Option<(usize, Header)> {
        let Source { columns, is_for_query, .. } = self.source;
        let mut readings = Vec::new();
        for &at in places {
            let drawn = self.rule_under(at).map(|rule| self.drawn(at, rule)).into_iter().flatten();
            for splitter in drawn.chain(SEPARATORS.map(Splitter::Separator)) {
                readings.push((at, self.read(at, splitter)));
            }
        }
        let best = readings.into_iter().min_by_key(|(at, Header { headings, is_ruled, .. })| {
            let missing = headings.missing(columns, Need::Required).count();
            let found = headings.found(columns, Need::Required).count()
                + headings.found(columns, Need::Optional).count();
            let width = headings.texts.iter().filter(|text| !text.is_empty()).count();
            // A query's table may have no usual heading. Its header is then wider than a title,
            // and has fewer numbers than a row.
            let has_number = headings.texts.iter().any(|text| text.starts_with(char::is_numeric));
            let unnamed_rank = (is_for_query && found == 0).then_some((has_number, Reverse(width)));
            (missing, Reverse(found), !is_ruled, unnamed_rank, *at, Reverse(width))
        })?;
        let has_no_map = best.1.headings.place_of(Field::Map).is_none();
        if has_no_map && self.is_commented_list(places) {
            return self.given(places, &[Field::Map.name().to_owned()]);
        }
        Some(best)
    }

    /// Comments show that a list of names is a server's own, which has no header.
    fn is_commented_list(&self, places: &[usize]) -> bool {
        let lines = places.iter().map(|at| &self.lines[*at]);
        let is_one_word = |line: &Line| {
            let name = line.text.split("//").next().unwrap_or_default().trim();
            !name.contains([' ', ',', ';', '\t', '|'])
        };
        self.source.shape == Shape::Catalog
            && lines.clone().next().is_some_and(Line::is_comment)
            && lines.filter(|line| !line.is_comment()).all(is_one_word)
    }

    /// The header that `--columns` gives to a table, and the place of the table's first line.
    fn given(&mut self, places: &[usize], names: &[String]) -> Option<(usize, Header)> {
        let first = *places.first()?;
        let is_row = |at: &&usize| {
            let line = &self.lines[**at];
            !line.is_comment() && (names.len() > 1 || !line.text.starts_with(';'))
        };
        let at = *places.iter().find(is_row).unwrap_or(&first);
        let line = &self.lines[at];
        let rule = self.rule_under(at);
        let drawn =
            rule.map_or_else(|| vec![Splitter::bars(&line.text)], |rule| self.drawn(at, rule));
        // A comma is the likeliest of them to stand within a cell.
        let separated = SEPARATORS.into_iter().rev().map(Splitter::Separator);
        let is_quoted = line.text.trim_start().starts_with('"');
        let splitters = drawn
            .into_iter()
            .filter(|_| !is_quoted)
            .chain(separated)
            .chain([Splitter::Words(names.len())]);
        let (splitter, cells) = splitters
            .map(|splitter| (splitter.clone(), self.cells(&line.text, &splitter)))
            .min_by_key(|(_, cells)| (cells.len() != names.len(), Reverse(cells.len())))
            .unwrap_or((Splitter::Words(names.len()), Vec::new()));

        let headings = Headings::new(names.to_vec(), self.source.columns);
        let is_header = match headings.place_of(Field::Time).and_then(|place| cells.get(place)) {
            Some(time) => !time.contains(char::is_numeric),
            None => {
                Headings::new(cells, self.source.columns).place_of(Field::Map).is_some()
                    || (rule.is_some() && !matches!(splitter, Splitter::Bars { is_framed: true }))
            }
        };
        let (last_line, text) = if is_header {
            (line.number, line.text.clone())
        } else {
            (self.lines[first].number - 1, String::new())
        };
        Some((at, Header { last_line, text, is_ruled: rule.is_some(), splitter, headings }))
    }

    fn read(&mut self, at: usize, splitter: Splitter) -> Header {
        let line = &self.lines[at];
        let rule = self.rule_under(at);
        let mut texts = self.cells(&line.text, &splitter);
        if rule.is_some() && !line.text.trim_start().starts_with('|') {
            texts.iter_mut().filter(|text| text.is_empty()).for_each(|text| *text = UNNAMED.into());
        }
        // A line that stays whole is a header only if it holds no separator.
        let is_uncut = texts.len() == 1 && texts[0].bytes().any(|byte| SEPARATORS.contains(&byte));
        let headings = Headings::new(texts, if is_uncut { &[] } else { self.source.columns });
        let last_line = rule.map_or(line.number, |rule| rule.number);
        Header { last_line, text: line.text.clone(), is_ruled: rule.is_some(), splitter, headings }
    }

    fn rule_under(&self, at: usize) -> Option<&'a Line> {
        // DuckDB puts a line of types between the two.
        let reach = if self.lines[at].text.starts_with('│') { 2 } else { 1 };
        self.lines[at + 1..].iter().take(reach).find(|line| client::is_rule(&line.text))
    }

    /// The ways in which a client may have laid out a line that has a rule under it.
    fn drawn(&self, at: usize, rule: &Line) -> Vec<Splitter> {
        let text = &self.lines[at].text;
        client::columns_of(text, &rule.text).into_iter().chain([Splitter::bars(text)]).collect()
    }

    /// Empty if the line cannot be cut this way.
    fn cells(&mut self, line: &str, splitter: &Splitter) -> Vec<String> {
        let mut cells = Cells::default();
        let is_cut = splitter.split(line, &mut cells, &mut self.parser).is_ok();
        cells.iter().filter(|_| is_cut).map(str::to_owned).collect()
    }
}
