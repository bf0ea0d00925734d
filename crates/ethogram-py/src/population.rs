use std::path::PathBuf;
use std::sync::OnceLock;

use arrow_array::RecordBatch;
use arrow_pyarrow::PyArrowType;
use ethogram::classify::Origin;
use ethogram::graph::BehaviorType;
use ethogram::magic::Tally;
use ethogram::output::{Staging, write_file};
use ethogram::synth::Simulation;
use ethogram::{
    Assignments, Edits, ForecastSettings, Forecaster, InWords, LiveCase, Method, Settings,
};
use pyo3::prelude::*;
use serde_json::json;

use crate::advice::worded;
use crate::agent::Agent;
use crate::errors::Failure;
use crate::log::Log;
use crate::{json, tables, work};

#[pyclass(frozen, module = "ethogram._native")]
pub(crate) struct Population(pub(crate) ethogram::Population, OnceLock<Forecaster>);

impl From<ethogram::Population> for Population {
    fn from(population: ethogram::Population) -> Self {
        Self(population, OnceLock::new())
    }
}

impl Population {
    /// It is kept, since its first forecast prepares all later ones.
    fn forecaster(&self) -> &Forecaster {
        self.1.get_or_init(|| Forecaster::new(&self.0))
    }
}

/// The keyword arguments of `predict`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Live {
    actions: Vec<String>,
    times: Vec<String>,
    as_of: Option<String>,
    open: bool,
    inputs: Vec<(String, String)>,
    outcomes: Vec<String>,
}

/// The keyword arguments of `edit`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Changes {
    rename: Vec<(String, String)>,
    remove: Vec<String>,
    merge: Vec<Vec<String>>,
    share: Vec<(String, f64)>,
    scale: Vec<(String, f64)>,
    only_type: Option<String>,
}

/// A log with its cases' types.
#[pyclass(frozen, module = "ethogram._native")]
pub(crate) struct Assigned {
    population: Py<Population>,
    log: Py<Log>,
    assignments: Assignments,
    #[pyo3(get)]
    notes: Vec<String>,
}

#[pyfunction]
pub(crate) fn fit(
    py: Python,
    log: Py<Log>,
    method: (String, Option<usize>, Option<f64>, bool),
    rules: Option<usize>,
    seed: u64,
    threads: Option<usize>,
) -> PyResult<(Py<Population>, Assigned, String)> {
    let (method, types, bandwidth, pace) = method;
    let fit = work::run(py, threads, |progress| {
        let method = Method::named(&method, types, bandwidth)?;
        let settings =
            Settings { method: if pace { method } else { method.without_timing() }, seed };
        Ok(ethogram::fit_with_budget(&log.get().log.observations, &settings, rules, progress)?)
    })?;
    let population = Py::new(py, Population::from(fit.population))?;
    Ok((
        population.clone_ref(py),
        Assigned { population, log, assignments: fit.assignments, notes: worded(&fit.warnings) },
        json(&fit.budget),
    ))
}

#[pyfunction]
pub(crate) fn load(py: Python, path: PathBuf) -> Result<Population, Failure> {
    py.detach(|| Ok(ethogram::load(path)?.into()))
}

#[pymethods]
impl Population {
    #[new]
    fn from_json(py: Python, text: &str) -> Result<Self, Failure> {
        py.detach(|| Ok(ethogram::Population::from_json(text)?.into()))
    }

    fn to_json(&self, py: Python) -> String {
        py.detach(|| self.0.to_json())
    }

    fn idle_rules(&self) -> Vec<String> {
        worded(&ethogram::idle_rules(&self.0))
    }

    fn agent(&self, type_name: Option<&str>, seed: u64) -> Result<Agent, Failure> {
        self.0.agent(type_name, seed).map(Agent).map_err(Failure::setting)
    }

    fn restore_agent(&self, saved: &str) -> Result<Agent, Failure> {
        Ok(Agent(self.0.restore_agent(saved)?))
    }

    /// The new population, and the effect as JSON and in words.
    fn edit(
        &self,
        py: Python,
        changes: Changes,
        threads: Option<usize>,
    ) -> PyResult<(Self, String, String)> {
        let Changes { rename, remove, merge, share, scale, only_type } = changes;
        let edits = Edits { rename, remove, merge, share, scale, only_type };
        work::run(py, threads, |progress| {
            let edited = ethogram::edit(&self.0, &edits, progress).map_err(Failure::setting)?;
            Ok((edited.population.into(), json(&edited.effect), edited.effect.to_string()))
        })
    }

