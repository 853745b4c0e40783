/* time_lines conv2d|convrot IN OUT REPEATS: prints the seconds of each warm run, from the first call that
 * records to the last pixel computed, and saves the last result. The input stays where the work is done. */
#include "clock.h"

#include <phorus/phorus.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    ph_init(&argc, &argv);
    if (argc != 5) {
        ph_fail("usage", "time_lines conv2d|convrot IN OUT REPEATS");
        return ph_finalize();
    }
    ph_lines_options options = {.size = sizeof options,
                                .method = strcmp(argv[1], "convrot") ? PH_LINES_CONV2D : PH_LINES_CONVROT};
    ph_image in = ph_cache(ph_load(argv[2]));
    long repeats = strtol(argv[4], NULL, 10);
    for (long run = 0; run <= repeats; run++) {
        ph_scope scope = ph_scope_begin();
        double start = seconds_now();
        ph_image lines = ph_lines_with(in, &options);
        if (ph_compute(&lines, 1))
            break;
        if (run > 0)
            printf("%.6f\n", seconds_now() - start);
        if (run == repeats)
            ph_save(lines, argv[3]);
        ph_scope_end(scope); /* or the next run would find its result already there */
    }
    return ph_finalize();
}
