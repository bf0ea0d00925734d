use std::collections::BTreeMap;

use ethogram_graph::{Actions, BehaviorType, Condition, Details, Population, Timed};

use super::{EditFault, Edits};
use crate::Error;

/// From the names before an edit to those after it.
pub(super) struct Names<'a> {
    original: &'a Population,
    actions: BTreeMap<String, String>,
    types: BTreeMap<String, String>,
}

impl<'a> Names<'a> {
    fn of(original: &'a Population, pairs: &[(String, String)]) -> Result<Self, Error> {
        let mut names = Self { original, actions: BTreeMap::new(), types: BTreeMap::new() };
        let action =
            |name: &str| Some(original.actions().name(original.actions().find(name).ok()?));
        let kind = |name: &str| Some(&*original[original.find_type(name).ok()?].name);
        for (old, new) in pairs {
            let is_exact = |found: &&str| found == old;
            let exact = (action(old).filter(is_exact), kind(old).filter(is_exact));
            let marked = |mark| old.strip_prefix(mark);
            let found = match exact {
                (None, None) => {
                    (action(marked("action:").unwrap_or(old)), kind(marked("type:").unwrap_or(old)))
                }
                exact => exact,
            };
            let (known, name) = match found {
                (Some(name), None) => (&mut names.actions, name),
                (None, Some(name)) => (&mut names.types, name),
                (None, None) => return Err(EditFault::UnknownName(old.clone()).into()),
                _ => return Err(EditFault::AmbiguousName(old.clone()).into()),
            };
            if new.trim().is_empty() {
                return Err(EditFault::EmptyName(old.clone()).into());
            } else if known.insert(name.into(), new.clone()).is_some() {
                return Err(EditFault::Twice(old.clone()).into());
            }
        }
        Ok(names)
    }

    /// An old name wins over a new one.
    pub(super) fn of_type(&self, name: &str) -> Result<String, Error> {
        if self.original.type_named(name).is_none() && self.types.values().any(|new| new == name) {
            return Ok(name.into());
        }
        let old = &self.original[self.original.find_type(name)?].name;
        Ok(self.types.get(old).unwrap_or(old).clone())
    }

    pub(super) fn of_action(&self, name: &str) -> String {
        self.actions.get(name).map_or(name, |new| new).into()
    }

    pub(super) fn pairs(&self) -> Vec<(String, String)> {
        self.types.clone().into_iter().chain(self.actions.clone()).collect()
    }
}

pub(super) fn apply<'a>(
    original: &'a Population,
    edits: &Edits,
) -> Result<(Population, Names<'a>), Error> {
    let names = Names::of(original, &edits.rename)?;
    if edits.rename.is_empty() {
        return Ok((original.clone(), names));
    }
    let only = edits.only_type.as_deref().map(|name| names.of_type(name)).transpose()?;
    let old = original.actions();
    let actions = Actions::new(old.names().chain(names.actions.values().map(|new| &**new)))?;
    let renamed = |kind: &BehaviorType| {
        let name = names.of_type(&kind.name)?;
        let is_meant = only.as_ref().is_none_or(|only| *only == name);
        let new = |name: &str| if is_meant { names.of_action(name) } else { name.into() };
        let own: Vec<&str> = kind.model.graph().actions().map(|action| old.name(action)).collect();
        let mut taken = std::collections::BTreeSet::new();
        if let Some(twice) =
            own.iter().map(|name| new(name)).find(|name| !taken.insert(name.clone()))
        {
            return Err(EditFault::NameTaken(twice).into());
        }
        if let Some(lacking) = names.actions.keys().find(|old| !own.contains(&old.as_str()))
            && only.as_ref() == Some(&name)
        {
            return Err(EditFault::NotDone { kind: name, action: lacking.clone() }.into());
        }
        let ids: Vec<_> = old.names().map(|name| actions.id(&new(name))).collect();
        let model =
            kind.model.renumbered(&ids, &actions, |details| rename_actions(details, new))?;
        Ok(BehaviorType { name, model, ..kind.clone() })
    };
    let types = original.types().iter().map(renamed).collect::<Result<_, Error>>()?;
    Ok((original.with_types(&actions, types)?, names))
}

fn rename_actions(details: &mut Details, new: impl Fn(&str) -> String) {
    let Details { decisions, inputs, timing, calendars, individuals, lately, .. } = details;
    let mut names: Vec<&mut String> = Vec::new();
    let mut conditions: Vec<&mut Condition> = Vec::new();
    for decision in decisions {
        if let Some(at) =
            decision.at.as_deref().filter(|&at| decision.name.strip_prefix("after ") == Some(at))
        {
            decision.name = format!("after {}", new(at));
        }
        names.extend(&mut decision.at);
        names.extend(decision.baseline.iter_mut().flat_map(|next| &mut next.to));
        names.extend(
            decision.rounds.iter_mut().flat_map(|own| own.again.iter_mut().chain(&mut own.since)),
        );
        for rule in &mut decision.rules {
            names.extend(rule.next.iter_mut().flat_map(|next| &mut next.to));
            conditions.extend(&mut rule.when);
        }
    }
    for timing in timing {
        match &mut timing.of {
            Timed::Wait { from, to } => names.extend([from, to]),
            Timed::Duration(action) => names.push(action),
        }
        conditions.extend(timing.rules.iter_mut().flat_map(|rule| &mut rule.when));
    }
    for condition in conditions {
        match condition {
            Condition::Before { action, .. } => names.extend(action),
            Condition::Count { action, since, .. } => {
                names.extend(since.iter_mut().chain([action]))
            }
            _ => {}
        }
    }
    for calendar in calendars {
        names.extend(calendar.actions.iter_mut().flatten());
        names.extend(calendar.edges.iter_mut().flat_map(|(from, to)| [from, to]));
    }
    names.extend(inputs.iter_mut().flat_map(|input| &mut input.changes_at).map(|(name, _)| name));
    names.extend(lately.iter_mut().flat_map(|change| change.from.iter_mut().chain(&mut change.to)));
    names.into_iter().for_each(|name| *name = new(name));
    for habits in [&mut individuals.habits_of, &mut individuals.habits_after] {
        *habits = habits.iter().map(|(name, &strength)| (new(name), strength)).collect();
    }
}
