//! An agent as text. All is kept by name, so that it opens in later releases, and in a model that
//! has been edited since.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::owned::{Answers, OwnedAgent};
use super::walk::Walk;
use crate::history::Memory;
use crate::{Actions, Error, Habit, Model, Population, Source};

const FORMAT_VERSION: u64 = 1;

#[derive(Deserialize)]
#[serde(expecting = "a saved agent")]
struct Version {
    agent_version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedAgent {
    agent_version: u64,
    #[serde(rename = "type")]
    kind: String,
    type_draw: Option<f64>,
    seed: u64,
    /// The 32-bit words that the generator has given.
    words_drawn: u64,
    answers: Answers,
    forbidden: Vec<Option<String>>,
    case: SavedWalk,
    before_last_step: Option<SavedWalk>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedWalk {
    at: Option<String>,
    steps: u64,
    history: Memory,
    inputs: BTreeMap<String, Option<String>>,
    /// In waiting and in working.
    slowness: [f64; 2],
    habits: Vec<SavedHabit>,
    rounds: BTreeMap<String, SavedRounds>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedHabit {
    after: Option<String>,
    action: String,
    done: f32,
    expected: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedRounds {
    kept: Memory,
    unrecorded: f64,
    going: bool,
}

impl OwnedAgent {
    /// All that it is, as JSON, with its generator and without its population.
    /// [`Population::restore_agent`] makes an agent of it that goes on exactly as this one would.
    pub fn save(&self) -> String {
        let actions = self.population().actions();
        let save = |walk| SavedWalk::of(walk, self.model(), actions);
        let saved = SavedAgent {
            agent_version: FORMAT_VERSION,
            kind: self.population()[self.kind].name.clone(),
            type_draw: self.type_draw,
            seed: self.seed,
            words_drawn: self.rng.get_word_pos() as u64,
            answers: self.answers.clone(),
            forbidden: self.forbidden.iter().map(|&to| actions.owned_name(to)).collect(),
            case: save(&self.walk),
            before_last_step: self.can_undo.then(|| save(&self.earlier)),
        };
        serde_json::to_string(&saved).expect("an agent is plain data")
    }
}

impl Population {
    /// The agent that [`OwnedAgent::save`] wrote. The model may have been edited since, as long as it
    /// still has the agent's type, its current action and those that it has counted.
    pub fn restore_agent(&self, saved: &str) -> Result<OwnedAgent, Error> {
        let damaged = |error: serde_json::Error| Error::SavedAgent(error.to_string());
        let saved = saved.trim_start_matches('\u{feff}');
        let version = serde_json::from_str::<Version>(saved).map_err(damaged)?.agent_version;
        if version != FORMAT_VERSION {
            return Err(Error::SavedAgent(format!(
                "it has version {version}, and this release reads {FORMAT_VERSION}; upgrade Ethogram"
            )));
        }
        let saved: SavedAgent = serde_json::from_str(saved).map_err(damaged)?;
        let (kind, actions) = (self.find_type(&saved.kind)?, self.actions());
        let rng = ChaCha8Rng::seed_from_u64(saved.seed);
        let mut agent = OwnedAgent::new(self.clone(), kind, saved.answers, saved.seed, rng);
        agent.rng.set_word_pos(saved.words_drawn.into());
        agent.type_draw = saved.type_draw;
        agent.forbidden = saved.forbidden.iter().filter_map(|name| actions.node(name)).collect();
        let model = &self[kind].model;
        saved.case.restore(&mut agent.walk, model, actions)?;
        agent.can_undo = saved
            .before_last_step
            .is_some_and(|earlier| earlier.restore(&mut agent.earlier, model, actions).is_ok());
        Ok(agent)
    }
}

/// `collect` would compile a [sort](crate::sorting) of its own.
fn by_name<T>(named: impl Iterator<Item = (String, T)>) -> BTreeMap<String, T> {
    let mut map = BTreeMap::new();
    map.extend(named);
    map
}

impl SavedWalk {
    fn of(walk: &Walk, model: &Model, actions: &Actions) -> Self {
        let (program, details) = (&model.program, model.details());
        let habits = program.habits.choices.iter().zip(walk.habits.iter().skip(1));
        let habits = habits.filter(|(_, habit)| **habit != Habit::default());
        let habits = habits.map(|(&(after, action), &Habit { done, expected })| SavedHabit {
            after: actions.owned_name(after),
            action: actions.name(action).into(),
            done,
            expected,
        });
        let rounds = details.decisions.iter().zip(&walk.rounds).filter_map(|(decision, set)| {
            let set = set.as_ref()?;
            let (unrecorded, kept) = (set.unrecorded?, Memory::of(&set.kept, program, actions));
            Some((decision.name.clone(), SavedRounds { kept, unrecorded, going: set.going }))
        });
        let inputs = details.inputs.iter().zip(walk.inputs(model));
        Self {
            at: actions.owned_name(program.nodes[walk.state.index()].source),
            steps: walk.steps,
            history: Memory::of(&walk.history, program, actions),
            inputs: by_name(inputs.map(|(own, value)| (own.name.clone(), value.map(Into::into)))),
            slowness: walk.clock.slowness(),
            habits: habits.collect(),
            rounds: by_name(rounds),
        }
    }

    /// `walk` has just begun. What the save does not tell stays as it was drawn.
    fn restore(&self, walk: &mut Walk, model: &Model, actions: &Actions) -> Result<(), Error> {
        let (program, details) = (&model.program, model.details());
        let state =
            actions.node::<Source>(&self.at).and_then(|at| program.questionnaire.state_of(at));
        let state = state.ok_or_else(|| {
            let at = self.at.as_deref().unwrap_or_default();
            Error::SavedAgent(format!("it stands at {at:?}, which its type no longer does"))
        })?;
        if let Some(name) = self.history.lost_count(actions) {
            return Err(Error::SavedAgent(format!(
                "its counts need the action {name:?}, which the model no longer has"
            )));
        } else if !self.is_valid() {
            return Err(Error::SavedAgent("one of its numbers is out of range".into()));
        }
        (walk.state, walk.steps) = (state, self.steps);
        walk.clock.set_slowness(self.slowness);
        self.history.restore(&mut walk.history, program, actions);
        for (index, input) in details.inputs.iter().enumerate() {
            let Some(value) = self.inputs.get(&input.name) else { continue };
            let level = program.inputs[index].levels.of(value.as_deref().unwrap_or(""));
            walk.history.inputs_mut()[index] = level;
            match value {
                Some(value) => walk.tell_input(index, value),
                None => walk.values[index] = None,
            }
        }
        let habits = self.habits.iter().filter_map(|saved| {
            let choice = (actions.node(&saved.after)?, actions.id(&saved.action)?);
            Some((choice, Habit { done: saved.done, expected: saved.expected }))
        });
        let habits: foldhash::HashMap<_, _> = habits.collect();
        for (choice, habit) in program.habits.choices.iter().zip(walk.habits.iter_mut().skip(1)) {
            *habit = habits.get(choice).copied().unwrap_or_default();
        }
        for (decision, set) in details.decisions.iter().zip(&mut walk.rounds) {
            if let Some((saved, set)) = self.rounds.get(&decision.name).zip(set.as_mut()) {
                saved.kept.restore(&mut set.kept, program, actions);
                (set.unrecorded, set.going) = (Some(saved.unrecorded), saved.going);
            }
        }
        Ok(())
    }

    fn is_valid(&self) -> bool {
        let is_count = |count: f64| (0.0..1e15).contains(&count);
        self.history.is_valid()
            && self.slowness.iter().all(|own| own.abs() < 100.0)
            && self
                .habits
                .iter()
                .all(|own| is_count(own.done.into()) && is_count(own.expected.into()))
            && self.rounds.values().all(|own| own.kept.is_valid() && is_count(own.unrecorded))
    }
}
