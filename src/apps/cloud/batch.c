/* phorus/cloud_batch.h. Each task is a `phorus cloud` that is told its box. */
#include "batch.h"
#include "grid.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Guesses, until there is a history or a profile. */
static const double seconds_to_start = 0.3, seconds_a_pixel = 3e-8, seconds_a_jpeg_2000_pixel = 3e-7;

typedef struct {
    ph_cloud_batch_options options;
    ph_cloud_options cloud;
    Words settings; /* the tool's words for those */
} Request;

static const char *const profile_names[] = {"acca6", "acca", "thermal"};

static Words words_for(const ph_cloud_options *cloud, const char *const *creation_options)
{
    Words words = {0};
    locale_t usual = plain_numbers_begin();
    words_add(&words, text_of("--profile=%s", profile_names[cloud->profile]));
    for (size_t i = 0; i < cloud->threshold_count; i++)
        words_add(&words,
                  text_of("--threshold=%s=%.15g", cloud->thresholds[i].name, cloud->thresholds[i].value));
    if (cloud->fill_holes)
        words_add(&words, text_of("--fill-holes"));
    if (cloud->dilate)
        words_add(&words, text_of("--dilate=%" PRId64, cloud->dilate));
    if (cloud->use_offset)
        words_add(&words, text_of("--offset=%.15g", cloud->offset));
    if (cloud->quantification > 0)
        words_add(&words, text_of("--quantification=%.15g", cloud->quantification));
    if (cloud->coarse)
        words_add(&words, text_of("--coarse"));
    if (cloud->crop)
        words_add(&words, text_of("--crop"));
    for (; creation_options && *creation_options; creation_options++)
        words_add(&words, text_of("--co=%s", *creation_options));
    plain_numbers_end(usual);
    return words;
}

/* The files on disk that the mask comes from. */
static void list_inputs(const Product *product, Words *inputs)
{
    const char *paths[ROLES + 2] = {[ROLES] = product->path, [ROLES + 1] = product->metadata};
    for (Role role = BLUE; role < ROLES; role++)
        paths[role] = product->bands[role].path;
    for (int i = 0; i < LENGTH(paths); i++) {
        struct stat status;
        bool is_new = paths[i] && stat(paths[i], &status) == 0 && S_ISREG(status.st_mode);
        for (size_t k = 0; is_new && k < inputs->count; k++)
            is_new = strcmp(inputs->items[k], paths[i]) != 0;
        if (is_new)
            words_add(inputs, text_of("%s", paths[i]));
    }
}

static void add_task(ph_cloud_batch *batch, Entry *entry, const Request *request, const Grid *grid)
{
    const ph_cloud_options *cloud = &request->cloud;
    ph_pixel_box box = grid->in_fine;
    Words command = {0};
    const char *const start[] = {
        request->options.program, "cloud", entry->product, "-o", entry->mask, "--report", entry->report};
    for (int i = 0; i < LENGTH(start); i++)
        words_add(&command, text_of("%s", start[i]));
    words_add(&command, text_of("--box=%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64, box.x, box.y, box.width,
                                box.height));
    if (entry->overlay)
        words_add(&command, text_of("--preview=%s", entry->overlay));
    for (size_t i = 0; i < request->settings.count; i++)
        words_add(&command, text_of("%s", request->settings.items[i]));

    /* What changes the cost of a pixel makes another type. */
    const Band *red = &grid->product->bands[RED];
    bool jpeg_2000 = ends_with(red->path, ".jp2");
    char *type =
        text_of("cloud-%s%s%s%s%s%s", profile_names[cloud->profile], jpeg_2000 ? "-jp2" : "",
                red->width == grid->product->bands[SWIR1].width ? "-one-grid"
                : cloud->coarse                                 ? "-coarse"
                                                                : "",
                cloud->fill_holes || cloud->dilate ? "-cleaned" : "", entry->overlay ? "-overlay" : "",
                request->options.creation_options && *request->options.creation_options ? "-encoded" : "");
    double pixels = (double)box.width * (double)box.height;
    ph_task task = {.size = sizeof task,
                    .id = entry->name,
                    .type = type,
                    .command = (const char *const *)command.items,
                    .inputs = (const char *const *)entry->inputs.items,
                    .outputs = (const char *[]){entry->mask, entry->report, entry->overlay, NULL},
                    .work = pixels,
                    .seconds = seconds_to_start +
                               pixels * (jpeg_2000 ? seconds_a_jpeg_2000_pixel : seconds_a_pixel)};
    entry->has_task = !ph_workflow_add(batch->workflow, &task);
    free(type);
    words_free(&command);
}

/* The box comes from the catalogue, or from a finished task, or else from the pixels. */
static bool inspect(ph_cloud_batch *batch, Entry *entry, const Request *request, Product *product)
{
    ph_cloud_options options = request->cloud;
    if (!product_open(entry->product, &options, product) ||
        !product_is_spared(product, (const char *[]){entry->mask, entry->overlay, NULL}))
        return false;
    list_inputs(product, &entry->inputs);
    const ph_scene *scene = &entry->scene;
    const Band *red = &product->bands[RED];
    bool known = scene->has_valid_box &&
                 (!scene->width || (scene->width == red->width && scene->height == red->height));
    options.use_box = entry_read_report(entry) || known;
    options.box = known ? scene->valid_box : entry->cover.box;
    Grid grid;
    if (!grid_choose(product, &options, &grid))
        return false;
    if (entry->result.cover && memcmp(&grid.in_fine, &entry->cover.box, sizeof grid.in_fine) != 0)
        entry->result = (ph_cloud_result){entry->product, entry->name, .message = ""};
    if (!grid.box.width) {
        entry->result.status = PH_CLOUD_EMPTY;
        return true;
    }
    add_task(batch, entry, request, &grid);
    return entry->has_task;
}

