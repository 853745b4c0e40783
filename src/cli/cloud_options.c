#include "cli/cloud_options.h"

#include "cli/figures.h"
#include "core/bytes.h"

#include <math.h>
#include <string.h>

static bool is_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && !*end && !isnan(*number);
}

static bool read_threshold(const Command *command, const char *word, ph_cloud_threshold *threshold)
{
    size_t length = strcspn(word, "=");
    Bytes all = {0};
    for (const ph_cloud_threshold *known = ph_cloud_thresholds(); known->name; known++) {
        bytes_print(&all, " %s=%g", known->name, known->value);
        if (strlen(known->name) == length && strncmp(word, known->name, length) == 0)
            threshold->name = known->name;
    }
    bool ok =
        (threshold->name && word[length] && is_number(word + length + 1, &threshold->value)) ||
        usage_error(command, "--threshold is \"%s\", but must give a number to one of%s", word, all.data);
    bytes_free(&all);
    return ok;
}

bool cloud_options_read(const Arguments *arguments, ph_cloud_options *options)
{
    const char *const *values = arguments->values;
    const Words *words = &arguments->repeated[CLOUD_THRESHOLD];
    ph_cloud_threshold *thresholds = NEW(ph_cloud_threshold, words->count);
    *options = (ph_cloud_options){.size = sizeof *options,
                                  .thresholds = thresholds,
                                  .threshold_count = (size_t)words->count,
                                  .fill_holes = values[CLOUD_FILL_HOLES] != NULL,
                                  .use_offset = values[CLOUD_OFFSET] != NULL,
                                  .coarse = values[CLOUD_COARSE] != NULL,
                                  .crop = values[CLOUD_CROP] != NULL};
    for (int64_t i = 0; i < words->count; i++)
        if (!read_threshold(arguments->command, words->items[i], &thresholds[i]))
            return false;
    int profile = PH_CLOUD_ACCA6;
    bool undilated = values[CLOUD_DILATE] && strcmp(values[CLOUD_DILATE], "0") == 0;
    bool ok = option_choice(arguments, CLOUD_PROFILE, &profile) &&
              (undilated || option_count(arguments, CLOUD_DILATE, &options->dilate)) &&
              option_positive(arguments, CLOUD_QUANTIFICATION, &options->quantification) &&
              (!values[CLOUD_OFFSET] || is_number(values[CLOUD_OFFSET], &options->offset) ||
               wrong_value(arguments, CLOUD_OFFSET, "a number, such as -1000 or 0"));
    options->profile = (ph_cloud_profile)profile;
    return ok;
}

void cloud_options_free(ph_cloud_options *options)
{
    free((void *)options->thresholds);
}

Json *cover_as_json(const ph_cloud_cover *cover)
{
    static const char *const keys[] = {"valid", "clear", "cloud", "cold_cloud", "ambiguous", "snow"};
    const int64_t counts[] = {cover->valid,      cover->clear,     cover->cloud,
                              cover->cold_cloud, cover->ambiguous, cover->snow};
    Json *result = json_new_object();
    json_put(result, "cloud_cover", json_new_number(cover->cloud_cover));
    json_put(result, "ambiguous_cover", json_new_number(cover->ambiguous_cover));
    for (int i = 0; i < COUNT_OF(keys); i++)
        json_put(result, keys[i], json_new_integer(counts[i]));
    json_put(result, "box", pixel_box_as_json(cover->box));
    return result;
}
