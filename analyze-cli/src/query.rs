//! From the options that all questions share to the history that they are asked of.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::mpsc::sync_channel;
use std::thread;

use anyhow::{Result, bail};
use chrono::{Days, Utc};
use maplens_reports::history::{Scope, Selection};
use maplens_reports::{Globs, History, did_you_mean};
use maplens_store::World;
use maplens_summary::{Day, DayRows, MapName, Parts, Window};

use crate::args::UsageError;
use crate::context::Context;
use crate::{console, parse};

const DEFAULT_DAYS: u32 = 30;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Window")]
pub struct WindowArgs {
    /// How many days, ending at the newest stored one [default: 30]
    #[arg(long, value_name = "N", conflicts_with = "from")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=40_000))]
    pub days: Option<u32>,
    /// The first day
    #[arg(long, value_name = "DATE", value_parser = parse::day)]
    pub from: Option<Day>,
    /// The last day, included
    #[arg(long, value_name = "DATE", value_parser = parse::day)]
    pub to: Option<Day>,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Only this server
    #[arg(long, value_name = "NAME", value_parser = parse::name)]
    pub server: Option<String>,
    /// Only the maps that match a name or a pattern such as 'prt_*'; may be repeated
    #[arg(long = "map", value_name = "GLOB")]
    pub maps: Vec<String>,
}

#[derive(Clone, Default, clap::Args)]
pub struct QueryArgs {
    #[command(flatten)]
    pub window: WindowArgs,
    #[command(flatten)]
    pub selection: SelectionArgs,
}

impl QueryArgs {
    /// Opens the store for the length of `work`, which sees no commit come in.
    pub fn read<T>(
        &self,
        context: &Context,
        work: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        if let (Some(from), Some(to)) = (self.window.from, self.window.to)
            && from > to
        {
            return Err(UsageError(format!("--from {from} is after --to {to}")).into());
        }
        let mut store = context.open()?;
        let worlds = store.worlds()?;
        if worlds.is_empty() {
            return Err(context.nothing_stored("there is nothing yet in the store"));
        }
        if !worlds.iter().any(|world| world == context.world()) {
            bail!(
                "the store holds no world {:?}; choose one with --world ({}), or fill it with \
                 `maplens collect` or `maplens import`",
                context.world(),
                worlds.join(", ")
            );
        }
        store.read(context.world(), |world| {
            let window = self.window.resolve(world)?;
            let selection = self.selection.resolve(context, world)?;
            work(&mut Reader { context, world, worlds, window, selection })
        })
    }
}

impl WindowArgs {
    fn resolve(&self, world: &mut World<'_>) -> Result<Window> {
        let today = world.calendar().day_of(Utc::now().into());
        let stored = world.stored_days()?;
        let newest = stored.map_or(today, |stored| stored.to);
        let to = self.to.unwrap_or(self.from.map_or(newest, |from| from.max(newest)));
        let back = Days::new((self.days.unwrap_or(DEFAULT_DAYS) - 1).into());
        let from = self.from.unwrap_or(to - back);
        match stored {
            None => console::warn(
                "no day is stored yet; add some with `maplens collect` or `maplens import`",
            ),
            Some(stored) if to < stored.from || from > stored.to => console::warn(format_args!(
                "nothing is stored for this window: the store holds {} to {}",
                stored.from, stored.to
            )),
            Some(_) if self.to.is_none() && newest + Days::new(1) < today => {
                console::warn(format_args!(
                    "the store is stale: its newest day is {newest}, {} days ago",
                    (today - newest).num_days()
                ))
            }
            Some(_) => {}
        }
        Ok(Window { from, to })
    }
}

