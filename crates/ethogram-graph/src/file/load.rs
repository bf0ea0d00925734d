use std::fmt::Display;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{FORMAT_VERSION, version1};
use crate::graph::check_weight;
use crate::{
    ActionId, Actions, BehaviorType, Calendar, Change, Decision, Details, Edge, Ending, Error,
    Graph, Input, MAX_TYPES, Model, ModelFault, PlacedBy, Population, Provenance, Timing, Waits,
};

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
    #[serde(borrow)]
    arrivals: Option<&'a RawValue>,
    #[serde(default)]
    placed_by: PlacedBy,
    origin: Option<Box<RawValue>>,
    #[serde(borrow)]
    classifier: Option<&'a RawValue>,
    reading: Option<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a type")]
struct Type<'a> {
    name: String,
    weight: f64,
    cluster: Option<u32>,
    #[serde(default)]
    counted: bool,
    actions: Vec<String>,
    #[serde(borrow)]
    edges: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    decisions: Vec<&'a RawValue>,
    rules_until: Option<u32>,
    #[serde(borrow, default)]
    inputs: Vec<&'a RawValue>,
    #[serde(default)]
    ending: Vec<Ending>,
    #[serde(borrow, default)]
    timing: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    calendars: Vec<&'a RawValue>,
    #[serde(borrow)]
    individuals: Option<&'a RawValue>,
    #[serde(borrow, default)]
    lately: Vec<&'a RawValue>,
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
    waits: Option<Waits>,
}

impl Population {
    /// Reads and checks the text of a `model.json`, of this or any earlier format version. An error
    /// names the line at fault.
    ///
    /// ```
    /// let town = ethogram_graph::Population::from_json(include_str!("../../examples/town.json"))?;
    /// assert_eq!(town.shares(), [0.75, 0.25]);
    /// # Ok::<(), ethogram_graph::Error>(())
    /// ```
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let text = Text(text.trim_start_matches('\u{feff}'));
        let version = text.parse::<Version>(text.0)?.format_version;
        match version {
            1..=FORMAT_VERSION => {}
            0 => return Err(text.fault(text.0, "format versions start at 1")),
            newer => return Err(Error::NewerFormat(newer)),
        }
        let file: File = text.parse(text.0)?;
        if file.types.len() > MAX_TYPES {
            return Err(Error::TypeCount(file.types.len()));
        }
        let listed: Vec<Type> =
            file.types.iter().map(|raw| text.parse(raw.get())).collect::<Result<_, _>>()?;
        let actions = Actions::new(listed.iter().flat_map(|kind| &kind.actions).map(|a| &**a))?;
        let mut types = Vec::new();
        for (kind, raw) in listed.iter().zip(&file.types) {
            let here = |cause: Error| {
                let place = match cause {
                    Error::Decision { index, .. } => kind.decisions[index],
                    Error::Timing { index, .. } => kind.timing[index],
                    Error::Model(ModelFault::Individuals) => kind.individuals.unwrap_or(raw),
                    _ => raw,
                };
                text.fault(place.get(), format!("type {:?}: {cause}", kind.name))
            };
            let (graph, mut details) = text.parts(kind, &actions)?;
            details.counted |= version == 1 && version1::is_counted(&graph);
            let model = Model::with_details(graph, details, &actions).map_err(here)?;
            let loaded = BehaviorType {
                name: kind.name.clone(),
                weight: kind.weight,
                model,
                cluster: kind.cluster,
            };
            loaded.check(&types).map_err(here)?;
            types.push(loaded);
        }
        let mut population = Self::new(&actions, types)?;
        if let Some(raw) = file.arrivals {
            let arrivals = Some(text.parse(raw.get())?);
            population =
                population.with_arrivals(arrivals).map_err(|cause| text.fault(raw.get(), cause))?;
        }
        if let (1, Some(stored)) = (version, file.classifier) {
            return version1::migrate(population, text.parse(stored.get())?);
        }
        let File { placed_by, reading, origin, .. } = file;
        let classifier = file.classifier.map(RawValue::to_owned);
        Ok(population.with_provenance(Provenance { placed_by, reading, origin, classifier }))
    }
}

