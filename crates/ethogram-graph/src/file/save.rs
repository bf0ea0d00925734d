use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;

use super::FORMAT_VERSION;
use super::layout::Layout;
use crate::{
    Actions, Arrivals, BehaviorType, Calendar, Change, Decision, Edge, Ending, Individuals, Input,
    PlacedBy, Population, Provenance, Timing, Waits,
};

#[derive(Serialize)]
struct File<'a> {
    format_version: u64,
    placed_by: PlacedBy,
    #[serde(skip_serializing_if = "Option::is_none")]
    reading: Option<&'a serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arrivals: Option<&'a Arrivals>,
    types: Vec<Type<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classifier: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct Type<'a> {
    name: &'a str,
    weight: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    counted: bool,
    actions: Vec<&'a str>,
    edges: Vec<NamedEdge<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    decisions: &'a [Decision],
    #[serde(skip_serializing_if = "Option::is_none")]
    rules_until: Option<u32>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    inputs: &'a [Input],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ending: &'a [Ending],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    timing: &'a [Timing],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    calendars: &'a [Calendar],
    #[serde(skip_serializing_if = "Option::is_none")]
    individuals: Option<&'a Individuals>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    lately: &'a [Change],
}

#[derive(Serialize)]
struct NamedEdge<'a> {
    from: Option<&'a str>,
    to: Option<&'a str>,
    weight: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    waits: Option<&'a Waits>,
}

impl Population {
    /// Writes `model.json`. Give it a buffered writer.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let types = self.types().iter().map(|kind| named(kind, self.actions())).collect();
        let Provenance { placed_by, reading, origin, classifier } = self.provenance();
        let file = File {
            format_version: FORMAT_VERSION,
            placed_by: *placed_by,
            reading: reading.as_ref(),
            arrivals: self.arrivals(),
            types,
            origin: origin.as_deref(),
            classifier: classifier.as_deref(),
        };
        file.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Layout::default()))?;
        out.write_all(b"\n")
    }

    /// The text of `model.json`.
    pub fn to_json(&self) -> String {
        let mut bytes = Vec::new();
        self.write_json(&mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("JSON is UTF-8")
    }
}

fn named<'a>(kind: &'a BehaviorType, actions: &'a Actions) -> Type<'a> {
    let (graph, details) = (kind.model.graph(), kind.model.details());
    let edge = |edge: &Edge| NamedEdge {
        from: actions.node_name(edge.from),
        to: actions.node_name(edge.to),
        weight: edge.weight,
        waits: kind.model.waits(edge.from, edge.to),
    };
    // Rules may still name an action whose edges were switched off.
    let names: std::collections::BTreeSet<&str> =
        graph.actions().map(|action| actions.name(action)).chain(details.actions()).collect();
    Type {
        name: &kind.name,
        weight: kind.weight,
        cluster: kind.cluster,
        counted: details.counted,
        actions: names.into_iter().collect(),
        edges: graph.edges().iter().map(edge).collect(),
        decisions: &details.decisions,
        rules_until: details.rules_until,
        inputs: &details.inputs,
        ending: &details.ending,
        timing: &details.timing,
        calendars: &details.calendars,
        individuals: Some(&details.individuals).filter(|own| **own != Individuals::default()),
        lately: &details.lately,
    }
}
