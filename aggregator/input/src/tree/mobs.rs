//! Reads from a tree's mob database which monsters are MVPs, and which are of the boss class.
//!
//! The database is `db/re/mob_db.yml`, `.conf` or `.txt`, with additions in `db/import` or
//! `db/mob_db2.*`. Without one, any monster with a long respawn delay is a boss, but for herb
//! plants and mushrooms.

use foldhash::HashMap;
use serde::Deserialize;

use super::folder::Folder;
use super::scanner::{Token, tokens};
use crate::InputError;

/// What a monster is, as far as a database says. A later file overrides only what it states.
#[derive(Clone, Copy, Default)]
pub struct Mob {
    mvp_exp: Option<u64>,
    has_mvp_mode: Option<bool>,
    is_boss_class: Option<bool>,
}

impl Mob {
    pub fn is_mvp(self) -> bool {
        self.mvp_exp > Some(0) || self.has_mvp_mode == Some(true)
    }

    pub fn is_boss_class(self) -> bool {
        self.is_boss_class == Some(true)
    }
}

#[derive(Default)]
pub struct Mobs {
    by_id: HashMap<i64, Mob>,
    /// By the name that scripts use, in capitals.
    ids: HashMap<String, i64>,
}

impl Mobs {
    /// `None` if the tree has no database for its mode: the operator's own additions are not one.
    pub fn read(folder: &Folder) -> Result<Option<Self>, InputError> {
        type Parse = fn(&mut Mobs, &str) -> Result<(), String>;
        let formats: [(&str, &[&str], Parse); 3] = [
            ("yml", &["db/import/mob_db.yml"], Self::parse_yaml),
            ("conf", &["db/mob_db2.conf"], Self::parse_libconfig),
            ("txt", &["db/mob_db2.txt", "db/import/mob_db.txt"], Self::parse_csv),
        ];
        for (extension, additions, parse) in formats {
            let main = format!("db/{}/mob_db.{extension}", folder.mode);
            if !folder.has(&main) {
                continue;
            }
            let mut mobs = Self::default();
            for name in [main.as_str()].iter().chain(additions) {
                let text = folder.text(name)?.unwrap_or_default();
                parse(&mut mobs, &text)
                    .map_err(|why| InputError::in_file(&folder.path(name), why))?;
            }
            return Ok(Some(mobs).filter(|mobs| !mobs.by_id.is_empty()));
        }
        Ok(None)
    }

    /// The id that a number or a monster's name stands for.
    pub fn id_of(&self, text: &str) -> Option<i64> {
        text.parse().ok().or_else(|| self.ids.get(&text.to_ascii_uppercase()).copied())
    }

    pub fn get(&self, id: i64) -> Option<Mob> {
        self.by_id.get(&id).copied()
    }

    fn add(&mut self, id: i64, name: Option<&str>, stated: Mob) {
        let mob = self.by_id.entry(id).or_default();
        mob.mvp_exp = stated.mvp_exp.or(mob.mvp_exp);
        mob.has_mvp_mode = stated.has_mvp_mode.or(mob.has_mvp_mode);
        mob.is_boss_class = stated.is_boss_class.or(mob.is_boss_class);
        self.ids.extend(name.map(|name| (name.to_ascii_uppercase(), id)));
    }

    /// rAthena since 2021.
    fn parse_yaml(&mut self, text: &str) -> Result<(), String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct MobFile {
            body: Option<Vec<MobEntry>>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct MobEntry {
            id: i64,
            aegis_name: Option<String>,
            mvp_exp: Option<u64>,
            class: Option<String>,
            modes: Option<HashMap<String, bool>>,
        }
        let file: Option<MobFile> =
            serde_yaml_ng::from_str(text).map_err(|error| error.to_string())?;
        for MobEntry { id, aegis_name, mvp_exp, class, modes } in
            file.and_then(|file| file.body).unwrap_or_default()
        {
            let mut modes = modes.into_iter().flatten();
            let has_mvp_mode =
                modes.find(|(mode, _)| mode.eq_ignore_ascii_case("mvp")).map(|(_, is_on)| is_on);
            let is_boss_class = class.map(|class| class.eq_ignore_ascii_case("boss"));
            self.add(id, aegis_name.as_deref(), Mob { mvp_exp, has_mvp_mode, is_boss_class });
        }
        Ok(())
    }

    /// Hercules: a list of groups, one for each monster.
    fn parse_libconfig(&mut self, text: &str) -> Result<(), String> {
        let mut depth = 0;
        let mut id = None;
        let mut name = None;
        let mut mob = Mob::default();
        let tokens: Vec<_> = tokens(text, 1).into_iter().map(|(token, _)| token).collect();
        for (at, token) in tokens.iter().enumerate() {
            match (token, tokens.get(at + 2), depth) {
                (Token::Mark('{'), ..) => depth += 1,
                (Token::Mark('}'), _, 1) => {
                    if let Some(id) = id.take() {
                        self.add(id, name, mob);
                    }
                    depth = 0;
                    name = None;
                    mob = Mob::default();
                }
                (Token::Mark('}'), ..) => depth -= 1,
                (Token::Word("Id"), Some(Token::Word(value)), 1) => id = value.parse().ok(),
                (Token::Word("SpriteName"), Some(Token::Text(value)), 1) => name = Some(*value),
                (Token::Word("MvpExp"), Some(Token::Word(value)), 1) => {
                    mob.mvp_exp = value.replace('_', "").parse().ok()
                }
                // Some MVPs have their drops listed and no experience.
                (Token::Word("MvpDrops"), _, 1) => {
                    mob.has_mvp_mode = Some(tokens.get(at + 3) != Some(&Token::Mark('}')))
                }
                (Token::Word("Boss"), Some(Token::Word(value)), 2) => {
                    mob.is_boss_class = Some(value.eq_ignore_ascii_case("true"))
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Older trees of both: a line for each monster.
    fn parse_csv(&mut self, text: &str) -> Result<(), String> {
        const MODE: usize = 25;
        const MVP_EXP: usize = 30;
        const BOSS_MODE: u64 = 0x20;
        /// rAthena later split that mode into these three.
        const BOSS_MODES: u64 = 0x620_0000;
        for line in text.lines() {
            let cells: Vec<_> = line.split(',').map(str::trim).collect();
            let Ok(id) = cells[0].parse() else { continue };
            let Some(mvp_exp) = cells.get(MVP_EXP) else { continue };
            let hex = cells[MODE].strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16));
            let mode = hex.unwrap_or_else(|| cells[MODE].parse()).ok();
            let is_boss_class =
                mode.map(|mode| mode & BOSS_MODE != 0 || mode & BOSS_MODES == BOSS_MODES);
            self.add(
                id,
                Some(cells[1]),
                Mob { mvp_exp: mvp_exp.parse().ok(), has_mvp_mode: None, is_boss_class },
            );
        }
        Ok(())
    }
}