    fn evidence(&self) -> String {
        json(&Origin::of(&self.0).and_then(|origin| origin.evidence))
    }

    fn types(&self, py: Python) -> String {
        let stability = Origin::of(&self.0).map(|origin| origin.stability).unwrap_or_default();
        let actions = self.0.actions();
        let describe = |(kind, share): (&BehaviorType, f64)| {
            let edges = kind.model.graph().probabilities();
            let edges = edges.map(|(edge, chance)| {
                (actions.node_name(edge.from), actions.node_name(edge.to), edge.weight, chance)
            });
            let decisions = kind.model.effective_decisions(actions).into_iter().map(|decision| {
                let rules = decision.rules.iter().map(|rule| InWords(rule).to_string());
                (decision.name.clone(), rules.collect::<Vec<_>>())
            });
            let (edges, decisions): (Vec<_>, Vec<_>) = (edges.collect(), decisions.collect());
            json!({"name": kind.name, "share": share, "weight": kind.weight, "stability": stability.get(&kind.name), "edges": edges, "decisions": decisions})
        };
        py.detach(|| {
            json(&self.0.types().iter().zip(self.0.shares()).map(describe).collect::<Vec<_>>())
        })
    }

    fn shares(&self) -> Vec<(String, f64)> {
        self.0.types().iter().map(|kind| kind.name.clone()).zip(self.0.shares()).collect()
    }

    fn svg(&self, py: Python, names: Vec<String>) -> String {
        py.detach(|| ethogram::to_svg(&self.0, |kind| names.contains(&kind.name)))
    }

    fn assign(
        population: Py<Self>,
        py: Python,
        log: Py<Log>,
        threads: Option<usize>,
    ) -> PyResult<Assigned> {
        let assignments = work::run(py, threads, |progress| {
            Ok(ethogram::assign(&population.get().0, &log.get().log.observations, progress)?)
        })?;
        Ok(Assigned { population, log, notes: worded(&assignments.warnings), assignments })
    }

    fn predict(&self, py: Python, case: Live) -> Result<(String, Vec<String>), Failure> {
        let Live { actions, times, as_of, open, inputs, outcomes } = case;
        py.detach(|| {
            let case = LiveCase { actions, times, as_of, open, inputs, outcomes };
            let prediction = ethogram::predict_case(self.forecaster(), &case)?;
            Ok((json(&prediction), worded(&prediction.warnings)))
        })
    }

    /// The names of the columns of numbers that follow `next` in a forecast.
    fn forecast_figures(
        &self,
        outcomes: Vec<String>,
        each_step: bool,
    ) -> Result<Vec<String>, Failure> {
        Ok(ForecastSettings { outcomes, each_step }.figure_names(&self.0)?)
    }

    fn forecast(
        &self,
        py: Python,
        log: &Log,
        outcomes: Vec<String>,
        each_step: bool,
        threads: Option<usize>,
    ) -> PyResult<(PyArrowType<RecordBatch>, Vec<String>)> {
        let (observations, settings) =
            (&log.log.observations, ForecastSettings { outcomes, each_step });
        work::run(py, threads, |progress| {
            let forecasts =
                ethogram::forecast(self.forecaster(), observations, &settings, progress)?;
            let names = settings.figure_names(&self.0)?;
            let table = tables::forecasts(&self.0, observations, &forecasts.all(progress)?, &names);
            Ok((PyArrowType(table), worded(&forecasts.warnings)))
        })
    }

    fn simulate(
        &self,
        py: Python,
        cases: (usize, Option<Py<Log>>),
        mix: Option<Vec<(String, f64)>>,
        answers: Vec<(String, String)>,
        arrivals: (Option<String>, Option<String>, Option<f64>),
        seed: u64,
    ) -> PyResult<(PyArrowType<RecordBatch>, Vec<String>)> {
        let (count, running) = cases;
        let (start, until, rate) = arrivals;
        work::run(py, Some(1), |progress| {
            let running = running.as_ref().map(|log| &log.get().log.observations);
            let mut simulation = match running {
                Some(log) => Simulation::new(self.forecaster().population()).continuing(log),
                None => Simulation::new(&self.0),
            };
            if let Some(mix) = &mix {
                simulation = simulation.mix(mix.iter().map(|(name, weight)| (&**name, *weight)))?;
            }
            simulation = start.iter().try_fold(simulation, |own, time| own.start(time))?;
            simulation = until.iter().try_fold(simulation, |own, time| own.until(time))?;
            simulation = rate.into_iter().try_fold(simulation, Simulation::rate)?;
            for (name, value) in &answers {
                simulation = simulation.set(name, value)?;
            }
            let events = tables::events(&simulation.run(count, seed, progress)?, running.is_none());
            let warnings = running.map_or(Vec::new(), |log| ethogram::mismatches(&self.0, log));
            Ok((PyArrowType(events), worded(&warnings)))
        })
    }

