/* Shared by the program and the bilateral kernel. */
#ifndef PARAMETERS_H
#define PARAMETERS_H

typedef struct {
    float contrast; /* a neighbour that differs by this much has half the weight */
} Bilateral;

#endif
