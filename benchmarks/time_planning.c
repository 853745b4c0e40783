/* time_planning COUNT: prints the seconds to record and plan a chain of operations. They include running it
 * on one pixel, which shows that nothing was skipped. */
#include "clock.h"

#include <phorus/phorus.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    ph_init(&argc, &argv);
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 100000;
    double pixel = 0;
    ph_image sum = ph_from_memory(&pixel, 1, 1, 1, PH_F64);
    double start = seconds_now();
    for (long i = 1; i <= count; i++) {
        ph_scope scope = ph_scope_begin();
        ph_assign(&sum, ph_add(sum, (double)i));
        ph_scope_end(scope);
    }
    ph_to_memory(sum, &pixel, sizeof pixel);
    printf("%.6f\n", seconds_now() - start);
    if (pixel != (double)count * (double)(count + 1) / 2)
        ph_fail("time_planning", "the sum is wrong: %.0f", pixel);
    return ph_finalize();
}
