//! The columns that a kind of file has, and how a heading is matched to one.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::field::Field;

/// What SSMS calls a column without a name, such as `GETDATE()`.
pub const UNNAMED: &str = "(No column name)";
/// What a flag says of a role that no column of the file has.
const NO_COLUMN: &str = "none";

const ENTRY_WORDS: &str = "entry enter entered start started begin join joined login logged_in \
    arrival arrived connect connected in from since";
const EXIT_WORDS: &str = "exit exited leave left end ended stop stopped finish finished logout \
    logged_out departure departed disconnect disconnected out until to";
/// `*` is one of those words.
const TIME_FORMS: &str = "*_time *_timestamp *_datetime *_at *_ts *_utc *_time_utc *_at_utc *_ms \
    *_time_ms *_epoch *_on time_* timestamp_* session_* * *_date date_*";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Required,
    Optional,
    /// Not a part of this kind of file, so never the cause of a complaint.
    Incidental,
}

/// How well a heading fits a column.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    /// 0 is surest. A heading without a rank is never read as the column, but may be a rival.
    pub rank: Option<usize>,
    /// A bit for each of the field's rivalries in which the heading is doubtful.
    doubtful_in: u8,
    /// A bit for each in which it is a rival.
    rival_in: u8,
}

impl Fit {
    pub fn is_rival_of(self, chosen: Self) -> bool {
        self.rival_in & chosen.doubtful_in != 0
    }
}

/// A column that a kind of file may or must have.
pub struct Column {
    pub field: Field,
    pub need: Need,
    /// The heading that a flag gave it.
    pub given_name: Option<String>,
    /// By [heading key](heading_key).
    fits: HashMap<String, Fit>,
}

impl Column {
    pub fn new(field: Field, need: Need) -> Self {
        let column = Self::without_headings(field, need);
        match field {
            Field::Exit => column.or_forms(TIME_FORMS, EXIT_WORDS).with_times_as_rivals(),
            Field::ExitDate => column.or_forms("*_date date_*", EXIT_WORDS),
            Field::Time => column.or_headings(field.headings()).with_times_as_rivals(),
            _ => column.or_headings(field.headings()).with_rivalries(),
        }
    }

    /// The time or date at which a stay begins.
    pub fn entry(field: Field, need: Need) -> Self {
        let column = Self::without_headings(field, need);
        let column = match field {
            Field::Date => column.or_forms("*_date date_*", ENTRY_WORDS),
            _ => column.or_forms(TIME_FORMS, ENTRY_WORDS).with_times_as_rivals(),
        };
        column.or_headings(field.headings())
    }

    /// A column that only a flag can name.
    pub fn without_headings(field: Field, need: Need) -> Self {
        Self { field, need, given_name: None, fits: HashMap::default() }
    }

    /// Adds less sure headings.
    pub fn or_headings(mut self, headings: &str) -> Self {
        let next_rank = self.fits.values().filter_map(|fit| Some(fit.rank? + 1)).max();
        for (rank, heading) in (next_rank.unwrap_or(0)..).zip(headings.split_whitespace()) {
            self.fit_mut(heading).rank.get_or_insert(rank);
        }
        self
    }

    fn or_forms(self, forms: &str, words: &str) -> Self {
        let with_form = |form| words.split(' ').map(move |word| str::replace(form, '*', word));
        self.or_headings(&forms.split(' ').flat_map(with_form).collect::<Vec<_>>().join(" "))
    }

    fn with_rivalries(mut self) -> Self {
        for (bit, rivalry) in self.field.rivalries().iter().enumerate() {
            for heading in rivalry.doubtful.split_whitespace() {
                self.fit_mut(heading).doubtful_in |= 1 << bit;
            }
            for heading in rivalry.rivals.split_whitespace() {
                self.fit_mut(heading).rival_in |= 1 << bit;
            }
        }
        self
    }

    /// Any two of the headings so far must agree, unless one is a name from the manual.
    fn with_times_as_rivals(mut self) -> Self {
        for (key, fit) in &mut self.fits {
            fit.rival_in = 1;
            fit.doubtful_in = u8::from(!matches!(key.as_str(), "time" | "entry" | "exit"));
        }
        self
    }

    fn fit_mut(&mut self, heading: &str) -> &mut Fit {
        self.fits.entry(heading_key(heading)).or_default()
    }

    /// Obeys the flags. Where one names this column, no other heading will do and the column must
    /// be there. A heading that a flag gives to another role is not this column's.
    pub fn with_flags(mut self, named: &[(Field, String)]) -> Self {
        let own = named.iter().find(|(field, _)| *field == self.field);
        let Some((_, name)) = own else {
            for (_, name) in named {
                self.fits.remove(&heading_key(name));
            }
            return self;
        };
        self.fits.clear();
        if name == NO_COLUMN && self.need != Need::Required {
            self.need = Need::Incidental;
            return self;
        }
        self.fit_mut(name).rank = Some(0);
        Self { need: Need::Required, given_name: Some(name.clone()), ..self }
    }

    /// How well a [heading's key](heading_key) fits, if it has any bearing on this column.
    pub fn fit_of(&self, key: &str) -> Option<Fit> {
        self.fits.get(key).copied().filter(|_| !key.is_empty())
    }

    pub fn rank_of(&self, key: &str) -> Option<usize> {
        self.fit_of(key)?.rank
    }
}

/// A heading or keyword without its case, spacing and punctuation.
pub fn key_of(text: &str) -> String {
    text.nfkc().filter(|char| char.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The same, but it keeps Serilog's `@t` apart from `t`, and drops a SQL function's arguments.
pub fn heading_key(text: &str) -> String {
    const FUNCTIONS: [&str; 5] = ["count", "now", "sysdate", "utctimestamp", "currenttimestamp"];
    let function = text.split_once('(').filter(|(name, _)| !name.ends_with(' '));
    match function.map(|(name, _)| key_of(name)) {
        Some(name) if FUNCTIONS.contains(&name.as_str()) => name,
        _ if text == "@t" => text.to_owned(),
        _ => key_of(text),
    }
}

/// Whether a time column's heading, such as `Time (UTC)`, gives its zone.
pub fn says_utc(key: &str) -> bool {
    key.starts_with("utc") || key.ends_with("utc")
}

/// Whether a cell is the label of a spreadsheet's row of sums.
pub fn says_total(text: &str) -> bool {
    const LABELS: [&str; 10] = [
        "total",
        "totals",
        "grand total",
        "subtotal",
        "sum",
        "all",
        "all maps",
        "summe",
        "gesamt",
        "合計",
    ];
    let text = text.trim_matches([':', '_']);
    LABELS.iter().any(|label| text.eq_ignore_ascii_case(label))
}
