#include "parsers.h"

#include "cli/hyperspectral/band_list.h"
#include "core/memory.h"
#include "core/quantity.h"

#include <math.h>
#include <phorus/phorus.h>
#include <stdio.h>
#include <string.h>

#define SCENE "LC08_L1TP_001001_20200101_20200102_02_T1"

typedef struct {
    const char *text, *path, *folder;
} Input;

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "FAILED: %s\n", what);
    abort();
}

static bool explained(bool accepted)
{
    const char *error = accepted ? NULL : ph_error();
    require(accepted || (error && *error), "a refusal must have a message");
    return accepted;
}

/* A large image is valid, and only slow. */
static bool can_be_computed(ph_image image)
{
    if (!explained(!ph_failed(image)))
        return false;
    return (double)ph_width(image) * (double)ph_height(image) * (double)ph_bands(image) > 1 << 16 ||
           explained(ph_compute(&image, 1) == 0);
}

static bool try_expression(const Input *input)
{
    ph_image noise = ph_noise_normal(ph_constant(9, 7, 1, PH_F32, 0), 1);
    ph_image ramp = ph_add(ph_x_coordinates(noise), ph_constant(9, 7, 3, PH_U8, 2));
    ph_image images[] = {noise, ph_cast(ramp, PH_U8),
                         ph_mask(ph_cast(ph_mul(noise, 99), PH_I16), ph_gt(noise, -1))};
    return can_be_computed(ph_expr(input->text, (const char *[]){"a", "b", "c"}, images, COUNT_OF(images)));
}

static bool try_spectra(const Input *input)
{
    ph_load_spectra_options fitted = {sizeof fitted, (const char *[]){"2-3", NULL}, 4, (int64_t[]){0, 2, 3},
                                      3};
    ph_spectra *spectra = ph_load_spectra_with(input->path, &fitted);
    require(!explained(spectra) || (spectra->bands == 3 && spectra->count == 2), "spectra must fit the cube");
    ph_spectra_free(spectra);
    spectra = ph_load_spectra(input->path);
    if (!explained(spectra))
        return false;
    for (int64_t i = 0; i < spectra->count * spectra->bands; i++)
        require(isfinite(spectra->values[i]), "spectra must be finite");
    explained(ph_plot_spectra(spectra, input->path) == 0);
    ph_spectra_free(spectra);
    return true;
}

static bool try_fields(const Input *input)
{
    ph_field *fields = ph_read_fields(input->path);
    bool accepted = explained(fields);
    for (const ph_field *field = fields; field && field->name; field++)
        require(field->value, "a field must have a value");
    free(fields);
    return accepted;
}

static bool try_mtl(const Input *input)
{
    static const char *const bands[] = {"2", "3", "4", "5", "6", "7", "10"};
    static bool has_bands;
    for (int i = 0; !has_bands && i < COUNT_OF(bands); i++) {
        char *path = string_format("%s/" SCENE "_B%s.TIF", input->folder, bands[i]);
        require(ph_save(ph_constant(8, 6, 1, PH_U16, 9000 + 2000 * i), path) == 0, "the bands must be saved");
        free(path);
    }
    has_bands = true;
    ph_scenes *scenes = ph_scene_read(input->path, &(ph_scene_options){sizeof(ph_scene_options), true});
    explained(scenes);
    ph_scenes_free(scenes);
    return can_be_computed(ph_cloud(input->path));
}

static bool try_npy(const Input *input)
{
    return can_be_computed(ph_load(input->path));
}

static bool try_workflow(const Input *input)
{
    enum { WORTH_PLANNING = 30 };
    ph_workflow *workflow = ph_workflow_load(input->path);
    if (!explained(workflow))
        return false;
    size_t count = ph_workflow_task_count(workflow);
    if (count <= WORTH_PLANNING) {
        ph_worker workers[] = {{sizeof(ph_worker), .cores = 4, .gpus = 1}, {sizeof(ph_worker), .speed = 2}};
        ph_plan_options options = {sizeof options, workers, COUNT_OF(workers), 1e6, PH_ALGORITHM_PEFT};
        ph_plan *plan = ph_plan_workflow(workflow, &options);
        require(!explained(plan) || isfinite(ph_plan_makespan(plan)), "a plan must end");
        ph_plan_free(plan);
        require(ph_workflow_save(workflow, input->path) == 0, "a workflow must be saved");
        ph_workflow *again = ph_workflow_load(input->path);
        require(again && ph_workflow_task_count(again) == count, again ? "tasks were lost" : ph_error());
        ph_workflow_free(again);
    }
    ph_workflow_free(workflow);
    return true;
}

static bool try_aeronet(const Input *input)
{
    ph_aeronet_reading *readings = ph_load_aeronet(input->path, 0.55);
    bool accepted = explained(readings);
    for (const ph_aeronet_reading *reading = readings; reading && reading->site; reading++)
        require(fabs(reading->latitude) <= 90 && reading->time >= 0 && isfinite(reading->aod),
                "a reading must have a place, a time and a value");
    free(readings);
    return accepted;
}

/* What options and settings hold: dates, sizes, durations and lists of bands. */
static bool try_values(const Input *input)
{
    double start = 0, end = 0, again = 0, seconds = 0;
    int64_t bytes = 0;
    bool listed[50] = {false};
    char text[PH_TIME_TEXT_SIZE];
    bool is_time = ph_time_parse(input->text, &start, &end);
    require(!is_time || end > start, "a time must end after it starts");
    if (is_time && ph_time_parse(ph_time_format(start, text), &again, NULL))
        require(fabs(again - start) < 2e-3, "a time must read back");
    bool is_size = quantity_bytes(input->text, &bytes);
    bool is_duration = quantity_seconds(input->text, &seconds);
    require((!is_size || bytes > 0) && (!is_duration || seconds >= 0), "an amount cannot be negative");
    return band_list_read(input->text, listed, COUNT_OF(listed)) > 0 || is_time || is_size || is_duration;
}

static const struct {
    const char *name, *file; /* the file is NULL for a text */
    bool (*attempt)(const Input *input);
} parsers[] = {{"expression", NULL, try_expression},   {"spectra", "spectra.csv", try_spectra},
               {"fields", "fields.txt", try_fields},   {"mtl", SCENE "_MTL.txt", try_mtl},
               {"npy", "array.npy", try_npy},          {"workflow", "workflow.json", try_workflow},
               {"aeronet", "site.lev20", try_aeronet}, {"values", NULL, try_values}};

const char *parser_name(int index)
{
    return index < COUNT_OF(parsers) ? parsers[index].name : NULL;
}

bool parser_try(const char *name, const void *data, size_t size, const char *folder)
{
    int index = 0;
    while (parser_name(index) && strcmp(parser_name(index), name) != 0)
        index++;
    require(parser_name(index), "there is no such parser");
    char *text = memcpy(NEW(char, (int64_t)size + 1), data, size);
    char *path = parsers[index].file ? string_format("%s/%s", folder, parsers[index].file) : NULL;
    FILE *file = path && (remove(path), true) ? fopen(path, "wbe") : NULL;
    require(!path || (file && fwrite(text, 1, size, file) == size && fclose(file) == 0),
            "cannot write the input");
    ph_scope scope = ph_scope_begin();
    bool accepted = parsers[index].attempt(&(Input){text, path, folder});
    ph_scope_end(scope);
    free(path);
    free(text);
    return accepted;
}
