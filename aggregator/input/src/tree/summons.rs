//! Finds the monsters that a script's code summons, as far as its text shows without running it.

use foldhash::{HashMap, HashSet};

use super::mobs::Mobs;
use super::scanner::Token::{self, Mark, Text, Word};
use super::scanner::tokens;

/// No script draws a monster from a wider range of ids.
const WIDEST_RANGE: i64 = 2000;
/// How many variables and values are followed for one argument.
const MOST_STEPS: usize = 500;

type Expression<'t, 'a> = &'t [Token<'a>];

/// What an argument may be: every value that the script ever gives its variables.
#[derive(Default)]
pub struct Values<'a> {
    pub texts: Vec<&'a str>,
    pub numbers: Vec<i64>,
    /// It may be the map that the NPC stands on.
    pub is_own_map: bool,
    /// It may be the map of an instance, whose monsters go with it.
    pub is_instance: bool,
    /// It may be something that the text does not show.
    pub is_open: bool,
}

pub struct Summons<'a> {
    pub line: u64,
    pub map: Values<'a>,
    pub mob: Values<'a>,
    /// How many it places at every start of the server, where that is sure.
    pub at_start: Option<u32>,
}

/// The `monster` and `areamonster` commands in a script's code, which starts on `first_line`.
pub fn find<'a>(code: &'a str, first_line: u64, mobs: Option<&Mobs>) -> Vec<Summons<'a>> {
    if !code.as_bytes().windows(7).any(|word| word.eq_ignore_ascii_case(b"monster")) {
        return Vec::new();
    }
    let (tokens, lines): (Vec<_>, Vec<_>) = tokens(code, first_line).into_iter().unzip();
    let script = Script { assigned: assignments(&tokens), mobs };
    let mut found = Vec::new();
    let mut depth = 0;
    // Within `OnInit`, before anything that could end or repeat it.
    let mut is_starting = false;
    for (at, token) in tokens.iter().enumerate() {
        let word = match token {
            Mark(brace @ ('{' | '}')) => {
                depth += if *brace == '{' { 1 } else { -1 };
                continue;
            }
            Word(word) => word.to_ascii_lowercase(),
            _ => continue,
        };
        let mob_place = match word.as_str() {
            "monster" => 4,
            "areamonster" => 6,
            "oninit" | "end" | "close" | "goto" | "return" | "sleep" | "sleep2" => {
                is_starting = word == "oninit";
                continue;
            }
            _ => continue,
        };
        let arguments = arguments(&tokens[at + 1..]);
        let Some([mob, count, ..]) = arguments.get(mob_place..) else { continue };
        let is_unconditional = depth == 1 && matches!(tokens[at - 1], Mark(';' | ':' | '}'));
        let at_start = match count {
            [Word(count)] if is_starting && is_unconditional => count.parse().ok(),
            _ => None,
        };
        found.push(Summons {
            line: lines[at],
            map: script.values(arguments[0]),
            mob: script.values(mob),
            at_start,
        });
    }
    found
}

/// The arguments of a command that these tokens follow. Both servers allow brackets around them.
fn arguments<'t, 'a>(tokens: Expression<'t, 'a>) -> Vec<Expression<'t, 'a>> {
    let statement = tokens.split(|token| *token == Mark(';')).next().unwrap_or_default();
    match (split_at(statement, ',').as_slice(), statement) {
        ([_], [Mark('('), inner @ .., Mark(')')]) => split_at(inner, ','),
        (parts, _) => parts.to_vec(),
    }
}

/// Splits at a mark, but not within brackets.
fn split_at<'t, 'a>(tokens: Expression<'t, 'a>, mark: char) -> Vec<Expression<'t, 'a>> {
    let mut depth = 0;
    let is_cut = |token: &Token| {
        depth += i32::from(matches!(token, Mark('(' | '[')))
            - i32::from(matches!(token, Mark(')' | ']')));
        depth == 0 && *token == Mark(mark)
    };
    tokens.split(is_cut).collect()
}

