use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;

use super::FORMAT_VERSION;
use super::layout::Layout;
use crate::{Actions, BehaviorType, Edge, Population};

#[derive(Serialize)]
struct File<'a> {
    format_version: u64,
    types: Vec<Type<'a>>,
    classifier: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct Type<'a> {
    name: &'a str,
    weight: f64,
    actions: Vec<&'a str>,
    edges: Vec<NamedEdge<'a>>,
}

#[derive(Serialize)]
struct NamedEdge<'a> {
    from: Option<&'a str>,
    to: Option<&'a str>,
    weight: f64,
}

impl Population {
    /// Writes `model.json`. Give it a buffered writer.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let types = self.types().iter().map(|kind| named(kind, self.actions())).collect();
        let file = File { format_version: FORMAT_VERSION, types, classifier: self.classifier() };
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
    let graph = kind.model.graph();
    let edge = |edge: &Edge| NamedEdge {
        from: actions.node_name(edge.from),
        to: actions.node_name(edge.to),
        weight: edge.weight,
    };
    Type {
        name: &kind.name,
        weight: kind.weight,
        actions: graph.actions().map(|action| actions.name(action)).collect(),
        edges: graph.edges().iter().map(edge).collect(),
    }
}
