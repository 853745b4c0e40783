/* The types that every other header uses.
 *
 * Each options struct starts with its size, and a field left zero takes its default:
 *
 *     ph_filter_options options = {.size = sizeof options, .border = PH_BORDER_CLAMP};
 *
 * NULL in place of the struct gives every default. Later releases may append fields to a struct that starts
 * with its size, or that only the library makes. Every other struct is frozen.
 *
 * A function that returns int returns 0 on success and 1 on failure, unless it says otherwise. */
#ifndef PHORUS_TYPES_H
#define PHORUS_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PH_VERSION "0.1.0"
#define PH_PI 3.14159265358979323846

#ifdef __cplusplus
#define PH_API extern "C" __attribute__((visibility("default")))
#else
#define PH_API __attribute__((visibility("default")))
#endif

/* A checked handle to an immutable image, or to the error that prevented it. All zeros is "no image". */
typedef struct ph_image {
    uint64_t id;
} ph_image;

typedef enum ph_type {
    PH_NO_TYPE = 0,
    PH_U8 = 1,
    PH_I8 = 2,
    PH_U16 = 3,
    PH_I16 = 4,
    PH_U32 = 5,
    PH_I32 = 6,
    PH_U64 = 7,
    PH_I64 = 8,
    PH_F32 = 9,
    PH_F64 = 10
} ph_type;

/* What lies beyond the edge of an image whose row is a b c. */
typedef enum ph_border {
    PH_BORDER_MIRROR = 0,  /* c b a | a b c | c b a */
    PH_BORDER_CLAMP = 1,   /* a a a | a b c | c c c */
    PH_BORDER_WRAP = 2,    /* a b c | a b c | a b c */
    PH_BORDER_CONSTANT = 3 /* v v v | a b c | v v v, where NaN is nodata */
} ph_border;

#endif
