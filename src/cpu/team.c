#include "cpu/team.h"

static int64_t all; /* a GPU may have more streams than the rank has threads */

void team_start(int64_t threads)
{
    all = threads;
}

int team_for(int64_t wanted)
{
    if (wanted <= 1)
        return 1;
    if (wanted > all)
        all = wanted;
    return (int)all;
}

int64_t team_size(void)
{
    return all > 1 ? all : 1;
}
