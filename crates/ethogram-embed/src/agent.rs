//! An agent and its steps.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use ethogram_graph::{ActionId, OwnedAgent, Population, Step};

use crate::boundary::{EthogramStatus, Failure, Out, c_text, given, guarded, optional_text, text};
use crate::population::{EthogramPopulation, Names};

/// One individual, with random numbers of its own.
pub struct EthogramAgent {
    agent: OwnedAgent,
    names: Arc<Names>,
    /// What the caller was last lent.
    lent_text: CString,
    lent_chances: Vec<EthogramChance>,
}

/// An action with its times in seconds. They are 0 where the model has none.
#[repr(C)]
pub struct EthogramStep {
    /// The time before it in which nothing is done.
    wait: f64,
    /// The time that it takes.
    duration: f64,
    /// When it starts, counted from the beginning of the case.
    start: f64,
    /// Its index for `ethogram_action_name`.
    index: u32,
    /// Its name.
    action: *const c_char,
}

/// One way on.
#[repr(C)]
pub struct EthogramChance {
    /// From 0 to 1.
    chance: f64,
    /// Its name, or NULL for the end.
    action: *const c_char,
}

impl EthogramAgent {
    fn name(&self, action: ActionId) -> *const c_char {
        self.names.actions[action.index()].as_ptr()
    }

    fn put(&self, Step { action, wait, duration, start, .. }: Step, out: Out<EthogramStep>) {
        if let Some(out) = out {
            out.write(EthogramStep {
                wait,
                duration,
                start,
                index: action.index() as u32,
                action: self.name(action),
            });
        }
    }

    fn lend(&mut self, text: Option<CString>, out: Out<*const c_char>) -> Result<(), Failure> {
        let out = given(out, "the place for the text")?.write(null());
        if let Some(text) = text {
            self.lent_text = text;
            *out = self.lent_text.as_ptr();
        }
        Ok(())
    }
}

fn made(
    population: Option<&EthogramPopulation>,
    out: Out<*mut EthogramAgent>,
    make: impl FnOnce(&Population) -> Result<OwnedAgent, Failure>,
) -> EthogramStatus {
    guarded(|| {
        let out = given(out, "agent")?.write(null_mut());
        let EthogramPopulation { population, names } = given(population, "population")?;
        let (agent, names) = (make(population)?, Arc::clone(names));
        let (lent_text, lent_chances) = Default::default();
        *out = Box::into_raw(Box::new(EthogramAgent { agent, names, lent_text, lent_chances }));
        Ok(())
    })
}

fn with(
    agent: Option<&mut EthogramAgent>,
    call: impl FnOnce(&mut EthogramAgent) -> Result<(), Failure>,
) -> EthogramStatus {
    guarded(|| call(given(agent, "agent")?))
}

/// Makes an agent of the named type. With NULL, the seed draws the type by the shares.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_new(
    population: Option<&EthogramPopulation>,
    type_name: *const c_char,
    seed: u64,
    agent: Option<&mut MaybeUninit<*mut EthogramAgent>>,
) -> EthogramStatus {
    made(population, agent, |own| {
        Ok(own.agent(unsafe { optional_text(type_name, "type_name") }?, seed)?)
    })
}

/// Makes an agent that goes on exactly as the one that `ethogram_agent_save` wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_restore(
    population: Option<&EthogramPopulation>,
    saved: *const c_char,
    agent: Option<&mut MaybeUninit<*mut EthogramAgent>>,
) -> EthogramStatus {
    made(population, agent, |own| {
        let restored = own.restore_agent(unsafe { text(saved, "saved") }?);
        restored.map_err(|error| Failure(EthogramStatus::BadSave, error.to_string()))
    })
}

/// Frees an agent, or does nothing with NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_free(agent: Option<Box<EthogramAgent>>) {
    drop(agent);
}

/// The name of its type, or NULL for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_type(agent: Option<&EthogramAgent>) -> *const c_char {
    agent.map_or(null(), |own| own.names.types[own.agent.type_id().index()].as_ptr())
}

/// Draws the next step. With any status but OK, such as ENDED or BLOCKED, `step` is left as it was.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_step(
    agent: Option<&mut EthogramAgent>,
    step: Option<&mut MaybeUninit<EthogramStep>>,
) -> EthogramStatus {
    let mut has_ended = false;
    let status = with(agent, |own| {
        let out = given(step, "step")?;
        let taken = own.agent.step()?;
        has_ended = taken.map(|taken| own.put(taken, Some(out))).is_none();
        Ok(())
    });
    if has_ended { EthogramStatus::Ended } else { status }
}

/// Takes an action in place of its own choice, with drawn times. `step` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_force(
    agent: Option<&mut EthogramAgent>,
    action: *const c_char,
    step: Option<&mut MaybeUninit<EthogramStep>>,
) -> EthogramStatus {
    unsafe { ethogram_agent_tell(agent, action, f64::NAN, f64::NAN, step) }
}

