//! Reads numbers with either decimal mark, with or without grouped thousands.

use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, quoted};
use crate::limits::MAX_DURATION_HOURS;
use crate::report::Notes;
use crate::table::{Field, Record, Source};

const NUMERIC: [Field; 10] = [
    Field::Count,
    Field::Value,
    Field::Weight,
    Field::Width,
    Field::Height,
    Field::MobCount,
    Field::NpcCount,
    Field::BossSpawns,
    Field::Memory,
    Field::LoadTime,
];

/// What some numbers show of their decimal mark.
#[derive(Clone, Copy, Default)]
struct SeparatorEvidence {
    for_point: bool,
    for_comma: bool,
}

/// Reads the numbers of one file.
pub struct Numbers<'a> {
    source: Source<'a>,
    separator: Option<u8>,
    evidence: Option<[SeparatorEvidence; Field::COUNT]>,
}

impl<'a> Numbers<'a> {
    pub fn new(source: Source<'a>, separator: Option<u8>) -> Self {
        Self { source, separator, evidence: None }
    }

    /// A whole number, if the cell states one.
    pub fn count(
        &mut self,
        record: &Record,
        field: Field,
        notes: &mut Notes,
    ) -> Result<Option<u64>, Fault> {
        let Some(text) = record.stated(field) else { return Ok(None) };
        if let Ok(count) = text.parse() {
            return Ok(Some(count));
        }
        match self.read(text, field, true, notes)? {
            number if number.fract() != 0.0 => Err(bad(field, text, "is not a whole number")),
            number if number >= u64::MAX as f64 => Err(bad(field, text, "is too large")),
            number => Ok(Some(number as u64)),
        }
    }

    /// The value as a duration in nanoseconds, if the cell states one.
    pub fn nanos(
        &mut self,
        record: &Record,
        nanos_per_unit: u64,
        notes: &mut Notes,
    ) -> Result<Option<u64>, Fault> {
        let Some(text) = record.stated(Field::Value) else { return Ok(None) };
        let nanos = self.read(text, Field::Value, false, notes)? * nanos_per_unit as f64;
        if nanos > MAX_DURATION_HOURS as f64 * 3600e9 {
            let why = format!("is a duration over the limit of {MAX_DURATION_HOURS} hours");
            return Err(bad(Field::Value, text, &why));
        }
        Ok(Some(nanos.round() as u64))
    }

    /// A number that is not negative. `is_count` says that it should be whole.
    pub fn read(
        &mut self,
        text: &str,
        field: Field,
        is_count: bool,
        notes: &mut Notes,
    ) -> Result<f64, Fault> {
        let folded: String;
        let ascii = if text.is_ascii() {
            text
        } else {
            folded = text.nfkc().map(|char| if char == '’' { '\'' } else { char }).collect();
            &folded
        };
        let number = match (parse(ascii, '.'), parse(ascii, ',')) {
            (Some(with_point), Some(with_comma)) if with_point != with_comma => {
                let mark = self.decimal_mark(ascii, field, is_count, notes)?;
                if mark == '.' { with_point } else { with_comma }
            }
            (Some(number), _) | (_, Some(number)) => number,
            (None, None) => return Err(bad(field, text, "is not a number")),
        };
        if number < 0.0 { Err(bad(field, text, "is negative")) } else { Ok(number) }
    }

    /// The decimal mark for a number such as `1,234`, which could be read either way.
    fn decimal_mark(
        &mut self,
        text: &str,
        field: Field,
        is_count: bool,
        notes: &mut Notes,
    ) -> Result<char, Fault> {
        let own = if text.contains('.') { '.' } else { ',' };
        let other = if own == '.' { ',' } else { '.' };
        if own == '.' && self.separator.is_none() {
            return Ok('.');
        }
        let SeparatorEvidence { for_point, for_comma } = self.evidence(field)?;
        let mark = match (for_point, for_comma, self.separator) {
            (true, false, _) => Some('.'),
            (false, true, _) => Some(','),
            (true, true, _) => None,
            (_, _, Some(b',') | None) => (own == '.' || is_count).then_some('.'),
            _ if is_count => (!text.ends_with("000")).then_some(other),
            // Semicolons are what a spreadsheet writes where the comma is the decimal mark.
            (_, _, separator) => (own == '.' || separator == Some(b';')).then_some(own),
        };
        let mark = mark.ok_or_else(|| {
            let why = format!(
                "is ambiguous: {own:?} may be a decimal mark or group thousands; \
                 write it as {} or {}0",
                text.replace(own, ""),
                text.replace(own, ".")
            );
            bad(field, text, &why)
        })?;
        let is_usual =
            own == '.' && mark == '.' && !is_count && (for_point || self.separator != Some(b';'));
        if !is_usual {
            notes.once("decimal mark", || {
                format!("{} was read as {}", quoted(text), parse(text, mark).unwrap_or_default())
            });
        }
        Ok(mark)
    }

    /// What a column's own numbers show or, if they show nothing, what the whole file's do.
    fn evidence(&mut self, field: Field) -> Result<SeparatorEvidence, Fault> {
        let columns = match self.evidence {
            Some(columns) => columns,
            None => *self.evidence.insert(survey(self.source, self.separator)?),
        };
        let own = columns[field as usize];
        let whole_file = SeparatorEvidence {
            for_point: columns.iter().any(|column| column.for_point),
            for_comma: columns.iter().any(|column| column.for_comma),
        };
        Ok(if own.for_point || own.for_comma { own } else { whole_file })
    }
}

fn survey(
    source: Source,
    separator: Option<u8>,
) -> Result<[SeparatorEvidence; Field::COUNT], Fault> {
    let mut columns = [SeparatorEvidence::default(); Field::COUNT];
    source.survey(|record| {
        // A content version such as 1.2 is a name, and shows nothing.
        if record.get(Field::Event).eq_ignore_ascii_case("version") {
            return;
        }
        for field in NUMERIC {
            let text = record.get(field);
            if !text.contains(['.', ',']) {
                continue;
            }
            // In a column of counts, 1,250 can only be a whole number. Where commas part the
            // cells, though, 1.250 is more likely a mistake than a German thousand.
            let is_count = !matches!(field, Field::Value | Field::Memory | Field::LoadTime)
                && (text.contains(',') || separator != Some(b','));
            let fits =
                |mark| parse(text, mark).is_some_and(|number| !is_count || number.fract() == 0.0);
            let point = fits('.');
            let comma = fits(',');
            columns[field as usize].for_point |= point && !comma;
            columns[field as usize].for_comma |= comma && !point;
        }
    })?;
    Ok(columns)
}

fn bad(field: Field, text: &str, why: &str) -> Fault {
    Fault::Row(format!("the {} {} {why}", field.name(), quoted(text)))
}

/// The finite number that a text spells under a decimal mark.
fn parse(text: &str, mark: char) -> Option<f64> {
    let is_grouping = |char: char| char != mark && matches!(char, '.' | ',' | ' ' | '\'');
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let number: f64 = if whole.contains(is_grouping) {
        let mut groups = whole.split(is_grouping);
        let lead = groups.next()?.trim_start_matches(['-', '+']);
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let is_grouped = (1..=3).contains(&lead.len())
            && !lead.starts_with('0')
            && groups.all(|group| group.len() == 3 && is_digits(group));
        is_grouped
            .then(|| format!("{}.{fraction}", whole.replace(is_grouping, "")))?
            .parse()
            .ok()?
    } else if mark == ',' && text.contains(',') {
        format!("{whole}.{fraction}").parse().ok()?
    } else {
        text.parse().ok()?
    };
    number.is_finite().then_some(number)
}
