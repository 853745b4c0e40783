/* Line detection by rotating the image: lines_convrot IN OUT, alone or under mpirun. */
#include <phorus/phorus.h>
#include <stdio.h>

static const ph_line_scale scales[] = {{3, 1}, {3, 2}, {5, 1}, {5, 2}, {5, 3}, {7, 1}, {7, 2}, {7, 3}};

static ph_image horizontal_lines(ph_image image, double dark)
{
    ph_image best = ph_zeros_like(image, PH_F32);
    for (int s = 0; s < 8; s++) {
        double su = scales[s].along, sv = scales[s].across;
        ph_image curvature = ph_gauss_derivative(image, su, sv, 0, 2);
        ph_image brightness = ph_max(ph_gauss_derivative(image, su, sv, 0, 0), dark);
        best = ph_max(best, ph_mul(ph_absdiv(curvature, brightness), su * sv));
    }
    return best;
}

int main(int argc, char **argv)
{
    ph_init(&argc, &argv);
    ph_image in = argc == 3 ? ph_load(argv[1]) : ph_fail("usage", "lines_convrot IN OUT");
    ph_image best = ph_zeros_like(in, PH_F32);
    ph_warp_options back = {.size = sizeof back, .width = ph_width(in), .height = ph_height(in)};
    double dark = 0.01 * ph_maximum(ph_abs(in));
    for (int k = 0; k < 36; k++) {
        ph_scope scope = ph_scope_begin();
        double theta = k * PH_PI / 36;
        ph_image found = horizontal_lines(ph_rotate(in, -theta), dark);
        ph_assign(&best, ph_max(best, ph_rotate_with(found, theta, &back)));
        ph_scope_end(scope);
    }
    if (ph_save(best, argv[argc - 1]) == 0)
        printf("strongest line: %g\n", ph_maximum(best));
    return ph_finalize();
}
