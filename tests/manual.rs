//! The README's commands and the manual's links, names and settings, as they are written.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::sandbox::{Sandbox, assert_says, repository};

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    docs.chain([repository().join("README.md")]).collect()
}

fn code_blocks(page: &Path, language: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(&format!("{language}\n")).map(str::to_owned))
        .collect()
}

#[test]
fn the_commands_of_the_readme_work_as_they_stand() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("sample-data/files")).unwrap();
    for entry in fs::read_dir(repository().join("sample-data/files")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), sandbox.path("sample-data/files").join(entry.file_name())).unwrap();
    }
    let script = code_blocks(&repository().join("README.md"), "sh").concat();
    let commands = script.lines().filter_map(|line| line.strip_prefix("maplens "));
    let runs = commands.map(|words| sandbox.ok(words));
    let printed: String = runs.map(|ran| ran.stdout + &ran.stderr).collect();
    assert!(!printed.contains("stale"), "{printed}");
    assert_says(&printed, &["harbor_town", "old_lighthouse"]);
    assert!(sandbox.path("report.html").exists());
}

#[test]
fn the_settings_that_the_manual_calls_defaults_are_the_defaults() {
    let sandbox = Sandbox::new();
    sandbox.ok("demo --maps 30 --players 20 --days 7");
    let ask = || {
        ["recommend", "split"].map(|question| {
            sandbox.json(&format!("{question} --store maplens-demo/maplens.duckdb"))
        })
    };
    let by_default = ask();
    let settings = code_blocks(&repository().join("docs/questions.md"), "toml").remove(0);
    sandbox.write("maplens.toml", settings.split("[pins]").next().unwrap());
    assert_eq!(ask(), by_default);
}

#[test]
fn every_link_to_a_file_leads_to_one() {
    let mut checked = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name("").join(target).exists(), "{}: {target}", page.display());
            checked += 1;
        }
    }
    assert!(checked > 20);
}

/// The text between single backticks, outside code blocks.
fn quoted_in(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let prose: String = text.split("```").step_by(2).collect();
    prose.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_' && letter != '-')
}

#[test]
fn every_link_to_a_heading_leads_to_one() {
    let anchor = |heading: &str| {
        let kept =
            heading.chars().filter(|letter| letter.is_alphanumeric() || " -".contains(*letter));
        String::from_iter(kept).trim().to_lowercase().replace(' ', "-")
    };
    for page in pages().into_iter().chain([repository().join("CHANGELOG.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let local = links.filter(|link| !link.contains("://"));
        for (file, wanted) in local.filter_map(|link| link.split_once('#')) {
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = fs::read_to_string(target).unwrap();
            let mut headings = target.lines().filter(|line| line.starts_with('#')).map(anchor);
            assert!(headings.any(|found| found == wanted), "{}: {file}#{wanted}", page.display());
        }
    }
}

#[test]
fn every_flag_of_the_manual_is_in_the_programs_help() {
    let completions = Sandbox::new().ok("completions bash").stdout;
    let known = BTreeSet::from_iter(words_of(&completions));
    // These are cargo's and a benchmark's.
    let foreign = ["--locked", "--git", "--bench", "--sql-server"];
    let quoted = Vec::from_iter(pages().iter().flat_map(|page| quoted_in(page)));
    let flags = quoted.iter().flat_map(|text| words_of(text)).filter(|word| word.starts_with("--"));
    let flags = BTreeSet::from_iter(flags.filter(|flag| !foreign.contains(flag)));
    assert!(flags.len() > 50);
    assert_eq!(Vec::from_iter(flags.difference(&known)), Vec::<&&str>::new());
}

/// Keys, settings, columns, metrics and hooks: whatever is spelled like `some_name`.
#[test]
fn every_name_of_the_manual_is_in_the_source() {
    let folders = ["aggregator", "analyze-cli", "benches", "deploy", "probe", "reports", "store"];
    let files = folders.iter().flat_map(|folder| WalkDir::new(repository().join(folder)));
    let source: String =
        files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
    // The source has some only as a variant's name, and a metric's without its prefix and unit.
    let plain = |text: &str| text.replace('_', "").to_lowercase();
    let source = plain(&source);
    let is_known = |name: &str| {
        let metric = name.trim_end_matches("_total").trim_end_matches("_seconds");
        source.contains(&plain(
            metric.trim_start_matches("maplens_").trim_start_matches("collector_"),
        ))
    };
    for page in pages() {
        let quoted = quoted_in(&page);
        let names = quoted.iter().flat_map(|text| words_of(text)).filter(|word| {
            word.contains('_')
                && !word.contains(|letter: char| letter.is_uppercase() || letter == '-')
        });
        let unknown = Vec::from_iter(names.filter(|name| !is_known(name)));
        assert!(unknown.is_empty(), "{}: {unknown:?}", page.display());
    }
}

#[test]
fn the_views_have_the_columns_that_the_manual_lists() {
    let sandbox = Sandbox::with_events("2026-01-01T00:00:00Z,s,enter,town,ann");
    let page = fs::read_to_string(repository().join("docs/sql-server.md")).unwrap();
    let table =
        page.split("## Views").nth(1).unwrap().lines().filter(|line| line.starts_with("| `"));
    let mut checked = 0;
    for row in table {
        let mut names = row.split('`').skip(1).step_by(2);
        let view = names.next().unwrap();
        let columns = Vec::from_iter(names.filter(|name| *name != "expensive")).join(", ");
        sandbox.store.sql(&[&format!("SELECT world, {columns} FROM maplens.{view}")]);
        checked += 1;
    }
    assert_eq!(checked, 10);
}
