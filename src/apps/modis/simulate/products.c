/* The two files of a simulated pass, laid out as NASA's are. Only the five channels hold data. */
#include "../../texts.h"
#include "simulation.h"

#include <time.h>

enum { MOST_BANDS = 15, MOST_ATTRIBUTES = 8, TIE_COLUMNS = FRAMES / 5 + 1 };
enum { FILL = 65535, MISSING = 65534, SATURATED = 65533, HIGHEST_COUNT = 32767 };

/* What is computed: the ANGLES, and then these. */
enum { LAND = ANGLES, UNCERTAINTY, COUNTS, PLANES = COUNTS + CHANNELS };

#define NUMBERS(name, type, ...)                                   \
    {                                                              \
        name, NULL, type, (const double[]){__VA_ARGS__},           \
            sizeof((const double[]){__VA_ARGS__}) / sizeof(double) \
    }

static const struct {
    const char *name, *indexes, *dimension, *band_names;
    int bands;
    double scale, offset;
} groups[] = {
    {"EV_1KM_RefSB", "EV_1KM_RefSB_Uncert_Indexes", "Band_1KM_RefSB:MODIS_SWATH_Type_L1B",
     "8,9,10,11,12,13lo,13hi,14lo,14hi,15,16,17,18,19,26", 15, 2.8163e-5, 316.9722},
    {"EV_250_Aggr1km_RefSB", "EV_250_Aggr1km_RefSB_Uncert_Indexes", "Band_250M:MODIS_SWATH_Type_L1B", "1,2",
     2, 5.774333e-5, 0},
    {"EV_500_Aggr1km_RefSB", "EV_500_Aggr1km_RefSB_Uncert_Indexes", "Band_500M:MODIS_SWATH_Type_L1B",
     "3,4,5,6,7", 5, 6.011407e-5, 0},
};
enum { GROUPS = sizeof groups / sizeof *groups };

static const struct {
    int group, band;
} homes[CHANNELS] = {{2, 0}, {2, 1}, {1, 0}, {2, 4}, {0, 14}};

/* Each band has its own, as in a real file. */
static double scale_of(int group, int band)
{
    return (float)(groups[group].scale * (group ? 1 - 0.12 * band : 1.28 - 0.02 * band));
}

static const ph_hdf4_attribute *attributes_of(int plane)
{
    static const double latitudes[] = {-90, 90}, longitudes[] = {-180, 180}, zeniths[] = {0, 18000},
                        azimuths[] = {-18000, 18000}, codes[] = {0, 7}, indexes[] = {0, 15};
    static const double no_position = -999, no_angle = -32767, no_code = 221, no_index = 255,
                        hundredth = 0.01;
#define RANGE(type, range, fill)             \
    {"valid_range", NULL, type, range, 2},   \
    {                                        \
        "_FillValue", NULL, type, &(fill), 1 \
    }
#define DEGREES                            \
    {                                      \
        .name = "units", .text = "degrees" \
    }
    static const ph_hdf4_attribute lists[][5] = {
        {DEGREES, RANGE(PH_F32, latitudes, no_position)},
        {DEGREES, RANGE(PH_F32, longitudes, no_position)},
        {DEGREES, RANGE(PH_I16, zeniths, no_angle), {"scale_factor", NULL, PH_F64, &hundredth, 1}},
        {DEGREES, RANGE(PH_I16, azimuths, no_angle), {"scale_factor", NULL, PH_F64, &hundredth, 1}},
        {RANGE(PH_U8, codes, no_code)},
        {RANGE(PH_U8, indexes, no_index), {.name = "uncertainty_units", .text = "percent"}}};
    return lists[plane < SENSOR_ZENITH ? plane : plane - 2];
}

typedef struct {
    const Simulation *simulation;
    const Pass *pass;
    int64_t rows;
    void *planes[PLANES], *ties[ANGLES];
    ph_geo_box bounds;
    const char *daylight;
} Products;

static ph_type plane_type(int plane)
{
    return plane <= LONGITUDE ? PH_F32 : plane < ANGLES ? PH_I16 : plane < COUNTS ? PH_U8 : PH_U16;
}

static void encode(ph_image angles, ph_image reflectance, ph_image land, ph_image planes[PLANES])
{
    ph_image solar = ph_band(angles, SOLAR_ZENITH), cosine = ph_cos(ph_mul(solar, RADIANS));
    ph_image night = ph_gt(solar, NIGHT_ZENITH);
    for (int i = 0; i < ANGLES; i++)
        planes[i] = ph_mul(ph_band(angles, i), i <= LONGITUDE ? 1.0 : 100.0);
    planes[LAND] = ph_select(land, 1, 5); /* deep inland water */
    planes[UNCERTAINTY] = ph_select(night, 255, ph_select(ph_is_valid(ph_band(reflectance, 0)), 2, 15));
    for (int k = 0; k < CHANNELS; k++) {
        ph_image count =
            ph_div(ph_mul(ph_band(reflectance, k), cosine), scale_of(homes[k].group, homes[k].band));
        count = ph_add(count, groups[homes[k].group].offset);
        count = ph_fill_nodata(ph_select(ph_gt(count, HIGHEST_COUNT), SATURATED, count), MISSING);
        planes[COUNTS + k] = ph_select(night, FILL, count);
    }
    for (int i = 0; i < PLANES; i++)
        planes[i] = ph_cast(planes[i], plane_type(i));
}

