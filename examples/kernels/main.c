/* kernels IN OUT: finds the strongest straight edge, and writes a smoothed and rippled picture. */
#include "parameters.h"

#include <phorus/phorus.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    ph_init(&argc, &argv);
    ph_image in = argc == 3 ? ph_load(argv[1]) : ph_fail("usage", "kernels IN OUT");

    Bilateral bilateral = {.contrast = 10};
    ph_kernel_options smoothing = {
        .size = sizeof smoothing, .parameters = &bilateral, .parameter_bytes = sizeof bilateral};
    ph_image smooth = ph_kernel("bilateral", &in, 1, &smoothing);

    ph_kernel_options rippling = {.size = sizeof rippling, .reach = 6};
    ph_image rippled = ph_kernel("ripple", &smooth, 1, &rippling);

    int64_t farthest = ph_width(in) + ph_height(in);
    ph_kernel_size table = {.width = 180, .height = 2 * farthest};
    ph_kernel_options voting = {.size = sizeof voting, .output_sizes = &table};
    ph_image edges = ph_gt(ph_abs(ph_gauss_derivative(ph_band(smooth, 0), 1, 1, 0, 1)), 20);
    ph_image votes = ph_kernel("hough", &edges, 1, &voting);

    if (!ph_save(rippled, argv[2]))
        printf("%g pixels lie on the strongest edge\n", ph_maximum(votes));
    return ph_finalize();
}