/// Takes an action that really happened: it started so many seconds into the case, and took so many.
/// A time that is NAN is drawn. `step` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_tell(
    agent: Option<&mut EthogramAgent>,
    action: *const c_char,
    start: f64,
    duration: f64,
    step: Option<&mut MaybeUninit<EthogramStep>>,
) -> EthogramStatus {
    with(agent, |own| {
        let [start, duration] =
            [start, duration].map(|seconds| (!seconds.is_nan()).then_some(seconds));
        let taken = own.agent.tell(unsafe { text(action, "action") }?, start, duration)?;
        own.put(taken, step);
        Ok(())
    })
}

/// Takes back its last step, which did not happen after all.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_undo(agent: Option<&mut EthogramAgent>) -> EthogramStatus {
    with(agent, |own| Ok(own.agent.undo()?))
}

/// Goes back to the start, as a new case.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_restart(agent: Option<&mut EthogramAgent>) -> EthogramStatus {
    with(agent, |own| {
        own.agent.restart();
        Ok(())
    })
}

/// Keeps it from choosing an action, until that is allowed again. NULL is the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_forbid(
    agent: Option<&mut EthogramAgent>,
    action: *const c_char,
) -> EthogramStatus {
    with(agent, |own| Ok(own.agent.forbid(unsafe { optional_text(action, "action") }?)?))
}

/// Lets it choose a forbidden action again. NULL is the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_allow(
    agent: Option<&mut EthogramAgent>,
    action: *const c_char,
) -> EthogramStatus {
    with(agent, |own| Ok(own.agent.allow(unsafe { optional_text(action, "action") }?)?))
}

/// Supplies an outside input from now on. With a NULL value, it is drawn again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_set_input(
    agent: Option<&mut EthogramAgent>,
    name: *const c_char,
    value: *const c_char,
) -> EthogramStatus {
    with(agent, |own| {
        let (name, value) = unsafe { (text(name, "name")?, optional_text(value, "value")?) };
        Ok(own.agent.set_input(name, value)?)
    })
}

/// Sets the rounds of a cycle, by its decision point or action. With -1, its rules decide again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_set_rounds(
    agent: Option<&mut EthogramAgent>,
    decision: *const c_char,
    rounds: i32,
) -> EthogramStatus {
    let rounds = (rounds != -1).then(|| rounds.try_into().unwrap_or(0));
    with(agent, |own| Ok(own.agent.set_rounds(unsafe { text(decision, "decision") }?, rounds)?))
}

/// Sets when its cases begin, such as "2024-03-01 08:00", which matters to calendars.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_set_arrival(
    agent: Option<&mut EthogramAgent>,
    time: *const c_char,
) -> EthogramStatus {
    with(agent, |own| Ok(own.agent.set_arrival(unsafe { text(time, "time") }?)?))
}

/// The ways on, the likeliest first; none if all are forbidden. The agent owns the list, which is
/// valid until this is called on it again.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_chances(
    agent: Option<&mut EthogramAgent>,
    chances: Option<&mut MaybeUninit<*const EthogramChance>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EthogramStatus {
    with(agent, |own| {
        let (chances, count) = (given(chances, "chances")?, given(count, "count")?);
        let way = |(to, chance): (Option<ActionId>, f64)| EthogramChance {
            chance,
            action: to.map_or(null(), |to| own.name(to)),
        };
        own.lent_chances = own.agent.chances().into_iter().map(way).collect();
        chances.write(own.lent_chances.as_ptr());
        count.write(own.lent_chances.len());
        Ok(())
    })
}

/// All that it is, as JSON, without its population. The agent owns the text, which is valid until
/// `ethogram_agent_save`, `ethogram_agent_input` or `ethogram_agent_decision` is next called on it.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_save(
    agent: Option<&mut EthogramAgent>,
    saved: Option<&mut MaybeUninit<*const c_char>>,
) -> EthogramStatus {
    with(agent, |own| own.lend(Some(c_text(&own.agent.save())), saved))
}

/// The value that an input has now, or NULL if it is missing. See `ethogram_agent_save` for the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ethogram_agent_input(
    agent: Option<&mut EthogramAgent>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<*const c_char>>,
) -> EthogramStatus {
    with(agent, |own| own.lend(own.agent.input(unsafe { text(name, "name") }?)?.map(c_text), value))
}

/// The decision point that the next step will take, or NULL. See `ethogram_agent_save` for the text.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_agent_decision(
    agent: Option<&mut EthogramAgent>,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> EthogramStatus {
    with(agent, |own| own.lend(own.agent.decision().map(|own| c_text(&own.name)), name))
}
