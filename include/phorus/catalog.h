/* A catalogue of scenes, searched by place and time. It is a SQLite file, or a MongoDB database that a team
 * shares. Any number of processes and threads may use one at once.
 *
 * Calls that return a pointer return NULL on failure, and ph_error gives the cause. */
#ifndef PHORUS_CATALOG_H
#define PHORUS_CATALOG_H

#include <phorus/types.h>

/* Degrees on WGS 84, edges included. A box whose west is greater than its east crosses the date line, and one
 * round a pole runs from -180 to 180. Longitudes up to 360 are accepted, and stored within -180 to 180. */
typedef struct ph_geo_box {
    double west, south, east, north;
} ph_geo_box;

typedef struct ph_pixel_box {
    int64_t x, y, width, height;
} ph_pixel_box;

/* The smallest box that holds the pixels of `mask` that are neither 0 nor nodata; all 0 if there are none. It
 * counts in pixels of a grid of that size, which may be a whole number of times finer; 0 is the mask's own.
 * The mask is computed and kept. */
PH_API int ph_nonzero_box(ph_image mask, int64_t width, int64_t height, ph_pixel_box *box);

/* Only the path is needed. What is not known is NULL, 0 or false. */
typedef struct ph_scene {
    size_t size;
    const char *path;    /* identifies the scene; a relative one is stored as absolute */
    const char *sensor;  /* such as "Landsat-8", "Sentinel-2B" or "MODIS-Terra" */
    const char *product; /* such as "L1TP", "S2MSI1C" or "MOD021KM" */
    const char *crs;     /* "EPSG:code", or WKT */
    int64_t width, height;
    bool has_time, has_footprint, has_valid_box, has_quality;
    double time; /* seconds since 1970 in UTC */
    ph_geo_box footprint;
    ph_pixel_box valid_box; /* holds all valid pixels, within width x height; all 0 if there are none */
    double quality;         /* from 0 to 1, the best; read from a product as 1 - its cloud cover */
} ph_scene;

/* Scenes that the library hands out. They last until the list is freed. Their size is the library's, so after
 * `copy = *scene` set `copy.size = sizeof copy`. */
typedef struct ph_scenes ph_scenes;

PH_API size_t ph_scenes_count(const ph_scenes *scenes);                     /* 0 for NULL */
PH_API const ph_scene *ph_scenes_at(const ph_scenes *scenes, size_t index); /* NULL beyond the end */
PH_API void ph_scenes_free(ph_scenes *scenes);

typedef struct ph_scene_options {
    size_t size;
    bool skip_pixels; /* leave the valid box unknown, and read only headers */
    bool use_nodata;  /* pixels of the value below are not valid; 0 never is in Landsat and Sentinel-2 */
    double nodata;
} ph_scene_options;

/* A list of one scene: all that a raster, a MODIS granule, or a Landsat or Sentinel-2 product (its folder,
 * zip or metadata file) says of itself. A product's size and valid box are those of its band 4, but
 * Sentinel-2's box comes from its small B01, widened by a pixel, if it has that. */
PH_API ph_scenes *ph_scene_read(const char *path, const ph_scene_options *options);

typedef struct ph_catalog ph_catalog;

typedef struct ph_catalog_options {
    size_t size;
    bool create; /* make the catalogue if it does not exist */
} ph_catalog_options;

/* `address` is a file's name, or mongodb://[USER:PASSWORD@]HOST[:PORT][/DATABASE]. */
PH_API ph_catalog *ph_catalog_open(const char *address, const ph_catalog_options *options);
PH_API void ph_catalog_close(ph_catalog *catalog);

/* Each scene replaces any with the same path. If one of them is wrong, none is stored. */
PH_API int ph_catalog_add(ph_catalog *catalog, const ph_scene *scenes, size_t count);

/* Changes what `changes` knows in the scene with its path, and keeps the rest. Fails if there is none. */
PH_API int ph_catalog_update(ph_catalog *catalog, const ph_scene *changes);

/* Forgets the scenes, and leaves their files. If one is not in the catalogue, none is removed. */
PH_API int ph_catalog_remove(ph_catalog *catalog, const char *const *paths, size_t count);

/* A scene must meet every condition that is set, and fails those on what is not known of it. */
typedef struct ph_scene_query {
    size_t size;
    const char *path;
    const char *sensor, *product; /* how they start, in any case: "modis" finds Terra's and Aqua's */
    bool has_box, has_from, has_until;
    ph_geo_box box;     /* overlaps or touches the footprint */
    double from, until; /* from <= time < until */
    double min_quality;
    size_t limit; /* only the first so many */
} ph_scene_query;

/* In order of time and then of path; those without a time come first. A NULL query finds all. */
PH_API ph_scenes *ph_catalog_find(ph_catalog *catalog, const ph_scene_query *query);

/* Reads 2024, 2024-03, 2024-03-09, 2024-069 or 2024-03-09T14:30[:05[.25]][Z|+01:00], in UTC unless it says
 * otherwise. It stands for the year, month, day, minute or second from *start until *end, which may be NULL.
 * False if the text is no such date; that leaves no error to read. */
PH_API bool ph_time_parse(const char *text, double *start, double *end);

/* Writes 2024-03-09T14:30:05Z, with milliseconds if there are any, and returns `text`. */
#define PH_TIME_TEXT_SIZE 32
PH_API char *ph_time_format(double time, char text[PH_TIME_TEXT_SIZE]);

#endif
