/* What the parts of a batch share. */
#ifndef APPS_CLOUD_BATCH_H
#define APPS_CLOUD_BATCH_H

#include "common.h"

typedef struct {
    ph_cloud_result result;
    ph_cloud_cover cover;
    ph_scene scene; /* its texts last only while the batch is made */
    char *product, *name, *mask, *overlay, *message;
    char *report; /* is named for the product and the settings, so that another run's is never taken for it */
    char time[PH_TIME_TEXT_SIZE];
    Words inputs;
    bool has_task;
} Entry;

struct ph_cloud_batch {
    char *folder;
    char *state; /* where `phorus jobs` keeps it too */
    Entry *entries;
    size_t count;
    ph_workflow *workflow;
};

uint64_t hash_text(uint64_t hash, const char *text);

/* Gives each entry a name of its own, and drops those whose product came earlier. */
void name_entries(ph_cloud_batch *batch);

void entry_fail(Entry *entry, const char *cause);

/* Whether its task has finished since its inputs last changed. If so, the entry is then done. */
bool entry_read_report(Entry *entry);

/* Waiting scenes fail if their latest attempt in that folder did. */
void note_failures(ph_cloud_batch *batch, const char *state);

bool write_table(const ph_cloud_batch *batch);

#endif
