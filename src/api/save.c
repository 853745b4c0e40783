/* ph_save. Values that stand for nodata exist only here and in load.c. */
#include "api/call.h"
#include "lazy/evaluate.h"
#include "lazy/file_source.h"

#include <math.h>
#include <phorus/files.h>
#include <string.h>

/* Whether a u8 image is 1 anywhere. After a failure the call has its cause, and the answer is no. */
static bool anywhere(Node *test)
{
    double highest = 0;
    Node *statistic = record_statistic(record_summary(record_cast(test, PH_F32)), PH_MAXIMUM, false);
    return call_try(evaluate_to_number(statistic, &highest, &call_fault)) && highest > 0;
}

static bool occurs(const Value *value, long double candidate)
{
    Node *number = record_number(value->pixels->shape.type, candidate);
    return !isnan(candidate) &&
           anywhere(both_valid(record_pixel(OP_EQ, value->pixels, number, NULL), value->valid));
}

/* The value that the image was loaded with, if no valid pixel has come to equal it; else NaN, or an end of
 * the integer type's range; else a mask, of which a file has one for all bands. */
static bool choose_nodata(const Value *value, Picture *picture)
{
    ph_type type = value->pixels->shape.type;
    const BandTable *table = value->metadata.bands;
    picture->has_nodata = true;
    if (table && table->stored_type == type && table->band->has_nodata &&
        !occurs(value, table->band->nodata)) {
        picture->nodata = table->band->nodata;
        return true;
    }
    picture->nodata = NAN;
    if (type_is_real(type))
        return true;
    picture->has_nodata = value->valid && anywhere(record_pixel(OP_NOT, value->valid, NULL, NULL));
    bool is_signed = type_lowest(type) < 0;
    for (int attempt = 0; picture->has_nodata && attempt < 2; attempt++) {
        picture->nodata = is_signed == (attempt == 0) ? type_lowest(type) : type_highest(type);
        if (!occurs(value, picture->nodata))
            return true;
    }
    if (picture->has_nodata && value->valid->shape.bands == 1) {
        Shape grid = value->pixels->shape;
        grid.bands = 1;
        Node *mask =
            record_pixel(OP_SELECT, value->valid, record_number(PH_U8, 255), record_number(PH_U8, 0));
        picture->has_nodata = false;
        return call_try(evaluate_to_view(record_spread(mask, grid), &picture->mask, &call_fault));
    }
    return call_check(
        !picture->has_nodata,
        "the image has nodata, but valid pixels take both ends of the %s range; name a free value "
        "in the options, cast to a wider type, or use ph_fill_nodata",
        type_name(type));
}

static bool accept_nodata(const Value *value, double nodata, Picture *picture)
{
    picture->has_nodata = true;
    picture->nodata = value->pixels->shape.type == PH_F32 ? (float)nodata : nodata;
    return call_check(!occurs(value, nodata), "valid pixels equal the nodata value %g, and would be lost",
                      nodata);
}

/* Images loaded from a file that is about to be replaced take their pixels into memory first. */
static bool rescue_loaded_images(const Output *output)
{
    for (Node *node = NULL; (node = file_source_endangered(output));)
        if (!call_try(evaluate(&node, 1, &call_fault)))
            return false;
    return true;
}

static bool check_save(const Value *value, const char *path, const ph_save_options *options,
                       ph_save_options *chosen, Destination *destination)
{
    if (!value || !call_options(chosen, sizeof *chosen, options) ||
        !call_check(path && *path, "no file name was given"))
        return false;
    ph_type type = value->pixels->shape.type;
    *destination = (Destination){path, chosen->format, chosen->creation_options};
    return call_check(!chosen->use_nodata || type_holds(type, chosen->nodata),
                      "nodata is %g, which %s cannot hold", chosen->nodata, type_name(type)) &&
           call_try(output_check(destination, value->pixels->shape, &call_fault));
}

int ph_check_save(ph_image image, const char *path, const ph_save_options *options)
{
    ph_save_options chosen = {0};
    Destination destination;
    call_begin("ph_save");
    check_save(call_operand(image), path, options, &chosen, &destination);
    return call_status();
}

typedef struct {
    Destination destination;
    Picture picture;
    Output *output;
} Saving;

/* A file whose pixels lie at known places is made now, and the ranks write into it as they compute. */
static bool begin_saving(const Value *value, const ph_save_options *options, Saving *saving,
                         Delivery *delivery)
{
    Picture *picture = &saving->picture;
    value_mark_read(value);
    *picture = (Picture){.pixels = {.shape = value->pixels->shape}, .metadata = value->metadata};
    if (!(options->use_nodata ? accept_nodata(value, options->nodata, picture)
                              : choose_nodata(value, picture)) ||
        call_has_failed()) /* looking for a free value may have failed */
        return false;
    delivery->node = picture->has_nodata ? value_filled(value, picture->nodata) : value->pixels;
    if (!output_is_direct(&saving->destination, picture))
        return true;
    saving->output = output_prepare(&saving->destination, picture, &delivery->layout, &call_fault);
    if (!call_try(saving->output))
        return false;
    delivery->port = (Port){.kind = PORT_FILE, .writes = true};
    delivery->shared = port_is_shared(&delivery->port, &delivery->layout);
    return true;
}

static bool end_saving(Saving *saving, const Delivery *delivery)
{
    return (saving->output ||
            call_try(evaluate_to_view(delivery->node, &saving->picture.pixels, &call_fault) &&
                     (saving->output = output_write(&saving->destination, &saving->picture, &call_fault)))) &&
           rescue_loaded_images(saving->output);
}

static bool is_new_path(const char *const *paths, size_t index)
{
    bool ok = true;
    for (size_t earlier = 0; ok && earlier < index; earlier++)
        ok =
            call_check(strcmp(paths[earlier], paths[index]) != 0, "%s is named for two images", paths[index]);
    return ok;
}

int ph_save_all(const ph_image *images, const char *const *paths, size_t count,
                const ph_save_options *options)
{
    ph_save_options chosen = {0};
    if (!call_begin("ph_save") || !call_check(!count || (images && paths), "a list is NULL") ||
        !call_check(count <= MAX_BANDS, "%zu images are too many for one call", count))
        return call_status();
    Saving *savings = NEW(Saving, (int64_t)count);
    Delivery *deliveries = NEW(Delivery, (int64_t)count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = check_save(call_operand(images[i]), paths[i], options, &chosen, &savings[i].destination) &&
             is_new_path(paths, i);
    for (size_t i = 0; ok && i < count; i++)
        ok = begin_saving(call_operand(images[i]), &chosen, &savings[i], &deliveries[i]);
    ok = ok && call_try(evaluate_deliveries(deliveries, (int64_t)count, &call_fault));
    for (size_t i = 0; ok && i < count; i++)
        ok = end_saving(&savings[i], &deliveries[i]);
    for (size_t i = 0; i < count; i++) {
        ok = ok && call_try(output_publish(savings[i].output, &call_fault));
        output_free(savings[i].output);
        bytes_free(&deliveries[i].layout);
    }
    free(savings);
    free(deliveries);
    return call_status();
}

int ph_save_with(ph_image image, const char *path, const ph_save_options *options)
{
    return ph_save_all(&image, &path, 1, options);
}

int ph_save(ph_image image, const char *path)
{
    return ph_save_with(image, path, NULL);
}
