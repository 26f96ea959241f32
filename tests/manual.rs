//! The README's commands and the manual's links and settings, as they are written.

use std::fs;
use std::path::{Path, PathBuf};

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