static bool compute_planes(Products *products, const ph_image planes[PLANES])
{
    size_t capacities[PLANES];
    for (int i = 0; i < PLANES; i++) {
        capacities[i] = (size_t)products->rows * FRAMES * ph_type_size(plane_type(i));
        products->planes[i] = malloc(capacities[i]);
        if (!products->planes[i] || (i < ANGLES && !(products->ties[i] = malloc(capacities[i] / 20))))
            return !REFUSE("ph_modis_simulate", "out of memory");
    }
    if (ph_to_memory_all(planes, products->planes, capacities, PLANES, NULL))
        return false;
    for (int i = 0; i < ANGLES; i++) {
        size_t size = ph_type_size(plane_type(i));
        char *tie = products->ties[i];
        for (size_t y = 2; y < (size_t)products->rows; y += 5)
            for (size_t x = 2; x < FRAMES; x += 5, tie += size)
                memcpy(tie, (char *)products->planes[i] + (y * FRAMES + x) * size, size);
    }
    return true;
}

static void print_object(FILE *text, const char *name, const char *quote, const char *value)
{
    fprintf(text, "  OBJECT = %s\n    NUM_VAL = 1\n    VALUE = %s%s%s\n  END_OBJECT = %s\n", name, quote,
            value, quote, name);
}

static void print_time(FILE *text, const char *date_name, const char *time_name, double time)
{
    char stamp[PH_TIME_TEXT_SIZE], part[32];
    snprintf(part, sizeof part, "%.10s", ph_time_format(time, stamp));
    print_object(text, date_name, "\"", part);
    snprintf(part, sizeof part, "%.8s.000000", stamp + 11);
    print_object(text, time_name, "\"", part);
}

/* In ODL, as the archive keeps it. The caller frees the text. */
static char *describe(const Products *products, const char *product, const char *file, bool inventory)
{
    static const char *const sides[] = {"WESTBOUNDINGCOORDINATE", "SOUTHBOUNDINGCOORDINATE",
                                        "EASTBOUNDINGCOORDINATE", "NORTHBOUNDINGCOORDINATE"};
    const ph_geo_box box = products->bounds;
    const double bounds[] = {box.west, box.south, box.east, box.north};
    const char *group = inventory ? "INVENTORYMETADATA" : "ARCHIVEDMETADATA";
    char *all = NULL, number[32];
    size_t length = 0;
    FILE *text = open_memstream(&all, &length);
    if (!text)
        return NULL;
    fprintf(text, "GROUP = %s\n", group);
    if (inventory) {
        print_object(text, "LOCALGRANULEID", "\"", file);
        print_object(text, "SHORTNAME", "\"", product);
        print_object(text, "DAYNIGHTFLAG", "\"", products->daylight);
        print_time(text, "RANGEBEGINNINGDATE", "RANGEBEGINNINGTIME", products->pass->start);
        print_time(text, "RANGEENDINGDATE", "RANGEENDINGTIME", products->pass->start + GRANULE_SECONDS);
        print_object(text, "ASSOCIATEDPLATFORMSHORTNAME.1", "\"",
                     products->pass->satellite ? "Aqua" : "Terra");
        print_object(text, "ASSOCIATEDINSTRUMENTSHORTNAME.1", "\"", "MODIS");
    }
    locale_t usual = plain_numbers_begin();
    for (int i = 0; !inventory && i < 4; i++) {
        snprintf(number, sizeof number, "%.6f", bounds[i]);
        print_object(text, sides[i], "", number);
    }
    plain_numbers_end(usual);
    fprintf(text, "END_GROUP = %s\nEND\n", group);
    fclose(text);
    return all;
}

static bool write_product(const Products *products, const char *level, const ph_hdf4_array *arrays,
                          size_t count)
{
    char product[16], start[16], made[16], file[64], path[LONGEST_PATH];
    time_t times[] = {(time_t)products->pass->start, (time_t)products->pass->start + SECONDS_A_DAY};
    struct tm parts;
    strftime(start, sizeof start, "%Y%j.%H%M", gmtime_r(&times[0], &parts));
    strftime(made, sizeof made, "%Y%j%H%M%S", gmtime_r(&times[1], &parts));
    snprintf(product, sizeof product, "%s%s", products->pass->satellite ? "MYD" : "MOD", level);
    snprintf(file, sizeof file, "%s.A%s.061.%s.hdf", product, start, made);
    snprintf(path, sizeof path, "%s/%s", products->simulation->folder, file);
    char *core = describe(products, product, file, true), *archive = describe(products, product, file, false);
    const ph_hdf4_attribute attributes[] = {
        {.name = "CoreMetadata.0", .text = core},
        {.name = "ArchiveMetadata.0", .text = archive},
        NUMBERS("Number of Scans", PH_I32, products->pass->scan_count),
        NUMBERS("Max Earth View Frames", PH_I32, FRAMES),
        {.name = "comment", .text = "Simulated by phorus; not a measurement"},
        {0}};
    const ph_hdf4_options options = {sizeof options, attributes, products->simulation->options.compress};
    bool ok = !ph_save_hdf4(arrays, count, path, &options);
    if (ok)
        simulation_announce(products->simulation, path);
    free(core);
    free(archive);
    return ok;
}

