//! A population and its names.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use ethogram_graph::Population;

use crate::boundary::{EthogramStatus, Failure, c_text, given, guarded, text};

/// The types of a `model.json`, with their models.
pub struct EthogramPopulation {
    pub(crate) population: Population,
    pub(crate) names: Arc<Names>,
}

/// Agents keep them alive, so that a population may be freed first.
pub(crate) struct Names {
    pub(crate) actions: Vec<CString>,
    pub(crate) types: Vec<CString>,
}

/// Reads the text of a `model.json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_population_load(
    json: *const c_char,
    population: Option<&mut MaybeUninit<*mut EthogramPopulation>>,
) -> EthogramStatus {
    guarded(|| {
        let out = given(population, "population")?.write(std::ptr::null_mut());
        let population = Population::from_json(unsafe { text(json, "json") }?)
            .map_err(|error| Failure(EthogramStatus::BadModel, error.to_string()))?;
        let names = Arc::new(Names {
            actions: population.actions().names().map(c_text).collect(),
            types: population.types().iter().map(|kind| c_text(&kind.name)).collect(),
        });
        *out = Box::into_raw(Box::new(EthogramPopulation { population, names }));
        Ok(())
    })
}

/// Frees a population, or does nothing with NULL. Its agents live on.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_population_free(population: Option<Box<EthogramPopulation>>) {
    drop(population);
}

/// The name of the action with this index, from 0; NULL past the last. Like all names of actions and
/// types, it is valid for as long as the population or any of its agents is.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_action_name(
    population: Option<&EthogramPopulation>,
    index: u32,
) -> *const c_char {
    name_at(population.map(|own| &own.names.actions), index)
}

/// The name of the type with this index, from 0; NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_type_name(
    population: Option<&EthogramPopulation>,
    index: u32,
) -> *const c_char {
    name_at(population.map(|own| &own.names.types), index)
}

fn name_at(names: Option<&Vec<CString>>, index: u32) -> *const c_char {
    names.and_then(|names| names.get(index as usize)).map_or(std::ptr::null(), |name| name.as_ptr())
}
