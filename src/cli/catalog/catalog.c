#include "cli/catalog/catalog.h"

#include "cli/figures.h"

#include <math.h>
#include <string.h>

bool operands_are_paths(const Arguments *arguments)
{
    for (int64_t i = 0; i < arguments->operands.count; i++)
        if (strncasecmp(arguments->operands.items[i], "mongodb", 7) == 0 &&
            strstr(arguments->operands.items[i], ":/"))
            return usage_error(arguments->command, "give the catalogue's address with --catalog");
    return true;
}

bool option_numbers(const Arguments *arguments, int option, char separator, int count, double *numbers)
{
    const char *text = arguments->values[option];
    for (int i = 0; text && i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? separator : '\0'))
            return wrong_value(arguments, option,
                               count > 1 ? arguments->command->options[option].value : "a number");
        text = end + 1;
    }
    return true;
}

bool option_geo_box(const Arguments *arguments, int option, bool *given, ph_geo_box *box)
{
    double edges[4] = {0};
    if (!arguments->values[option])
        return true;
    if (!option_numbers(arguments, option, ',', 4, edges))
        return false;
    *given = true;
    *box = (ph_geo_box){edges[0], edges[1], edges[2], edges[3]};
    return (fabs(box->west) <= 360 && fabs(box->east) <= 360 && box->south >= -90 &&
            box->south <= box->north && box->north <= 90) ||
           wrong_value(arguments, option,
                       "WEST,SOUTH,EAST,NORTH in degrees, with -90 <= SOUTH <= NORTH <= 90");
}

bool option_time(const Arguments *arguments, int option, double *start, double *end)
{
    return !arguments->values[option] || ph_time_parse(arguments->values[option], start, end) ||
           wrong_value(arguments, option, "a date that exists, such as 2024-03-09 or 2024-03-09T14:30:05Z");
}

bool option_quality(const Arguments *arguments, int option, double *quality)
{
    return option_numbers(arguments, option, '\0', 1, quality) &&
           ((*quality >= 0 && *quality <= 1) || wrong_value(arguments, option, "from 0 to 1"));
}

ph_catalog *open_catalog(const Arguments *arguments, bool create)
{
    const char *usual = getenv("PHORUS_CATALOG");
    const char *address = arguments->values[CATALOG] ? arguments->values[CATALOG]
                          : usual && *usual          ? usual
                                                     : DEFAULT_CATALOG;
    return ph_catalog_open(address, &(ph_catalog_options){sizeof(ph_catalog_options), create});
}

static void put_text(Json *object, const char *key, const char *text)
{
    json_put(object, key, text ? json_new_text(text) : json_new_number(NAN));
}

Json *scene_as_json(const ph_scene *scene)
{
    char time[PH_TIME_TEXT_SIZE];
    Json *object = json_new_object();
    put_text(object, "path", scene->path);
    put_text(object, "sensor", scene->sensor);
    put_text(object, "product", scene->product);
    put_text(object, "time", scene->has_time ? ph_time_format(scene->time, time) : NULL);
    put_text(object, "crs", scene->crs);
    json_put(object, "width", scene->width ? json_new_integer(scene->width) : json_new_number(NAN));
    json_put(object, "height", scene->height ? json_new_integer(scene->height) : json_new_number(NAN));
    json_put(object, "quality", json_new_number(scene->has_quality ? scene->quality : NAN));
    Json *footprint = scene->has_footprint ? json_new_object() : json_new_number(NAN);
    if (scene->has_footprint) {
        json_put(footprint, "west", json_new_number(scene->footprint.west));
        json_put(footprint, "south", json_new_number(scene->footprint.south));
        json_put(footprint, "east", json_new_number(scene->footprint.east));
        json_put(footprint, "north", json_new_number(scene->footprint.north));
    }
    json_put(object, "footprint", footprint);
    json_put(object, "valid_box",
             scene->has_valid_box ? pixel_box_as_json(scene->valid_box) : json_new_number(NAN));
    return object;
}

const Command catalog_command = {
    .name = "catalog",
    .summary = "Keeps a catalogue of scenes, and finds them by place and time.",
    .subcommands = (const Command *const[]){&catalog_add_command, &catalog_find_command,
                                            &catalog_update_command, &catalog_remove_command, NULL},
};
