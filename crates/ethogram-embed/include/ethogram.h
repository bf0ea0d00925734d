/* Ethogram's agents. Written by cbindgen from the Rust source; do not edit.
 *
 * All text is UTF-8 and ends with a 0 byte. A pointer is either valid or NULL, and a NULL that a
 * function does not allow gives ETHOGRAM_STATUS_BAD_ARGUMENT. After any status from
 * ETHOGRAM_STATUS_BLOCKED on, ethogram_error_message() says what is wrong.
 *
 * Threads may share a population. An agent is used by one thread at a time. */

#ifndef ETHOGRAM_H
#define ETHOGRAM_H

#include <stddef.h>
#include <stdint.h>

// How a call went.
typedef enum EthogramStatus {
  // It worked.
  ETHOGRAM_STATUS_OK = 0,
  // The case is over. The next step begins a new one.
  ETHOGRAM_STATUS_ENDED = 1,
  // Every way on is forbidden. The agent is as it was.
  ETHOGRAM_STATUS_BLOCKED = 2,
  // A pointer is NULL, a name is unknown or a value is out of range. Nothing has changed.
  ETHOGRAM_STATUS_BAD_ARGUMENT = 3,
  // The text is no model that can be run.
  ETHOGRAM_STATUS_BAD_MODEL = 4,
  // The text is no saved agent, or does not suit the population.
  ETHOGRAM_STATUS_BAD_SAVE = 5,
  // A case took 100 million steps. The agent is at the start again.
  ETHOGRAM_STATUS_TOO_MANY_STEPS = 6,
  // A fault in Ethogram. Free the agent.
  ETHOGRAM_STATUS_INTERNAL = 7,
} EthogramStatus;

// One individual, with random numbers of its own.
typedef struct EthogramAgent EthogramAgent;

// The types of a `model.json`, with their models.
typedef struct EthogramPopulation EthogramPopulation;

// An action with its times in seconds. They are 0 where the model has none.
typedef struct EthogramStep {
  // The time before it in which nothing is done.
  double wait;
  // The time that it takes.
  double duration;
  // When it starts, counted from the beginning of the case.
  double start;
  // Its index for `ethogram_action_name`.
  uint32_t index;
  // Its name.
  const char *action;
} EthogramStep;

// One way on.
typedef struct EthogramChance {
  // From 0 to 1.
  double chance;
  // Its name, or NULL for the end.
  const char *action;
} EthogramChance;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes an agent of the named type. With NULL, the seed draws the type by the shares.
enum EthogramStatus ethogram_agent_new(const struct EthogramPopulation *population,
                                       const char *type_name,
                                       uint64_t seed,
                                       struct EthogramAgent **agent);

// Makes an agent that goes on exactly as the one that `ethogram_agent_save` wrote.
enum EthogramStatus ethogram_agent_restore(const struct EthogramPopulation *population,
                                           const char *saved,
                                           struct EthogramAgent **agent);

// Frees an agent, or does nothing with NULL.
void ethogram_agent_free(struct EthogramAgent *agent);

// The name of its type, or NULL for NULL.
const char *ethogram_agent_type(const struct EthogramAgent *agent);

// Draws the next step. With any status but OK, such as ENDED or BLOCKED, `step` is left as it was.
enum EthogramStatus ethogram_agent_step(struct EthogramAgent *agent, struct EthogramStep *step);

// Takes an action in place of its own choice, with drawn times. `step` may be NULL.
enum EthogramStatus ethogram_agent_force(struct EthogramAgent *agent,
                                         const char *action,
                                         struct EthogramStep *step);

// Takes an action that really happened: it started so many seconds into the case, and took so many.
// A time that is NAN is drawn. `step` may be NULL.
enum EthogramStatus ethogram_agent_tell(struct EthogramAgent *agent,
                                        const char *action,
                                        double start,
                                        double duration,
                                        struct EthogramStep *step);

// Takes back its last step, which did not happen after all.
enum EthogramStatus ethogram_agent_undo(struct EthogramAgent *agent);

// Goes back to the start, as a new case.
enum EthogramStatus ethogram_agent_restart(struct EthogramAgent *agent);

// Keeps it from choosing an action, until that is allowed again. NULL is the end.
enum EthogramStatus ethogram_agent_forbid(struct EthogramAgent *agent, const char *action);

// Lets it choose a forbidden action again. NULL is the end.
enum EthogramStatus ethogram_agent_allow(struct EthogramAgent *agent, const char *action);

// Supplies an outside input from now on. With a NULL value, it is drawn again.
enum EthogramStatus ethogram_agent_set_input(struct EthogramAgent *agent,
                                             const char *name,
                                             const char *value);

// Sets the rounds of a cycle, by its decision point or action. With -1, its rules decide again.
enum EthogramStatus ethogram_agent_set_rounds(struct EthogramAgent *agent,
                                              const char *decision,
                                              int32_t rounds);

// Sets when its cases begin, such as "2024-03-01 08:00", which matters to calendars.
enum EthogramStatus ethogram_agent_set_arrival(struct EthogramAgent *agent, const char *time);

// The ways on, the likeliest first; none if all are forbidden. The agent owns the list, which is
// valid until this is called on it again.
enum EthogramStatus ethogram_agent_chances(struct EthogramAgent *agent,
                                           const struct EthogramChance **chances,
                                           size_t *count);

// All that it is, as JSON, without its population. The agent owns the text, which is valid until
// `ethogram_agent_save`, `ethogram_agent_input` or `ethogram_agent_decision` is next called on it.
enum EthogramStatus ethogram_agent_save(struct EthogramAgent *agent, const char **saved);

// The value that an input has now, or NULL if it is missing. See `ethogram_agent_save` for the text.
enum EthogramStatus ethogram_agent_input(struct EthogramAgent *agent,
                                         const char *name,
                                         const char **value);

// The decision point that the next step will take, or NULL. See `ethogram_agent_save` for the text.
enum EthogramStatus ethogram_agent_decision(struct EthogramAgent *agent, const char **name);

// What went wrong in this thread's last failed call. It is valid until the next one fails.
const char *ethogram_error_message(void);

// Reads the text of a `model.json`.
enum EthogramStatus ethogram_population_load(const char *json,
                                             struct EthogramPopulation **population);

// Frees a population, or does nothing with NULL. Its agents live on.
void ethogram_population_free(struct EthogramPopulation *population);

// The name of the action with this index, from 0; NULL past the last. Like all names of actions and
// types, it is valid for as long as the population or any of its agents is.
const char *ethogram_action_name(const struct EthogramPopulation *population, uint32_t index);

// The name of the type with this index, from 0; NULL past the last.
const char *ethogram_type_name(const struct EthogramPopulation *population, uint32_t index);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ETHOGRAM_H */
