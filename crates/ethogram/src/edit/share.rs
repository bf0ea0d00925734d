use ethogram_graph::Population;

use super::{EditFault, rounded};
use crate::Error;

/// The weights keep their sum, which is the number of cases in a fitted population.
pub(super) fn with_shares(
    population: Population,
    shares: &[(String, f64)],
) -> Result<Population, Error> {
    if shares.is_empty() {
        return Ok(population);
    }
    let types = population.types();
    let mut given = vec![None; types.len()];
    for (name, share) in shares {
        if given[population.find_type(name)?.index()].replace(*share).is_some() {
            return Err(EditFault::Twice(name.clone()).into());
        }
    }
    let sum: f64 = given.iter().flatten().sum();
    let total: f64 = types.iter().map(|kind| kind.weight).sum();
    let others: f64 =
        types.iter().zip(&given).filter(|own| own.1.is_none()).map(|own| own.0.weight).sum();
    let names_all = !given.contains(&None);
    if given.iter().flatten().any(|&share| share < 0.0)
        || !sum.is_finite()
        || (!names_all && sum > 1.0 + 1e-9)
    {
        return Err(EditFault::Shares(rounded(sum)).into());
    } else if !names_all && others == 0.0 && sum < 1.0 - 1e-9 {
        return Err(EditFault::NoRest.into());
    }
    let whole = if names_all { sum.max(f64::MIN_POSITIVE) } else { 1.0 };
    Ok(population.edited(|types| {
        for (kind, share) in types.iter_mut().zip(given) {
            let rest = (1.0 - sum).max(0.0) * kind.weight / others.max(f64::MIN_POSITIVE);
            kind.weight = rounded(total * share.map_or(rest, |share| share / whole));
        }
    })?)
}
