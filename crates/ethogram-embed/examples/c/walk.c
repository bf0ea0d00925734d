/* Walks one case of a model, and saves and restores its agent on the way: walk MODEL.json SEED */
#include <stdio.h>
#include <stdlib.h>

#include "ethogram.h"

static void check(EthogramStatus status) {
    if (status == ETHOGRAM_STATUS_OK) return;
    fprintf(stderr, "error: %s\n", ethogram_error_message());
    exit(1);
}

static char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *text = size < 0 ? NULL : calloc((size_t)size + 1, 1);
    if (!text || fseek(file, 0, SEEK_SET) != 0 || fread(text, 1, (size_t)size, file) != (size_t)size) {
        perror(path);
        exit(1);
    }
    fclose(file);
    return text;
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: walk MODEL.json SEED\n");
        return 2;
    }
    EthogramPopulation *population;
    char *json = read_file(arguments[1]);
    check(ethogram_population_load(json, &population));
    free(json);

    EthogramAgent *agent;
    check(ethogram_agent_new(population, NULL, strtoull(arguments[2], NULL, 10), &agent));
    printf("%s\n", ethogram_agent_type(agent));

    EthogramStep step;
    EthogramStatus status;
    while ((status = ethogram_agent_step(agent, &step)) != ETHOGRAM_STATUS_ENDED) {
        check(status);
        printf("%s\t%.3f\t%.3f\n", step.action, step.wait, step.duration);

        /* A game would keep this text in its save file. */
        const char *saved;
        EthogramAgent *restored;
        check(ethogram_agent_save(agent, &saved));
        check(ethogram_agent_restore(population, saved, &restored));
        ethogram_agent_free(agent);
        agent = restored;
    }
    ethogram_agent_free(agent);
    ethogram_population_free(population);
    return 0;
}
