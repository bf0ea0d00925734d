/* Every function of the C interface, with good and bad arguments. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "ethogram.h"

#define OK(call) assert((call) == ETHOGRAM_STATUS_OK)
#define FAILS(call, status, words) assert((call) == ETHOGRAM_STATUS_##status && strstr(ethogram_error_message(), words))
#define IS(text, wanted) assert((text) && strcmp(text, wanted) == 0)

static const char *MODEL =
    "{\"format_version\": 2, \"types\": [{\"name\": \"g\303\244st\", \"weight\": 1, \"actions\": [\"eat\", \"pay\"], \"edges\": ["
    "{\"from\": null, \"to\": \"eat\", \"weight\": 1}, {\"from\": \"eat\", \"to\": \"eat\", \"weight\": 3, \"waits\": [[60, 1]]},"
    "{\"from\": \"eat\", \"to\": \"pay\", \"weight\": 1}, {\"from\": \"pay\", \"to\": null, \"weight\": 1}],"
    "\"decisions\": [{\"name\": \"more?\", \"at\": \"eat\", \"rounds\": {\"since\": null, \"again\": [\"eat\"]}, \"rules\": []}],"
    "\"inputs\": [{\"name\": \"mood\", \"values\": [[\"good\", 1], [\"bad\", 0]]}]}]}";

int main(void) {
    EthogramPopulation *population, *none;
    EthogramAgent *agent, *other;
    EthogramStep step;
    const EthogramChance *chances;
    const char *text;
    size_t count;

    OK(ethogram_population_load(MODEL, &population));
    FAILS(ethogram_population_load("{\n]", &none), BAD_MODEL, "line 2");
    assert(!none);
    FAILS(ethogram_population_load(NULL, &none), BAD_ARGUMENT, "json is NULL");
    FAILS(ethogram_population_load("\377", &none), BAD_ARGUMENT, "not UTF-8");
    IS(ethogram_type_name(population, 0), "g\303\244st");
    assert(!ethogram_action_name(population, 2) && !ethogram_type_name(NULL, 0));
    FAILS(ethogram_agent_new(population, "host", 1, &agent), BAD_ARGUMENT, "no type \"host\"");
    FAILS(ethogram_agent_restore(population, "{}", &agent), BAD_SAVE, "cannot restore");
    FAILS(ethogram_agent_step(NULL, &step), BAD_ARGUMENT, "agent is NULL");

    OK(ethogram_agent_new(population, NULL, 1, &agent));
    OK(ethogram_agent_set_arrival(agent, "2024-03-01 08:00"));
    OK(ethogram_agent_set_input(agent, "mood", "bad"));
    OK(ethogram_agent_input(agent, "mood", &text));
    IS(text, "bad");
    OK(ethogram_agent_tell(agent, "eat", 5, NAN, &step));
    assert(step.start == 5 && step.index == 0);
    OK(ethogram_agent_decision(agent, &text));
    IS(text, "more?");
    OK(ethogram_agent_chances(agent, &chances, &count));
    assert(count == 2 && chances[0].chance == 0.75);
    IS(chances[1].action, "pay");

    OK(ethogram_agent_set_rounds(agent, "eat", 1));
    OK(ethogram_agent_forbid(agent, "pay"));
    FAILS(ethogram_agent_step(agent, &step), BLOCKED, "forbidden");
    OK(ethogram_agent_set_rounds(agent, "eat", -1));
    OK(ethogram_agent_step(agent, &step));
    IS(step.action, "eat");
    assert(fabs(step.wait - 60) < 6);
    OK(ethogram_agent_undo(agent));
    FAILS(ethogram_agent_undo(agent), BAD_ARGUMENT, "no step to take back");
    OK(ethogram_agent_allow(agent, "pay"));
    OK(ethogram_agent_force(agent, "pay", NULL));
    OK(ethogram_agent_save(agent, &text));
    OK(ethogram_agent_restore(population, text, &other));

    ethogram_population_free(population);
    assert(ethogram_agent_step(other, &step) == ETHOGRAM_STATUS_ENDED);
    OK(ethogram_agent_restart(agent));
    OK(ethogram_agent_step(agent, &step));
    IS(step.action, "eat");
    ethogram_agent_free(agent);
    ethogram_agent_free(other);
    ethogram_agent_free(NULL);
    return 0;
}
