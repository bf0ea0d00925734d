//! Brings a file of format version 1 up to date.

use std::hash::Hasher;

use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use twox_hash::XxHash64;

use crate::{Details, Error, Graph, PlacedBy, Population, Provenance};

/// Version 1 did not say whether weights were counts, and took whole numbers for them.
pub(super) fn is_counted(graph: &Graph) -> bool {
    graph.edges().iter().all(|edge| edge.weight.fract() == 0.0)
}

/// What version 1 kept under `classifier`.
#[derive(Deserialize)]
pub(super) struct Stored {
    fingerprint: String,
    origin: Option<Box<RawValue>>,
    rule: serde_json::Map<String, serde_json::Value>,
}

/// The classifier placed the cases for as long as the types were not edited, and so it still does.
pub(super) fn migrate(population: Population, stored: Stored) -> Result<Population, Error> {
    let Stored { fingerprint: stored_fingerprint, origin, mut rule } = stored;
    if stored_fingerprint != format!("{:016x}", fingerprint(&population)) {
        return Ok(population.with_provenance(Provenance { origin, ..Provenance::default() }));
    }
    let has_view = rule.get("view").is_some_and(|view| !view.is_null());
    let placed_by = if has_view { PlacedBy::Version1Mixture } else { PlacedBy::NearestCenter };
    // It counted on the population's own actions, which an edit may now change.
    rule.entry("actions").or_insert_with(|| population.actions().names().collect());
    let classifier = to_raw_value(&rule).ok();
    let population = population.edited(|types| {
        for (cluster, kind) in (0..).zip(types) {
            kind.cluster = Some(cluster);
        }
    })?;
    Ok(population.with_provenance(Provenance { placed_by, reading: None, origin, classifier }))
}

/// The hash of the types' weights, graphs and rules that version 1 stored to notice edits.
fn fingerprint(population: &Population) -> u64 {
    let mut hasher = XxHash64::with_seed(0);
    for name in population.actions().names() {
        hasher.write(name.as_bytes());
        hasher.write(&[0xff]);
    }
    for kind in population.types() {
        let edges = kind.model.graph().edges();
        let cells = edges.iter().flat_map(|edge| {
            [edge.from.index() as u64, edge.to.index() as u64, edge.weight.to_bits()]
        });
        for word in [kind.weight.to_bits(), edges.len() as u64].into_iter().chain(cells) {
            hasher.write(&word.to_le_bytes());
        }
        let Details { decisions, inputs, ending, rules_until, .. } = kind.model.details();
        let rules: Vec<_> = decisions
            .iter()
            .map(|decision| (&decision.at, &decision.baseline, &decision.rules))
            .collect();
        hasher
            .write(&serde_json::to_vec(&(rules, inputs, ending, rules_until)).unwrap_or_default());
    }
    hasher.finish()
}
