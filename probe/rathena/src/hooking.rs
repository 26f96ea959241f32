//! Works out the hooked text of a tree's files, in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::code::{Code, Function, FunctionName};
use crate::marks::{self, Insertion};
use crate::places::{COMMAND_LINES, INITIALIZE, PLACES, Place, Spot};

/// Contents by path within the tree.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Gives the files that get hooks, or says which places are missing. `plain` must have none yet.
pub fn add_hooks(plain: &Files) -> Result<Files, Vec<String>> {
    let sources: Vec<(&Path, Code)> = plain
        .iter()
        .filter(|(path, _)| path.extension().is_some_and(|extension| extension == "cpp"))
        .map(|(path, file)| (path.as_path(), Code::new(file)))
        .collect();

    let mut missing = Vec::new();
    let mut insertions: BTreeMap<&Path, Vec<Insertion>> = BTreeMap::new();
    for place in PLACES {
        match insertions_for(place, &sources) {
            Ok(found) => found
                .into_iter()
                .for_each(|(path, insertion)| insertions.entry(path).or_default().push(insertion)),
            Err(what) if missing.contains(&what) => {}
            Err(what) => missing.push(what),
        }
    }

    let mut hooked = Files::new();
    let main_file = definitions(INITIALIZE, &sources).first().map(|(path, ..)| *path);
    for (path, insertions) in insertions {
        let included = if Some(path) == main_file { "all.cpp" } else { "hooks.h" };
        // The path is `src`, some folders, and the file.
        let to_src = "../".repeat(path.components().count() - 2);
        let file = marks::insert(&plain[path], insertions);
        let include = format!("#include \"{to_src}maplens/{included}\"");
        hooked.insert(path.into(), marks::add_first_line(&file, &include));
    }
    for (path, line) in COMMAND_LINES {
        match plain.get(Path::new(path)) {
            Some(file) => drop(hooked.insert(path.into(), marks::add_first_line(file, line))),
            None => missing.push(format!("the file {path}")),
        }
    }
    if missing.is_empty() { Ok(hooked) } else { Err(missing) }
}

/// Under the first of its names that the tree has.
fn definitions<'a>(
    names: &[&str],
    sources: &'a [(&'a Path, Code)],
) -> Vec<(&'a Path, &'a Code, Function)> {
    let defined_as = |name: &&str| -> Vec<_> {
        let name = FunctionName::new(name);
        let in_file = |(path, code): &'a (&Path, Code)| {
            code.functions(&name).into_iter().map(move |function| (*path, code, function))
        };
        sources.iter().flat_map(in_file).collect()
    };
    names.iter().map(defined_as).find(|found| !found.is_empty()).unwrap_or_default()
}

fn insertions_for<'a>(
    place: &Place,
    sources: &'a [(&'a Path, Code)],
) -> Result<Vec<(&'a Path, Insertion)>, String> {
    let name = place.function[0];
    let functions = definitions(place.function, sources);
    if functions.is_empty() {
        return Err(format!("the function {name}"));
    }
    let mut insertions = Vec::new();
    for (path, code, function) in functions {
        let Spot::Call { what, pattern } = place.spot else {
            let hook = fill_in(place.hook, &function.parameters, &[])
                .ok_or_else(|| format!("a parameter of {name}"))?;
            insertions.push((path, Insertion { at: function.body.start, code: hook }));
            continue;
        };
        let calls = code.calls(pattern, &function);
        if calls.is_empty() {
            return Err(format!("the call of {what} in {name}"));
        }
        for call in calls {
            let hook = fill_in(place.hook, &call.arguments, &call.groups)
                .ok_or_else(|| format!("an argument of {what} in {name}"))?;
            // What a hook gives lives to the end of the statement, and so outlasts the call.
            insertions.push((path, Insertion { at: call.text.start, code: format!("({hook},") }));
            insertions.push((path, Insertion { at: call.text.end, code: ")".into() }));
        }
    }
    Ok(insertions)
}

/// None if the hook needs more items than there are.
fn fill_in(hook: &str, items: &[String], groups: &[(String, String)]) -> Option<String> {
    let needs_more = (items.len()..10).any(|number| hook.contains(&format!("{{{number}}}")));
    let mut filled = hook.replace("{all}", &items.join(", "));
    for (number, item) in items.iter().enumerate() {
        filled = filled.replace(&format!("{{{number}}}"), item);
    }
    for (name, text) in groups {
        filled = filled.replace(&format!("{{{name}}}"), text);
    }
    (!needs_more).then_some(filled)
}