/// The file's text. Parts are parsed from slices of it, so each knows its line.
struct Text<'a>(&'a str);

impl<'a> Text<'a> {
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
            Error::File {
                line,
                cause: cause.replace("a tuple of size 2", "a pair such as [60, 1]"),
            }
        })
    }

    fn parts(&self, kind: &Type<'a>, actions: &Actions) -> Result<(Graph, Details), Error> {
        let ids: HashMap<&str, Option<ActionId>> =
            kind.actions.iter().map(|name| (&**name, actions.id(name))).collect();
        let fault = |raw: &RawValue, cause: &dyn Display| {
            self.fault(raw.get(), format!("type {:?}: {cause}", kind.name))
        };
        let node = |raw: &RawValue, name: &str| {
            let advice =
                "correct it or add it to the type's \"actions\" (start and end are written null)";
            ids.get(name)
                .copied()
                .ok_or_else(|| fault(raw, &format!("unknown action {name:?}; {advice}")))
        };
        let mut details = Details {
            counted: kind.counted,
            ending: kind.ending.clone(),
            rules_until: kind.rules_until,
            ..Details::default()
        };
        let (mut edges, mut seen) = (Vec::new(), HashSet::default());
        for raw in &kind.edges {
            let NamedEdge { from, to, weight, mut waits } = self.parse(raw.get())?;
            let [from, to] = [from, to].map(|name| name.map_or(Ok(None), |name| node(raw, &name)));
            let (from, to) = (from?, to?);
            if let Some(waits) = &mut waits {
                waits.0.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
            check_weight(weight).map_err(|error| fault(raw, &error))?;
            if !seen.insert((from, to)) {
                return Err(fault(
                    raw,
                    &format!("{} is listed twice; keep one", actions.arrow(from.into(), to.into())),
                ));
            }
            match (from.zip(to), waits) {
                (_, None) => {}
                (Some(edge), Some(waits)) if waits.is_valid() => {
                    details.waits.extend((weight > 0.0).then_some((edge, waits)))
                }
                _ => return Err(fault(raw, &ModelFault::Waits)),
            }
            edges.push(Edge { from: from.into(), to: to.into(), weight });
        }
        for raw in &kind.inputs {
            let input: Input = self.parse(raw.get())?;
            input.changes_at.iter().try_for_each(|(name, _)| node(raw, name).map(drop))?;
            input
                .values
                .iter()
                .try_for_each(|&(_, weight)| check_weight(weight))
                .map_err(|error| fault(raw, &error))?;
            details.inputs.push(input);
        }
        for raw in &kind.decisions {
            let decision: Decision = self.parse(raw.get())?;
            decision.actions().try_for_each(|name| node(raw, name).map(drop))?;
            details.decisions.push(decision);
        }
        for raw in &kind.timing {
            let timing: Timing = self.parse(raw.get())?;
            timing.actions().try_for_each(|name| node(raw, name).map(drop))?;
            details.timing.push(timing);
        }
        for raw in &kind.calendars {
            let calendar: Calendar = self.parse(raw.get())?;
            calendar.names().try_for_each(|name| node(raw, name).map(drop))?;
            if !calendar.is_valid() {
                return Err(fault(raw, &ModelFault::Calendar));
            }
            details.calendars.push(calendar);
        }
        if let Some(raw) = kind.individuals {
            details.individuals = self.parse(raw.get())?;
            details.individuals.actions().try_for_each(|name| node(raw, name).map(drop))?;
        }
        for raw in &kind.lately {
            let change: Change = self.parse(raw.get())?;
            change.actions().try_for_each(|name| node(raw, name).map(drop))?;
            if !change.is_valid() {
                return Err(fault(raw, &ModelFault::Change));
            }
            details.lately.push(change);
        }
        Ok((Graph::new(edges)?, details))
    }
}
