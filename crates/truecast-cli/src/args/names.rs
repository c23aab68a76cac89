//! Resolves a name on the command line to the objects that it refers to.

use std::collections::BTreeSet;

use truecast::{ObjectId, Scene};

use crate::Result;

const MAX_SUGGESTIONS: usize = 5;

/// Returns every object called `name`, its pieces (`level` matches `level/Door`), and the objects under any
/// of `parents` with that name. If there are none, `name` is tried without a model's prefix (`Door` matches
/// `level/Door`). If that fails too, the error suggests similar names.
pub(crate) fn objects_named(
    scene: &Scene,
    parents: &[(&str, &[ObjectId])],
    name: &str,
) -> Result<Vec<ObjectId>> {
    let covers =
        |path: &str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let covers_piece = |path: &str| path.match_indices('/').any(|(at, _)| covers(&path[at + 1..]));
    for matches in [&covers as &dyn Fn(&str) -> bool, &covers_piece] {
        let mut found = BTreeSet::new();
        for &(_, held) in parents.iter().filter(|(name, _)| matches(name)) {
            // Outer parents come first, so a nested parent's objects may all have been added already.
            if held.first().is_some_and(|first| !found.contains(first)) {
                found.extend(held);
            }
        }
        found.extend(scene.iter().filter(|(_, object)| matches(object.name())).map(|(id, _)| id));
        if !found.is_empty() {
            return Ok(found.into_iter().collect());
        }
    }
    let names = scene.iter().map(|(_, object)| object.name()).chain(parents.iter().map(|(name, _)| *name));
    Err(format!("no object is called `{name}`; {}", advice(name, &names.collect())).into())
}

fn advice(name: &str, names: &BTreeSet<&str>) -> String {
    let wanted = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        strsim::jaro_winkler(&wanted, &other) + if other.contains(&wanted) { 1.0 } else { 0.0 }
    };
    let mut near: Vec<_> =
        names.iter().map(|name| (likeness(name), name)).filter(|(likeness, _)| *likeness > 0.7).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near: Vec<String> = near.iter().take(MAX_SUGGESTIONS).map(|(_, name)| format!("`{name}`")).collect();
    match near.is_empty() {
        true => "`truecast info --names` lists them".to_owned(),
        false => format!("did you mean {}?", near.join(" or ")),
    }
}
