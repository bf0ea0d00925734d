use std::fmt::Display;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::FORMAT_VERSION;
use crate::graph::check_weight;
use crate::{ActionId, Actions, BehaviorType, Edge, Error, Graph, MAX_TYPES, Model, Population};

#[derive(Deserialize)]
#[serde(expecting = "a model file")]
struct Version {
    format_version: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File<'a> {
    #[serde(rename = "format_version")]
    _version: u64,
    #[serde(borrow)]
    types: Vec<&'a RawValue>,
    classifier: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a type")]
struct Type<'a> {
    name: String,
    weight: f64,
    actions: Vec<String>,
    #[serde(borrow)]
    edges: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an edge")]
struct NamedEdge {
    // Without `deserialize_with`, a forgotten field would be taken for the start or the end.
    #[serde(deserialize_with = "Option::deserialize")]
    from: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    to: Option<String>,
    weight: f64,
}

impl Population {
    /// Reads and checks the text of a `model.json`. An error names the line at fault.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let source = Source(text.trim_start_matches('\u{feff}'));
        match source.parse::<Version>(source.0)?.format_version {
            FORMAT_VERSION => {}
            0 => return Err(source.fault(source.0, "format versions start at 1")),
            newer => return Err(Error::NewerFormat(newer)),
        }
        let file: File = source.parse(source.0)?;
        if file.types.len() > MAX_TYPES {
            return Err(Error::TypeCount(file.types.len()));
        }
        let listed: Vec<Type> =
            file.types.iter().map(|raw| source.parse(raw.get())).collect::<Result<_, _>>()?;
        let actions = Actions::new(listed.iter().flat_map(|kind| &kind.actions).map(|a| &**a))?;
        let mut types = Vec::new();
        for (kind, raw) in listed.iter().zip(&file.types) {
            let here = |cause| source.fault(raw.get(), format!("type {:?}: {cause}", kind.name));
            let model = Model::new(source.graph(kind, &actions)?, &actions).map_err(here)?;
            let loaded = BehaviorType { name: kind.name.clone(), weight: kind.weight, model };
            loaded.check(&types).map_err(here)?;
            types.push(loaded);
        }
        Ok(Self::new(&actions, types)?.with_classifier(file.classifier))
    }
}

/// The file's text. Parts are parsed from slices of it, so each knows its line.
struct Source<'a>(&'a str);

impl<'a> Source<'a> {
    fn line_of(&self, part: &str) -> usize {
        let offset = part.as_ptr() as usize - self.0.as_ptr() as usize;
        1 + self.0[..offset].matches('\n').count()
    }

    fn fault(&self, part: &str, cause: impl Display) -> Error {
        Error::File { line: self.line_of(part), cause: cause.to_string() }
    }

    fn parse<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, Error> {
        serde_json::from_str(part).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let line = self.line_of(part) + error.line().saturating_sub(1);
            Error::File { line, cause: cause.to_owned() }
        })
    }

    fn graph(&self, kind: &Type<'a>, actions: &Actions) -> Result<Graph, Error> {
        let ids: HashMap<&str, Option<ActionId>> =
            kind.actions.iter().map(|name| (&**name, actions.id(name))).collect();
        let (mut edges, mut seen) = (Vec::new(), HashSet::default());
        for raw in &kind.edges {
            let here =
                |cause: String| self.fault(raw.get(), format!("type {:?}: {cause}", kind.name));
            let node = |name: Option<String>| match name {
                None => Ok(None),
                Some(name) => ids.get(&*name).copied().ok_or_else(|| {
                    here(format!(
                        "unknown action {name:?}; correct it or add it to the type's \"actions\" \
                         (start and end are written null)"
                    ))
                }),
            };
            let NamedEdge { from, to, weight } = self.parse(raw.get())?;
            let (from, to) = (node(from)?, node(to)?);
            check_weight(weight).map_err(|error| here(error.to_string()))?;
            if !seen.insert((from, to)) {
                return Err(here(format!("{} is listed twice; keep one", actions.arrow(from, to))));
            }
            edges.push(Edge { from, to, weight });
        }
        Graph::new(edges)
    }
}
