#ifndef CORE_ROUTINES_COLUMN_SCAN_H
#define CORE_ROUTINES_COLUMN_SCAN_H

#include "core/routines/common.h"

/* The variants. Each starts from 0. */
typedef enum {
    SCAN_SUM_DOWN,
    SCAN_SUM_VALID_DOWN, /* NaN adds nothing */
    SCAN_MAX_DOWN,
    SCAN_MAX_UP
} ScanKind;

#endif
