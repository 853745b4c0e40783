/* What a batch's tasks have reported, and the table of it. */
#include "batch.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *ph_cloud_status_name(ph_cloud_status status)
{
    static const char *const names[] = {"waiting", "done", "empty", "failed"};
    return (unsigned)status < (unsigned)LENGTH(names) ? names[status] : NULL;
}

void entry_fail(Entry *entry, const char *cause)
{
    free(entry->message);
    entry->message = text_of("%s", cause);
    entry->result =
        (ph_cloud_result){entry->product, entry->name, NULL, PH_CLOUD_FAILED, entry->message, NULL};
}

static bool is_no_newer(const char *path, const struct stat *than)
{
    struct stat own;
    return stat(path, &own) == 0 &&
           (own.st_mtim.tv_sec != than->st_mtim.tv_sec ? own.st_mtim.tv_sec < than->st_mtim.tv_sec
                                                       : own.st_mtim.tv_nsec <= than->st_mtim.tv_nsec);
}

static bool read_cover(const ph_field *fields, ph_cloud_cover *cover)
{
    static const char *const names[] = {"valid", "clear", "cloud", "cold_cloud", "ambiguous",
                                        "snow",  "box/x", "box/y", "box/width",  "box/height"};
    *cover = (ph_cloud_cover){.size = sizeof *cover};
    int64_t *const counts[] = {&cover->valid,     &cover->clear,     &cover->cloud, &cover->cold_cloud,
                               &cover->ambiguous, &cover->snow,      &cover->box.x, &cover->box.y,
                               &cover->box.width, &cover->box.height};
    int found = 0;
    for (; fields->name && found < LENGTH(names); fields++)
        if (strcmp(fields->name, names[found]) == 0)
            *counts[found++] = strtoll(fields->value, NULL, 10);
    cover_set_shares(cover);
    return found == LENGTH(names);
}

/* A task writes its report last. */
bool entry_read_report(Entry *entry)
{
    struct stat report;
    bool done = stat(entry->report, &report) == 0 && is_no_newer(entry->mask, &report) &&
                (!entry->overlay || is_no_newer(entry->overlay, &report));
    for (size_t i = 0; done && i < entry->inputs.count; i++)
        done = is_no_newer(entry->inputs.items[i], &report);
    ph_field *fields = done ? ph_read_fields(entry->report) : NULL;
    if (done && !fields)
        ph_error(); /* a damaged report only means that the scene is not done */
    done = fields && read_cover(fields, &entry->cover);
    free(fields);
    entry->result = (ph_cloud_result){entry->product,
                                      entry->name,
                                      done ? entry->mask : NULL,
                                      done ? PH_CLOUD_DONE : PH_CLOUD_WAITING,
                                      "",
                                      done ? &entry->cover : NULL};
    return done;
}

/* A spreadsheet would run a cell that starts as a formula does. */
static void print_cell(FILE *file, const char *text, char end)
{
    bool quoted = strpbrk(text, ",\"\r\n");
    fprintf(file, "%s%s", quoted ? "\"" : "", *text && strchr("=+-@\t\r", *text) ? "'" : "");
    for (; *text; text++)
        fprintf(file, *text == '"' ? "%c\"" : "%c", *text);
    fprintf(file, "%s%c", quoted ? "\"" : "", end);
}

static void print_row(FILE *file, const Entry *entry)
{
    const ph_cloud_result *result = &entry->result;
    const ph_cloud_cover *cover = result->cover;
    print_cell(file, result->name, ',');
    fprintf(file, "%s,%s,", entry->time, ph_cloud_status_name(result->status));
    if (cover && cover->valid)
        fprintf(file, "%.6f,%.6f,%" PRId64 ",%" PRId64 ",", cover->cloud_cover, cover->ambiguous_cover,
                cover->valid, cover->cloud);
    else
        fputs(cover || result->status == PH_CLOUD_EMPTY ? ",,0,0," : ",,,,", file);
    print_cell(file, result->mask ? result->mask : "", ',');
    print_cell(file, result->product, ',');
    print_cell(file, result->message, '\n');
}

bool write_table(const ph_cloud_batch *batch)
{
    char *path = text_of("%s/cloud_cover.csv", batch->folder);
    Draft draft;
    draft_open(&draft);
    fputs("scene,time,status,cloud_cover,ambiguous_cover,valid,cloud,mask,product,message\n", draft.file);
    for (size_t i = 0; i < batch->count; i++)
        print_row(draft.file, &batch->entries[i]);
    bool ok = draft_close(&draft, path);
    free(path);
    return ok;
}
