use ethogram::graph::{OwnedAgent, Step};
use pyo3::prelude::*;

use crate::errors::Failure;

#[pyclass(module = "ethogram._native")]
pub(crate) struct Agent(pub(crate) OwnedAgent);

/// The fields of `ethogram.Step`.
type Fields<'a> = (&'a str, f64, f64, f64);

impl Agent {
    fn fields(&self, step: Step) -> Fields<'_> {
        (self.0.population().actions().name(step.action), step.wait, step.duration, step.start)
    }
}

#[pymethods]
impl Agent {
    fn step(&mut self) -> Result<Option<Fields<'_>>, Failure> {
        Ok(self.0.step().map_err(Failure::of_step)?.map(|step| self.fields(step)))
    }

    fn tell(
        &mut self,
        action: &str,
        start: Option<f64>,
        duration: Option<f64>,
    ) -> Result<Fields<'_>, Failure> {
        let step = self.0.tell(action, start, duration).map_err(Failure::setting)?;
        Ok(self.fields(step))
    }

    fn undo(&mut self) -> Result<(), Failure> {
        self.0.undo().map_err(Failure::setting)
    }

    fn restart(&mut self) {
        self.0.restart();
    }

    fn chances(&self) -> Vec<(Option<&str>, f64)> {
        let actions = self.0.population().actions();
        self.0.chances().into_iter().map(|(to, chance)| (actions.node_name(to), chance)).collect()
    }

    fn forbid(&mut self, action: Option<&str>) -> Result<(), Failure> {
        self.0.forbid(action).map_err(Failure::setting)
    }

    fn allow(&mut self, action: Option<&str>) -> Result<(), Failure> {
        self.0.allow(action).map_err(Failure::setting)
    }

    fn set_input(&mut self, name: &str, value: Option<&str>) -> Result<(), Failure> {
        self.0.set_input(name, value).map_err(Failure::setting)
    }

    fn input(&self, name: &str) -> Result<Option<&str>, Failure> {
        self.0.input(name).map_err(Failure::setting)
    }

    fn set_rounds(&mut self, decision: &str, rounds: Option<u32>) -> Result<(), Failure> {
        self.0.set_rounds(decision, rounds).map_err(Failure::setting)
    }

    fn set_arrival(&mut self, time: &str) -> Result<(), Failure> {
        self.0.set_arrival(time).map_err(Failure::setting)
    }

    fn type_name(&self) -> &str {
        &self.0.population()[self.0.type_id()].name
    }

    fn decision(&self) -> Option<&str> {
        self.0.decision().map(|decision| &*decision.name)
    }

    fn save(&self) -> String {
        self.0.save()
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }
}
