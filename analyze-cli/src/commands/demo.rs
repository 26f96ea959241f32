//! The `demo` command: a simulated world, through the real probe and collector.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use maplens_aggregator::Progress;
use maplens_aggregator::collect::{CollectOptions, Collected, Collector};
use maplens_aggregator::import::{CatalogUpdate, import_catalog};
use maplens_pipeline::{Feed, Items, pipeline};
use maplens_reports::core::{Answer, Block, DEFAULT_DAYS, Query, SIMULATED_SERVER, Style};
use maplens_reports::overview::{Asked, Summary, overview};
use maplens_reports::render::{self, Format, html};
use maplens_reports::units::counted;
use maplens_sample::{Simulation, Truth};
use maplens_spool as spool;
use maplens_store::{Location, Store};
use maplens_summary::{CatalogEntry, MapName};

use super::summary::given_options;
use crate::console::Bar;
use crate::context::Context;
use crate::destination::Destination;
use crate::output;
use crate::query::ask;
use crate::usage_error::UsageError;

const STORE_FILE: &str = "maplens.duckdb";
const PAGE_FILE: &str = "report.html";
/// Not `policy.json`, which may be a real world's.
const POLICY_FILE: &str = "simulated-policy.json";
/// Fewer commits are quicker; more days would keep more spool on the disk.
const DAYS_PER_COLLECTION: u32 = 2;
/// What is left of 50 lines beside the opening and the next steps.
const SUMMARY_LINES: usize = 36;

/// Simulate a world through the real probe, and print what maplens finds in it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  maplens demo
  maplens --store maplens-demo/maplens.duckdb busy")]
pub struct Args {
    /// The folder for the store, the policy file and the HTML report
    #[arg(long, value_name = "DIR", default_value = "maplens-demo")]
    out: PathBuf,
    /// Another seed gives another world
    #[arg(long, value_name = "N", default_value_t = Simulation::reference().seed)]
    seed: u64,
    /// How many days to simulate
    #[arg(long, value_name = "N", default_value_t = Simulation::reference().days)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=3660))]
    days: u32,
    /// How many maps the world has
    #[arg(long, value_name = "N", default_value_t = Simulation::reference().maps as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(30..=100_000))]
    maps: u32,
    /// How many players are online at the peak
    #[arg(long, value_name = "N", default_value_t = Simulation::reference().peak_players)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    players: u32,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        if self.out.as_os_str() == "-" {
            return Err(
                UsageError("the demo writes several files: --out names a folder".into()).into()
            );
        }
        let simulation = Simulation {
            seed: self.seed,
            days: self.days,
            maps: self.maps as usize,
            peak_players: self.players,
            server: SIMULATED_SERVER.to_owned(),
            ..Simulation::reference()
        };
        let path = self.out.join(STORE_FILE);
        let store = Location::DuckDb(path.clone());
        let context = Context { store, store_is_explicit: true, ..context.clone() };
        ensure!(
            is_disposable(&context.store)?,
            "{} holds data that no demo made; choose another folder with --out",
            path.display()
        );
        let cannot_write = || format!("cannot write into {}", self.out.display());
        fs::create_dir_all(&self.out).with_context(cannot_write)?;
        let scratch = tempfile::tempdir_in(&self.out).with_context(cannot_write)?;
        let draft = scratch.path().join("draft.duckdb");
        let draft_context = Context { store: Location::DuckDb(draft.clone()), ..context.clone() };
        let truth = simulate(&simulation, &scratch.path().join("spool"), &draft_context)?;
        store_catalog(&truth, &draft_context)?;
        fs::rename(draft, &path).with_context(cannot_write)?;
        self.show_findings(&context, &truth)
    }

    /// Writes the page and the policy, and prints the summary.
    fn show_findings(&self, context: &Context, truth: &Truth) -> Result<()> {
        let query = Query { days: Some(self.days), ..Query::default() };
        let asked = Asked { options: given_options(context), is_kept: true, forecast: false };
        let mut answer = ask(context, query, |reader| overview(reader, &asked))?;
        let coverage = answer.coverage;

        let page = self.out.join(PAGE_FILE);
        Destination::new(context, Some(&page), &[])?
            .write_bytes(html::page(&answer, context.world())?.as_bytes())?;
        let answers = &mut answer.body.answers;
        let policy = self.out.join(POLICY_FILE);
        let mut json = Vec::new();
        let advice = Answer { coverage, body: answers.advice.clone() };
        render::write(advice, Format::Json, None, false, &mut json)?;
        Destination::new(context, Some(&policy), &[])?.write_bytes(&json)?;

        if self.days <= DEFAULT_DAYS {
            answers.commands.leave_out_window();
        }
        let opening = format!(
            "All of this data is simulated: {} and {}, recorded by the real probe.",
            counted(truth.maps.len(), "invented map"),
            counted(truth.visits, "visit"),
        );
        let next_steps = vec![
            format!("The findings with charts:  {}", page.display()),
            format!("Every map's policy:        {}", policy.display()),
            format!("Ask more:                  {}", answers.commands.question("players")),
            "Try your own data:         maplens import --help".to_owned(),
        ];
        let style =
            Style { calendar: coverage.calendar, top: usize::MAX, explain: context.explain };
        let mut blocks = vec![Block::Text(opening), Block::Text(coverage.to_string())];
        blocks.push(Summary::of(answers).digest(style, SUMMARY_LINES));
        blocks.extend([Block::Heading("Next".into()), Block::Lines(next_steps)]);
        let mut text = Vec::new();
        render::write_blocks(&blocks, output::table_for_stdout(), &mut text)?;
        output::print(text)
    }
}

