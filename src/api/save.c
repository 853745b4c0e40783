/* ph_save. Values that stand for nodata exist only here and in load.c. */
#include "api/call.h"
#include "lazy/evaluate.h"
#include "lazy/file_source.h"

#include <math.h>
#include <phorus/files.h>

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

int ph_save_with(ph_image image, const char *path, const ph_save_options *options)
{
    ph_save_options chosen = {0};
    Destination destination;
    call_begin("ph_save");
    const Value *value = call_operand(image);
    if (!check_save(value, path, options, &chosen, &destination))
        return call_status();
    value_mark_read(value);
    Picture picture = {.metadata = value->metadata};
    if (!(chosen.use_nodata ? accept_nodata(value, chosen.nodata, &picture)
                            : choose_nodata(value, &picture)) ||
        call_has_failed() || /* looking for a free value may have failed */
        !call_try(evaluate_to_view(picture.has_nodata ? value_filled(value, picture.nodata) : value->pixels,
                                   &picture.pixels, &call_fault)))
        return call_status();
    Output *output = output_write(&destination, &picture, &call_fault);
    if (call_try(output) && rescue_loaded_images(output))
        (void)call_try(output_publish(output, &call_fault));
    output_free(output);
    return call_status();
}

int ph_save(ph_image image, const char *path)
{
    return ph_save_with(image, path, NULL);
}
