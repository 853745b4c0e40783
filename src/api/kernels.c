#include "api/kernels.h"

#include "core/memory.h"

#include <math.h>

/* A derivative over the Gaussian itself. The second takes the sampled variance, so that it sums to 0. */
static double derivative_factor(int order, double at, double sigma, double variance)
{
    if (order == 0)
        return 1;
    return order == 1 ? -at / (sigma * sigma) : (at * at - variance) / (sigma * sigma * sigma * sigma);
}

Kernel gaussian_kernel(double sigma_u, double sigma_v, double angle, int order_u, int order_v)
{
    int64_t radius = (int64_t)ceil(3 * fmax(sigma_u, sigma_v));
    int64_t side = 2 * radius + 1;
    int64_t rows = sigma_v > 0 ? side : 1;
    int64_t middle = side * rows / 2;
    double *weights = NEW(double, side *rows);
    double cosine = cos(angle);
    double sine = sin(angle);
    double total = 0;
    double variance_u = 0;
    double variance_v = 0;
    /* A half turn leaves the Gaussian unchanged, so only the first half is worked out. */
    for (int pass = 0; pass < 2; pass++)
        for (int64_t i = 0, x = -radius, y = -(rows / 2); i <= middle;
             i++, y += x == radius, x = x == radius ? -radius : x + 1) {
            double u = (double)x * cosine + (double)y * sine;
            double v = (double)y * cosine - (double)x * sine;
            if (pass == 0) {
                double distance = i == middle ? 0
                                              : (u / sigma_u) * (u / sigma_u) +
                                                    (v == 0 ? 0 : (v / sigma_v) * (v / sigma_v));
                weights[i] = exp(-0.5 * distance);
                double both_halves = i == middle ? weights[i] : 2 * weights[i];
                total += both_halves;
                variance_u += both_halves * u * u;
                variance_v += both_halves * v * v;
                continue;
            }
            weights[i] *= derivative_factor(order_u, u, sigma_u, variance_u / total) *
                          derivative_factor(order_v, v, sigma_v, variance_v / total) / total;
            weights[2 * middle - i] = (order_u + order_v) % 2 ? -weights[i] : weights[i];
        }
    return (Kernel){weights, side, rows};
}
