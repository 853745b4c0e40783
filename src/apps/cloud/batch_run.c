/* Running a batch, and finding out what became of each scene. */
#include "batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void note_failures(ph_cloud_batch *batch, const char *state)
{
    ph_record *record = access(state, F_OK) == 0 ? ph_record_load(state) : NULL;
    if (!record && access(state, F_OK) == 0)
        ph_error(); /* without a record, scenes only stay waiting */
    const ph_recorded_task *task = NULL;
    for (size_t index = 0; record && (task = ph_record_task(record, index)); index++)
        for (size_t i = 0; task->status == PH_TASK_FAILED && i < batch->count; i++)
            if (batch->entries[i].result.status == PH_CLOUD_WAITING &&
                strcmp(batch->entries[i].name, task->id) == 0) {
                char *cause = task_failure(record, index);
                entry_fail(&batch->entries[i], cause);
                free(cause);
            }
    ph_record_free(record);
}

static size_t count_with(const ph_cloud_batch *batch, ph_cloud_status status)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++)
        count += batch->entries[i].result.status == status;
    return count;
}

int ph_cloud_batch_run(ph_cloud_batch *batch, const ph_run_options *options)
{
    ph_run_options chosen = {0};
    const char *wrong = batch ? ph_read_options(&chosen, sizeof chosen, options) : "the batch is NULL";
    if (wrong) {
        ph_free(ph_fail(__func__, "%s", wrong));
        return 1;
    }
    chosen.folder = chosen.folder ? chosen.folder : batch->state;
    bool ran = !ph_workflow_task_count(batch->workflow) || !ph_run_workflow(batch->workflow, &chosen);
    char *cause = ran ? NULL : text_of("%s", last_cause());
    for (size_t i = 0; i < batch->count; i++)
        if (batch->entries[i].has_task)
            entry_read_report(&batch->entries[i]);
    note_failures(batch, chosen.folder);
    size_t waits = count_with(batch, PH_CLOUD_WAITING);
    size_t unfinished = waits + count_with(batch, PH_CLOUD_FAILED);
    bool written = write_table(batch);
    if (!written)
        ph_free(ph_fail(__func__, "%s", last_cause()));
    else if (cause && (waits || !unfinished))
        ph_free(ph_fail(__func__, "%s", cause));
    else if (unfinished)
        ph_free(ph_fail(__func__, "%zu of %zu scenes have no mask; %s/cloud_cover.csv says why", unfinished,
                        batch->count, batch->folder));
    int status = !written || cause || unfinished;
    free(cause);
    return status;
}
