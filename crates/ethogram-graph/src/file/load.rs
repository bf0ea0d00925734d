use std::fmt::Display;

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::faults::Faults;
use super::{FORMAT_VERSION, version1};
use crate::graph::check_weight;
use crate::sorting::sort_by;
use crate::{
    Actions, Arrivals, BehaviorType, Calendar, Change, Decision, Details, Edge, Ending, Error,
    Graph, Individuals, Input, MAX_TYPES, Model, ModelFault, PlacedBy, Population, Provenance,
    RuleFault, Timing, Waits,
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
    #[serde(borrow)]
    weight: &'a RawValue,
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
    /// names each line at fault.
    ///
    /// ```
    /// let town = ethogram_graph::Population::from_json(include_str!("../../examples/town.json"))?;
    /// assert_eq!(town.shares(), [0.75, 0.25]);
    /// # Ok::<(), ethogram_graph::Error>(())
    /// ```
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let mut faults = Faults::new(text);
        let file = match faults.parse::<Version>(text).map(|own| own.format_version) {
            Some(version @ 1..=FORMAT_VERSION) => faults.parse::<File>(text).zip(Some(version)),
            Some(0) => {
                return Err(Error::File { line: 1, cause: "format versions start at 1".into() });
            }
            Some(newer) => return Err(Error::NewerFormat(newer)),
            None => None,
        };
        let Some((file, version)) = file else { return Err(faults.into_error()) };
        if file.types.len() > MAX_TYPES {
            return Err(Error::TypeCount(file.types.len()));
        }
        let listed = file.types.iter().filter_map(|raw| Some((faults.parse(raw.get())?, *raw)));
        let listed: Vec<(Type, &RawValue)> = listed.collect();
        let actions = Actions::new(listed.iter().flat_map(|own| &own.0.actions).map(|a| &**a))?;
        let (mut types, mut names) = (Vec::new(), Vec::new());
        for (kind, raw) in &listed {
            let weight = faults.parse(kind.weight.get()).unwrap_or(1.0);
            let mut reader = TypeReader::new(kind, raw, &actions, &mut faults);
            if let Err(cause) = BehaviorType::check(&kind.name, weight, names.iter().copied()) {
                reader.fault(raw, cause);
            }
            names.push(&*kind.name);
            let cluster = kind.cluster;
            let loaded = |model| BehaviorType { name: kind.name.clone(), weight, model, cluster };
            types.extend(reader.model(version).map(loaded));
        }
        let arrivals = file.arrivals.and_then(|raw| {
            let arrivals: Arrivals = faults.parse(raw.get())?;
            arrivals.check().map_err(|cause| faults.add(raw.get(), cause)).ok().map(|()| arrivals)
        });
        let stored =
            file.classifier.filter(|_| version == 1).and_then(|raw| faults.parse(raw.get()));
        if !faults.is_empty() {
            return Err(faults.into_error());
        }
        let population = Self::new(&actions, types)?.with_arrivals(arrivals)?;
        if let Some(stored) = stored {
            return version1::migrate(population, stored);
        }
        let File { placed_by, reading, origin, .. } = file;
        let classifier = file.classifier.map(RawValue::to_owned);
        Ok(population.with_provenance(Provenance { placed_by, reading, origin, classifier }))
    }
}

/// Reads one type. A part that is at fault is noted and left out, and the rest is still checked.
struct TypeReader<'a, 'b> {
    kind: &'b Type<'a>,
    raw: &'a RawValue,
    actions: &'b Actions,
    listed: HashSet<&'b str>,
    faults: &'b mut Faults<'a>,
    /// Whether an edge is left out, so that a missing way may be no fault of its own.
    lacks_edges: bool,
}

impl<'a, 'b> TypeReader<'a, 'b> {
    fn new(
        kind: &'b Type<'a>,
        raw: &'a RawValue,
        actions: &'b Actions,
        faults: &'b mut Faults<'a>,
    ) -> Self {
        let listed = kind.actions.iter().map(String::as_str).collect();
        Self { kind, raw, actions, listed, faults, lacks_edges: false }
    }

    fn fault(&mut self, raw: &RawValue, cause: impl Display) {
        self.faults.add(raw.get(), format!("type {:?}: {cause}", self.kind.name));
    }