/// Everything that is assigned to each variable, or to any element of it.
fn assignments<'t, 'a>(tokens: Expression<'t, 'a>) -> HashMap<&'a str, Vec<Expression<'t, 'a>>> {
    let mut assigned = HashMap::<_, Vec<Expression>>::default();
    for statement in tokens.split(|token| matches!(token, Mark(';' | '{' | '}'))) {
        let is_set = |token: &Token| matches!(token, Word("set" | "setarray"));
        if let Some(at) = statement.iter().position(is_set) {
            if let [[Word(name), ..], values @ ..] = arguments(&statement[at + 1..]).as_slice() {
                assigned.entry(*name).or_default().extend(values);
            }
        } else if let [target, value] = split_at(statement, '=').as_slice() {
            // The target may follow a condition or a label, and may have an index.
            let indexed = target
                .iter()
                .rposition(|token| *token == Mark('['))
                .filter(|_| target.last() == Some(&Mark(']')));
            if let Some(Word(name)) = target[..indexed.unwrap_or(target.len())].last() {
                assigned.entry(*name).or_default().push(value);
            }
        }
    }
    assigned
}

struct Script<'t, 'a> {
    assigned: HashMap<&'a str, Vec<Expression<'t, 'a>>>,
    mobs: Option<&'t Mobs>,
}

impl<'t, 'a> Script<'t, 'a> {
    fn values(&self, expression: Expression<'t, 'a>) -> Values<'a> {
        let mut values = Values::default();
        let mut followed = HashSet::default();
        let mut pending = vec![expression];
        for _ in 0..MOST_STEPS {
            let Some(expression) = pending.pop() else { return values };
            if let Some((low, high)) = self.range(expression) {
                values.numbers.extend(low..=high);
                continue;
            }
            let is_one_term =
                split_at(expression, '+').len() + split_at(expression, '-').len() == 2;
            let outcomes = split_at(expression, '?');
            match expression {
                _ if expression
                    .iter()
                    .any(|token| matches!(token, Word(word) if word.contains("instance"))) =>
                {
                    values.is_instance = true
                }
                _ if outcomes.len() == 2 => pending.extend(split_at(outcomes[1], ':')),
                _ if !is_one_term => values.is_open = true,
                [Text(text)] => values.texts.push(text),
                [Mark('('), inner @ .., Mark(')')] => pending.push(inner),
                [Word("strnpcinfo"), Mark('('), Word("4" | "NPC_MAP"), Mark(')')] => {
                    values.is_own_map = true
                }
                [Word("F_Rand"), choices @ ..] => pending.extend(arguments(choices)),
                [
                    Word("callfunc"),
                    Mark('('),
                    Text("F_Rand"),
                    Mark(','),
                    choices @ ..,
                    Mark(')'),
                ] => pending.extend(split_at(choices, ',')),
                [Word(name)] | [Word(name), Mark('['), .., Mark(']')] => {
                    match self.assigned.get(name) {
                        Some(assigned) if followed.insert(name) => pending.extend(assigned),
                        Some(_) => {}
                        // rAthena's mark of a variable that belongs to an instance.
                        None if name.starts_with('\'') => values.is_instance = true,
                        None => values.is_open = true,
                    }
                }
                _ => values.is_open = true,
            }
        }
        Values { is_open: true, ..values }
    }

    /// The bounds of a sum of numbers, monsters' names and calls of `rand`.
    fn range(&self, expression: Expression) -> Option<(i64, i64)> {
        let number = |tokens: Expression| match tokens {
            [Mark('-'), Word(digits)] => {
                digits.parse::<i32>().ok().map(|number| -i64::from(number))
            }
            [Word(word)] => word
                .parse::<i32>()
                .map(i64::from)
                .ok()
                .or_else(|| self.mobs?.id_of(word).filter(|id| i32::try_from(*id).is_ok())),
            _ => None,
        };
        let mut terms = split_at(expression, '+').into_iter().map(|term| match term {
            [Word("rand"), Mark('('), bounds @ .., Mark(')')] => {
                match split_at(bounds, ',').as_slice() {
                    [count] => Some((0, number(count)? - 1)),
                    [low, high] => number(low).zip(number(high)),
                    _ => None,
                }
            }
            _ => number(term).map(|number| (number, number)),
        });
        let sum =
            terms.try_fold((0, 0), |sum, term| term.map(|(low, high)| (sum.0 + low, sum.1 + high)));
        sum.filter(|(low, high)| (0..WIDEST_RANGE).contains(&(high - low)))
    }
}