impl SelectionArgs {
    fn resolve(&self, context: &Context, world: &mut World<'_>) -> Result<Selection> {
        if let Some(wanted) = &self.server {
            let days = world.server_days()?;
            let servers: BTreeSet<&str> = days.iter().map(|(key, _)| &*key.run.server).collect();
            if !servers.contains(wanted.as_str()) {
                let hint = did_you_mean(wanted, servers);
                bail!("no server {wanted:?} has reported (`maplens status` lists them){hint}");
            }
        }
        // An alias stands for the map that it is counted under.
        let target =
            |pattern: &String| match context.settings.aliases.get(&*MapName::key_of(pattern)) {
                Some(target) => target.to_string(),
                None => pattern.clone(),
            };
        let maps = (!self.maps.is_empty()).then(|| Globs::new(self.maps.iter().map(target)));
        Ok(Selection { server: self.server.clone(), maps, ..Selection::default() })
    }
}

/// An open world, and what the options chose of it. A command may change the choice.
pub struct Reader<'a, 'w> {
    pub context: &'a Context,
    pub world: &'a mut World<'w>,
    /// All the store's worlds.
    pub worlds: Vec<String>,
    pub window: Window,
    pub selection: Selection,
}

impl Reader<'_, '_> {
    /// The chosen maps and runs. Choosing maps of which there are none is an error.
    pub fn scope(&mut self) -> Result<Scope> {
        let (maps, runs) = (self.world.maps()?, self.world.registrations(self.window)?);
        let (calendar, settings) = (self.world.calendar(), &self.context.settings);
        let scope = Scope::new(calendar, &maps, &runs, settings, self.selection.clone());
        if let Some((pattern, _)) = self.selection.maps.iter().flat_map(Globs::each).next()
            && scope.is_empty()
        {
            let hint = did_you_mean(pattern, maps.keys().map(MapName::spelling));
            bail!("no map matches {pattern:?}{hint}");
        }
        Ok(scope)
    }

    /// Takes `--map` out of the choice, for an answer that needs the whole world to be worked out.
    /// The function that it gives says which maps to show.
    pub fn postpone_map_filter(&mut self) -> Result<impl Fn(&str) -> bool + use<>> {
        if self.selection.maps.is_some() {
            self.scope()?;
        }
        let globs = self.selection.maps.take();
        Ok(move |name: &str| {
            globs
                .as_ref()
                .is_none_or(|globs| MapName::new(name).is_ok_and(|name| globs.matches(&name)))
        })
    }

    /// The chosen history.
    pub fn history(&mut self, parts: Parts) -> Result<History> {
        let scope = self.scope()?;
        self.history_in(&scope, parts, |_| {})
    }

    /// The history of a scope, showing each stored day to `on_day` on the way.
    pub fn history_in(
        &mut self,
        scope: &Scope,
        parts: Parts,
        on_day: impl FnMut(&DayRows) + Send,
    ) -> Result<History> {
        self.fold(scope, parts, None, on_day)
    }

    /// Fills in the sketches of some maps of a history that was read without any.
    pub fn add_sketches(
        &mut self,
        scope: &Scope,
        history: &mut History,
        maps: &BTreeSet<usize>,
    ) -> Result<()> {
        if maps.is_empty() {
            return Ok(());
        }
        let parts = Parts { sketches: true, ..Parts::NONE };
        let mut read = self.fold(scope, parts, Some(&scope.stored_keys(maps)), |_| {})?;
        for index in maps {
            let (to, from) =
                (&mut history.maps[*index].summary, take(&mut read.maps[*index].summary));
            (to.players, to.tick_histogram) = (from.players, from.tick_histogram);
        }
        Ok(())
    }

    fn fold(
        &mut self,
        scope: &Scope,
        parts: Parts,
        keys: Option<&[&str]>,
        mut on_day: impl FnMut(&DayRows) + Send,
    ) -> Result<History> {
        let mut builder = scope.builder(self.window);
        // Reading days and merging them take about as long, so each gets a core.
        thread::scope(|threads| {
            let (sender, days) = sync_channel::<DayRows>(2);
            threads.spawn(|| {
                for day in days {
                    on_day(&day);
                    builder.add(&day);
                }
            });
            self.world.scan_maps(self.window, parts, keys, |day| anyhow::Ok(sender.send(day)?))
        })?;
        Ok(builder.finish())
    }
}
