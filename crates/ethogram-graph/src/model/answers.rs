//! Finds what a caller's answer is about.

use super::Model;
use crate::Error;

impl Model {
    /// The position of an input, and the level of a value that it can have.
    pub(crate) fn input_level(
        &self,
        name: &str,
        value: Option<&str>,
    ) -> Result<(usize, Option<f64>), Error> {
        let inputs = &self.details.inputs;
        let index = inputs.iter().position(|input| input.name == name);
        let index = index.ok_or_else(|| Error::NoSuchAnswer(name.to_owned()))?;
        let Some(value) = value else { return Ok((index, None)) };
        let level = self.program.inputs[index].levels.of(value);
        let values = || inputs[index].values.iter().map(|(known, _)| known);
        if !level.is_finite() && !values().any(|known| known == value) {
            let known =
                if inputs[index].numeric { Vec::new() } else { values().cloned().collect() };
            return Err(Error::InputValue { input: name.into(), value: value.into(), known });
        }
        Ok((index, Some(level)))
    }

    /// The position of a decision point whose rounds can be set, by its name or its action.
    pub(crate) fn cycle_named(&self, name: &str) -> Result<usize, Error> {
        let cycles = || {
            let all = self.details.decisions.iter().enumerate();
            all.filter(|&(index, _)| self.program.cycles[index].is_some())
        };
        let by_action = || cycles().find(|(_, own)| own.at.as_deref() == Some(name));
        let found = cycles().find(|(_, own)| own.name == name).or_else(by_action);
        found.map(|(index, _)| index).ok_or_else(|| Error::NoSuchAnswer(name.to_owned()))
    }
}