    fn knows<'n>(&mut self, raw: &RawValue, names: impl Iterator<Item = &'n str>) -> bool {
        let unknown = names.filter(|name| !self.listed.contains(name));
        unknown.map(|name| self.faults.add_unknown(raw.get(), &self.kind.name, name)).count() == 0
    }

    /// The parts that can be read, each with its text.
    fn parts<T: Deserialize<'a>>(
        &mut self,
        raws: &[&'a RawValue],
        names: impl Fn(&T) -> Vec<&str>,
        check: impl Fn(&T) -> Result<(), Error>,
    ) -> (Vec<T>, Vec<&'a RawValue>) {
        let read = |&raw: &&'a RawValue| {
            let part: T = self.faults.parse(raw.get())?;
            self.knows(raw, names(&part).into_iter());
            check(&part).map_err(|cause| self.fault(raw, cause)).ok().map(|()| (part, raw))
        };
        raws.iter().filter_map(read).unzip()
    }

    fn edge(&mut self, raw: &'a RawValue) -> Option<(Edge, Option<Waits>)> {
        let NamedEdge { from, to, weight, mut waits } = self.faults.parse(raw.get())?;
        self.knows(raw, from.iter().chain(&to).map(String::as_str)).then_some(())?;
        check_weight(weight).map_err(|cause| self.fault(raw, cause)).ok()?;
        if let Some(own) = &mut waits {
            sort_by(&mut own.0, |a, b| a.0.total_cmp(&b.0));
            if from.is_none() || to.is_none() || !own.is_valid() {
                self.fault(raw, ModelFault::Waits);
                waits = None;
            }
        }
        Some((Edge { from: self.actions.node(&from)?, to: self.actions.node(&to)?, weight }, waits))
    }

    fn graph(&mut self, details: &mut Details) -> Graph {
        let (mut edges, mut seen) = (Vec::new(), HashSet::default());
        for &raw in &self.kind.edges {
            let Some((edge @ Edge { from, to, weight }, waits)) = self.edge(raw) else {
                self.lacks_edges = true;
                continue;
            };
            if !seen.insert((from, to)) {
                self.fault(
                    raw,
                    format!("{} is listed twice; keep one", self.actions.arrow(from, to)),
                );
            }
            details
                .waits
                .extend(from.action().zip(to.action()).zip(waits).filter(|_| weight > 0.0));
            edges.push(edge);
        }
        Graph::of_valid(edges)
    }

    fn model(mut self, version: u64) -> Option<Model> {
        let kind = self.kind;
        let unless = |is_valid: bool, fault: ModelFault| is_valid.then_some(()).ok_or(fault.into());
        let (inputs, input_texts) = self.parts(
            &kind.inputs,
            |own: &Input| own.changes_at.iter().map(|(name, _)| &**name).collect(),
            |own| own.values.iter().try_for_each(|&(_, weight)| check_weight(weight)),
        );
        let (decisions, decision_texts) =
            self.parts(&kind.decisions, |own: &Decision| own.actions().collect(), |_| Ok(()));
        let (timing, timing_texts) =
            self.parts(&kind.timing, |own: &Timing| own.actions().collect(), |_| Ok(()));
        let (calendars, _) = self.parts(
            &kind.calendars,
            |own: &Calendar| own.names().collect(),
            |own| unless(own.is_valid(), ModelFault::Calendar),
        );
        let (mut individuals, _) = self.parts(
            kind.individuals.as_slice(),
            |own: &Individuals| own.actions().collect(),
            |own| unless(own.is_valid(), ModelFault::Individuals),
        );
        let (lately, _) = self.parts(
            &kind.lately,
            |own: &Change| own.actions().collect(),
            |own| unless(own.is_valid(), ModelFault::Change),
        );
        let lacks_inputs = inputs.len() < kind.inputs.len();
        let input_names: Vec<String> = inputs.iter().map(|own| own.name.clone()).collect();
        let mut details = Details {
            ending: kind.ending.clone(),
            rules_until: kind.rules_until,
            individuals: individuals.pop().unwrap_or_default(),
            inputs,
            decisions,
            timing,
            calendars,
            lately,
            ..Details::default()
        };
        let graph = self.graph(&mut details);
        details.counted = kind.counted || (version == 1 && version1::is_counted(&graph));
        let causes = match Model::checked(graph, details, self.actions) {
            Ok(model) => return Some(model),
            Err(causes) => causes,
        };
        for cause in causes {
            let (raw, fault) = match &cause {
                Error::Decision { index, fault, .. } => (decision_texts[*index], fault),
                Error::Timing { index, fault, .. } => (timing_texts[*index], fault),
                Error::Model(fault @ ModelFault::Input(name)) => {
                    let index = input_names.iter().rposition(|own| own == name);
                    (index.map_or(self.raw, |index| input_texts[index]), fault)
                }
                Error::Model(fault) => (self.raw, fault),
                _ => {
                    self.fault(self.raw, cause);
                    continue;
                }
            };
            let follows_from_another = match fault {
                ModelFault::Rule(_, RuleFault::NoEdge(Some(to)))
                    if !self.listed.contains(&**to) =>
                {
                    true
                }
                ModelFault::NoStart
                | ModelFault::Trap(_)
                | ModelFault::EndlessRules
                | ModelFault::Rule(_, RuleFault::NoEdge(_)) => self.lacks_edges,
                ModelFault::Rule(_, RuleFault::UnknownInput(_)) => lacks_inputs,
                _ => false,
            };
            if !follows_from_another {
                self.fault(raw, cause);
            }
        }
        None
    }
}