static void prepare_entry(ph_cloud_batch *batch, Entry *entry, const Request *request)
{
    uint64_t hash = hash_text(0, entry->product);
    for (size_t i = 0; i < request->settings.count; i++)
        hash = hash_text(hash, request->settings.items[i]);
    entry->mask = text_of("%s/%s.tif", batch->folder, entry->name);
    entry->overlay = request->options.overlays ? text_of("%s/%s.png", batch->folder, entry->name) : NULL;
    entry->report = text_of("%s/reports/%s.%012" PRIx64 ".json", batch->folder, entry->name, hash >> 16);
    if (entry->scene.has_time)
        ph_time_format(entry->scene.time, entry->time);
    Product product;
    ph_scope scope = ph_scope_begin();
    if (!inspect(batch, entry, request, &product))
        entry_fail(entry, last_cause());
    ph_scope_end(scope);
    product_close(&product);
}

static bool make_folder(const char *path)
{
    struct stat status;
    return mkdir(path, 0777) == 0 ||
           (errno == EEXIST && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           REFUSE("cannot make the folder %s: %s", path, strerror(errno));
}

/* A workflow must have a task, so without any an earlier one is only removed. */
static bool prepare(ph_cloud_batch *batch, const Request *request)
{
    char *reports = text_of("%s/reports", batch->folder);
    char *workflow = text_of("%s/workflow.json", batch->folder);
    char *sample = text_of("%s/mask.tif", batch->folder);
    ph_save_options saving = {.size = sizeof saving, .creation_options = request->options.creation_options};
    ph_image pixel = ph_constant(1, 1, 1, PH_U8, 0);
    bool ok = make_folder(batch->folder) && make_folder(reports) && !ph_check_save(pixel, sample, &saving) &&
              (batch->workflow = ph_workflow_new(batch->folder));
    ph_free(pixel);
    for (size_t i = 0; ok && i < batch->count; i++) {
        prepare_entry(batch, &batch->entries[i], request);
        if (request->options.inspected)
            request->options.inspected(&batch->entries[i].result, i + 1, batch->count,
                                       request->options.context);
    }
    if (ok && !ph_workflow_task_count(batch->workflow))
        unlink(workflow);
    else
        ok = ok && !ph_workflow_save(batch->workflow, workflow);
    free(reports);
    free(workflow);
    free(sample);
    if (ok)
        note_failures(batch, batch->state);
    return ok && write_table(batch);
}

static bool read_request(const ph_scene *const *scenes, size_t count, const char *folder,
                         const ph_cloud_batch_options *given, Request *request)
{
    const char *wrong = ph_read_options(&request->options, sizeof request->options, given);
    if (wrong)
        return REFUSE("%s", wrong);
    if (!folder || !*folder)
        return REFUSE("no folder was given");
    for (size_t i = 0; i < count; i++) {
        ph_scene scene = {0};
        wrong = ph_read_options(&scene, sizeof scene, scenes ? scenes[i] : NULL);
        if (wrong || !scene.path || !*scene.path)
            return REFUSE("scene %zu: %s", i, wrong ? wrong : "it has no path");
    }
    request->options.program = request->options.program ? request->options.program : "phorus";
    return read_cloud_options(request->options.cloud, &request->cloud);
}

ph_cloud_batch *ph_cloud_batch_new(const ph_scene *const *scenes, size_t count, const char *folder,
                                   const ph_cloud_batch_options *options)
{
    Request request = {0};
    ph_cloud_batch *batch = NULL;
    if (read_request(scenes, count, folder, options, &request)) {
        request.settings = words_for(&request.cloud, request.options.creation_options);
        batch = allocated(malloc(sizeof *batch));
        *batch = (ph_cloud_batch){.folder = absolute_path(folder),
                                  .entries = allocated(calloc(count + 1, sizeof(Entry))),
                                  .count = count};
        batch->state = text_of("%s/workflow.run", batch->folder);
        for (size_t i = 0; i < count; i++) {
            Entry *entry = &batch->entries[i];
            ph_read_options(&entry->scene, sizeof entry->scene, scenes[i]);
            entry->product = absolute_path(entry->scene.path);
        }
        name_entries(batch);
    }
    bool ok = batch && prepare(batch, &request);
    words_free(&request.settings);
    if (ok)
        return batch;
    ph_free(ph_fail(__func__, "%s", last_cause()));
    ph_cloud_batch_free(batch);
    return NULL;
}

const ph_cloud_result *ph_cloud_batch_result(const ph_cloud_batch *batch, size_t index)
{
    return batch && index < batch->count ? &batch->entries[index].result : NULL;
}

void ph_cloud_batch_free(ph_cloud_batch *batch)
{
    if (!batch)
        return;
    for (Entry *entry = batch->entries; entry < batch->entries + batch->count; entry++) {
        char *const texts[] = {entry->product, entry->name,    entry->mask,
                               entry->overlay, entry->message, entry->report};
        for (int i = 0; i < LENGTH(texts); i++)
            free(texts[i]);
        words_free(&entry->inputs);
    }
    ph_workflow_free(batch->workflow);
    free(batch->entries);
    free(batch->folder);
    free(batch->state);
    free(batch);
}
