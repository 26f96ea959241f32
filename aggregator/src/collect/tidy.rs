//! Marks collected files, and deletes them in the end.

use std::time::Duration;

use super::Collected;
use super::survey::Survey;

/// Long enough to collect again into a store restored from yesterday's backup.
const KEEP_COLLECTED: Duration = Duration::from_secs(48 * 3600);

/// Marks files, all of which the store now holds, and deletes those marked long ago.
pub(super) fn tidy<'a>(stored: impl Iterator<Item = &'a Survey>, done: &mut Collected) {
    // A file in which no frame was found is somebody else's, or is still to be written.
    let files = stored.filter(|survey| !survey.runs.is_empty());
    let mut failures = files.filter_map(|Survey { file, .. }| {
        let tidied = match file.collected_at().map(|marked| marked.elapsed()) {
            None if file.path.exists() => file.mark_collected(),
            Some(Ok(age)) if age > KEEP_COLLECTED => file.remove(),
            _ => Ok(()),
        };
        Some((file, tidied.err()?))
    });
    if let Some((file, error)) = failures.next() {
        done.warnings.push(format!(
            "cannot mark or delete {} and {} more ({error}); they are collected, and stay",
            file.path.display(),
            failures.count()
        ));
    }
}