/// Whether there is no store yet, or only an earlier demo's.
fn is_disposable(location: &Location) -> Result<bool> {
    let Some(mut store) = Store::open(location, None)? else {
        return Ok(!matches!(location, Location::DuckDb(path) if path.exists()));
    };
    for world in store.worlds()? {
        let days = store.read(&world, |world| world.server_days())?;
        if days.is_empty() || days.iter().any(|(key, _)| &*key.run.server != SIMULATED_SERVER) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Runs the world on one thread while another collects its spool.
fn simulate(simulation: &Simulation, spool: &Path, context: &Context) -> Result<Truth> {
    let mut collector = Collector::new(CollectOptions {
        spools: vec![spool.to_owned()],
        store: context.store.clone(),
        timezone: context.timezone,
        world: context.explicit_world.clone(),
        key_file: None,
        aliases: None,
    });
    let bar = Bar::new();
    bar.begin("simulating", simulation.days.into());
    let run_world = |requests: &Feed<()>| {
        simulation.run(spool, |days_done| {
            bar.advance(1);
            if days_done % DAYS_PER_COLLECTION == 0 {
                requests.send(())?
            }
            anyhow::Ok(())
        })
    };
    // The requests end when the world does, and then its last frames are collected.
    let collect = |requests: Items<()>| {
        for () in requests.chain([()]) {
            collector.collect(&mut Collected::default(), &())?;
            let files = spool::list(spool)?;
            let closed = files.iter().rev().skip(1);
            closed
                .filter(|file| file.collected_at().is_some())
                .try_for_each(|file| file.remove())?;
        }
        anyhow::Ok(())
    };
    let (truth, collected) = pipeline(1, run_world, collect);
    collected.and(truth)
}

fn store_catalog(truth: &Truth, context: &Context) -> Result<()> {
    let listed = truth.maps.iter().map(|map| {
        let entry = CatalogEntry {
            width: Some(map.width),
            height: Some(map.height),
            mob_count: Some(map.mob_count),
            npc_count: Some(map.npc_count),
            boss_spawns: Some(map.boss_spawns),
            ..CatalogEntry::default()
        };
        Ok((MapName::new(&map.name)?, entry))
    });
    let listed = listed.collect::<Result<_>>()?;
    // A world's first catalog carries no date.
    context
        .open_or_create()?
        .write(context.world(), |world| import_catalog(world, &listed, CatalogUpdate::default()))?;
    Ok(())
}