    fn check(&self, py: Python, log: &Log, seed: u64, threads: Option<usize>) -> PyResult<String> {
        work::run(py, threads, |progress| {
            Ok(json(&ethogram::check(&self.0, &log.log.observations, seed, progress)?))
        })
    }

    fn check_holdout(
        &self,
        py: Python,
        log: &Log,
        seed: u64,
        threads: Option<usize>,
    ) -> PyResult<String> {
        let settings =
            Settings { method: Method::Mixture { types: Some(self.0.types().len()) }, seed };
        work::run(py, threads, |progress| {
            Ok(json(&ethogram::check_holdout(&log.log.observations, &settings, progress)?))
        })
    }

    /// For each type.
    fn time_use(&self, py: Python) -> PyResult<String> {
        work::run(py, Some(1), |progress| {
            let summary = |kind: &BehaviorType| {
                ethogram::synth::ModelSummary::of(&kind.model, self.0.actions(), progress)
            };
            let all = self.0.types().iter().map(|kind| summary(kind).map(|own| own.time));
            Ok(json(&all.collect::<Result<Vec<_>, _>>()?))
        })
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> Result<(), Failure> {
        py.detach(|| Ok(write_file(&path, force, |out| self.0.write_json(out))?))
    }

    fn tally(
        &self,
        py: Python,
        log: &Log,
        threads: Option<usize>,
    ) -> PyResult<PyArrowType<RecordBatch>> {
        work::run(py, threads, |progress| {
            let tally = ethogram::tally(&self.0, &log.log.observations, progress)?;
            Ok(PyArrowType(tables::counts(&tally)))
        })
    }

    fn recount(&self, py: Python, keys: Vec<String>, counts: Vec<u64>) -> PyResult<Self> {
        work::run(py, Some(1), |_| {
            let mut total = Tally::default();
            keys.iter().zip(counts).try_for_each(|(key, count)| total.add(key, count))?;
            Ok(ethogram::recount(&self.0, &total)?.into())
        })
    }
}

impl Assigned {
    fn parts(&self) -> (&ethogram::Population, &ethogram::log::Log) {
        (&self.population.get().0, &self.log.get().log)
    }
}

#[pymethods]
impl Assigned {
    fn table(&self, py: Python) -> PyArrowType<RecordBatch> {
        let (population, log) = self.parts();
        py.detach(|| {
            PyArrowType(tables::assignments(population, &log.observations, &self.assignments))
        })
    }

    fn chances(&self, py: Python, threads: Option<usize>) -> PyResult<PyArrowType<RecordBatch>> {
        let (population, log) = self.parts();
        work::run(py, threads, |progress| {
            let chances = ethogram::chances(population, &log.observations, progress)?;
            Ok(PyArrowType(tables::chances(population, &log.observations, &chances)))
        })
    }

    fn overview(&self, py: Python, threads: Option<usize>) -> PyResult<String> {
        let (population, log) = self.parts();
        work::run(py, threads, |_| {
            Ok(json(&ethogram::overview(population, &log.observations, &self.assignments)))
        })
    }

    /// The page, which is also written if there is a path.
    fn report(
        &self,
        py: Python,
        path: Option<PathBuf>,
        cases: &str,
        force: bool,
        threads: Option<usize>,
    ) -> PyResult<String> {
        let (population, log) = self.parts();
        let (held, command) = (
            cases.parse().map_err(Failure::setting)?,
            format!("population.report(cases={cases:?})"),
        );
        work::run(py, threads, |progress| {
            let staging = path.map(|path| Staging::for_file(&path, force)).transpose()?;
            let page =
                ethogram::report(population, log, &self.assignments, held, &command, progress)?;
            if let Some(mut staging) = staging {
                staging.write(0, |out| out.write_all(page.as_bytes()))?;
                staging.commit()?;
            }
            Ok(page)
        })
    }

    fn save(&self, py: Python, folder: PathBuf, force: bool) -> Result<(), Failure> {
        let (population, log) = self.parts();
        py.detach(|| {
            let mut staging = Staging::new(&folder, &ethogram::output::FIT_FILES, force)?;
            staging.write(0, |out| population.write_json(out))?;
            staging
                .write(1, |out| self.assignments.write_csv(population, &log.observations, out))?;
            Ok(staging.commit()?)
        })
    }
}