static ph_hdf4_array geometry_array(const Products *products, int plane, bool ties)
{
    static const char *const names[] = {"Latitude",     "Longitude",     "SolarZenith", "SolarAzimuth",
                                        "SensorZenith", "SensorAzimuth", "Land/SeaMask"};
    return (ph_hdf4_array){sizeof(ph_hdf4_array),
                           names[plane],
                           plane_type(plane),
                           ties ? TIE_COLUMNS : FRAMES,
                           products->rows / (ties ? 5 : 1),
                           1,
                           (const void *const *)(ties ? products->ties : products->planes) + plane,
                           NULL,
                           ties ? "2*nscans:MODIS_SWATH_Type_L1B" : "nscans*10:MODIS_Swath_Type_GEO",
                           ties ? "1KM_geo_dim:MODIS_SWATH_Type_L1B" : "mframes:MODIS_Swath_Type_GEO",
                           attributes_of(plane)};
}

static bool write_geolocation(const Products *products)
{
    ph_hdf4_array arrays[LAND + 1];
    for (int plane = 0; plane <= LAND; plane++)
        arrays[plane] = geometry_array(products, plane, false);
    return write_product(products, "03", arrays, LAND + 1);
}

static bool write_level_1b(const Products *products)
{
    static const double range[] = {0, HIGHEST_COUNT}, fill = FILL;
    const void *counts[GROUPS][MOST_BANDS] = {{0}}, *indexes[GROUPS][MOST_BANDS] = {{0}};
    double scales[GROUPS][MOST_BANDS], offsets[GROUPS][MOST_BANDS];
    ph_hdf4_attribute attributes[GROUPS][MOST_ATTRIBUTES];
    ph_hdf4_array arrays[ANGLES + 2 * GROUPS], *next = arrays;
    for (int k = 0; k < CHANNELS; k++) {
        counts[homes[k].group][homes[k].band] = products->planes[COUNTS + k];
        indexes[homes[k].group][homes[k].band] = products->planes[UNCERTAINTY];
    }
    for (int plane = 0; plane < ANGLES; plane++)
        *next++ = geometry_array(products, plane, true);
    for (int g = 0; g < GROUPS; g++, next += 2) {
        for (int band = 0; band < groups[g].bands; band++) {
            scales[g][band] = scale_of(g, band);
            offsets[g][band] = groups[g].offset;
        }
        const ph_hdf4_attribute own[MOST_ATTRIBUTES] = {
            {.name = "units", .text = "none"},
            RANGE(PH_U16, range, fill),
            {.name = "band_names", .text = groups[g].band_names},
            {"reflectance_scales", NULL, PH_F32, scales[g], (size_t)groups[g].bands},
            {"reflectance_offsets", NULL, PH_F32, offsets[g], (size_t)groups[g].bands},
            {.name = "reflectance_units", .text = "none"}};
        memcpy(attributes[g], own, sizeof own);
        next[0] = next[1] = (ph_hdf4_array){sizeof(ph_hdf4_array),
                                            groups[g].name,
                                            PH_U16,
                                            FRAMES,
                                            products->rows,
                                            groups[g].bands,
                                            counts[g],
                                            groups[g].dimension,
                                            "10*nscans:MODIS_SWATH_Type_L1B",
                                            "Max_EV_frames:MODIS_SWATH_Type_L1B",
                                            attributes[g]};
        next[1].name = groups[g].indexes;
        next[1].type = PH_U8;
        next[1].planes = indexes[g];
        next[1].attributes = attributes_of(UNCERTAINTY);
    }
    return write_product(products, "021KM", arrays, (size_t)(next - arrays));
}

bool granules_write(const Simulation *simulation, const Pass *pass, ph_image angles, ph_image reflectance,
                    ph_image land)
{
    Products products = {.simulation = simulation, .pass = pass, .rows = ph_height(angles)};
    ph_image planes[PLANES], solar = ph_band(angles, SOLAR_ZENITH);
    encode(angles, reflectance, land, planes);
    products.daylight = ph_minimum(solar) > NIGHT_ZENITH   ? "Night"
                        : ph_maximum(solar) > NIGHT_ZENITH ? "Both"
                                                           : "Day";
    bool ok =
        compute_planes(&products, planes) &&
        !ph_swath_extent(ph_band(angles, LATITUDE), ph_band(angles, LONGITUDE), &products.bounds, NULL) &&
        write_geolocation(&products) && write_level_1b(&products);
    for (int i = 0; i < PLANES; i++)
        free(products.planes[i]);
    for (int i = 0; i < ANGLES; i++)
        free(products.ties[i]);
    return ok;
}
