/* The option that says which pixels touch. */
#ifndef API_CONNECTIVITY_H
#define API_CONNECTIVITY_H

#include "api/call.h"

/* 0 becomes the default. */
static inline bool call_connectivity(int *connectivity)
{
    *connectivity = *connectivity ? *connectivity : 8;
    return call_check(*connectivity == 4 || *connectivity == 8, "the connectivity is %d, but must be 4 or 8",
                      *connectivity);
}

#endif
