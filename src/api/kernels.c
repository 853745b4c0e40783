#include "api/kernels.h"

#include "core/memory.h"

#include <math.h>

/* A half turn leaves a Gaussian unchanged, so only the weights up to the middle one are worked out. */
typedef struct {
    double sigma_u, sigma_v, angle;
    int64_t radius, rows, middle;
    double *weights;
    double total, variance_u, variance_v;
} Gaussian;

/* The derivatives of one Gaussian are usually asked for together. */
static Gaussian latest;

static void sample_gaussian(Gaussian *gaussian)
{
    const double cosine = cos(gaussian->angle);
    const double sine = sin(gaussian->angle);
    const double per_u = 1 / fmax(gaussian->sigma_u, 1e-100);
    const double per_v = 1 / fmax(gaussian->sigma_v, 1e-100);
    double total = 0.5; /* half of the middle weight */
    double variance_u = 0;
    double variance_v = 0;
    for (int64_t y = -(gaussian->rows / 2), i = 0; y <= 0; y++)
        for (int64_t x = -gaussian->radius; x <= (y ? gaussian->radius : -1); x++, i++) {
            double u = (double)x * cosine + (double)y * sine;
            double v = (double)y * cosine - (double)x * sine;
            double exponent = -0.5 * (u * per_u * u * per_u + v * per_v * v * per_v);
            /* The far tail adds nothing, and in f32 it would make denormals, which are very slow. */
            double weight = gaussian->weights[i] = exponent < -50 ? 0 : exp(exponent);
            total += weight;
            variance_u += weight * u * u;
            variance_v += weight * v * v;
        }
    gaussian->weights[gaussian->middle] = 1;
    gaussian->total = 2 * total;
    gaussian->variance_u = variance_u / total;
    gaussian->variance_v = variance_v / total;
}

static const Gaussian *gaussian_for(double sigma_u, double sigma_v, double angle)
{
    if (latest.weights && latest.sigma_u == sigma_u && latest.sigma_v == sigma_v && latest.angle == angle)
        return &latest;
    int64_t radius = (int64_t)ceil(3 * fmax(sigma_u, sigma_v));
    int64_t rows = sigma_v > 0 ? 2 * radius + 1 : 1;
    int64_t middle = (2 * radius + 1) * rows / 2;
    latest = (Gaussian){sigma_u,
                        sigma_v,
                        angle,
                        radius,
                        rows,
                        middle,
                        memory_resize(latest.weights, middle + 1, sizeof(double)),
                        0,
                        0,
                        0};
    sample_gaussian(&latest);
    return &latest;
}

/* A derivative is the Gaussian times a polynomial. The second takes the sampled variance, so that it sums to
 * 0. */
typedef struct {
    double constant, linear, square;
} Polynomial;

static Polynomial derivative(int order, double sigma, double variance)
{
    double per_square = 1 / (sigma * sigma);
    if (order == 2)
        return (Polynomial){-variance * per_square * per_square, 0, per_square * per_square};
    return order == 1 ? (Polynomial){0, -per_square, 0} : (Polynomial){1, 0, 0};
}

static double value_at(Polynomial polynomial, double at)
{
    return polynomial.constant + at * (polynomial.linear + at * polynomial.square);
}

Kernel gaussian_kernel(double sigma_u, double sigma_v, double angle, int order_u, int order_v)
{
    const Gaussian *gaussian = gaussian_for(sigma_u, sigma_v, angle);
    const Polynomial along_u = derivative(order_u, sigma_u, gaussian->variance_u);
    const Polynomial along_v = derivative(order_v, sigma_v, gaussian->variance_v);
    const double cosine = cos(angle);
    const double sine = sin(angle);
    const double scale = 1 / gaussian->total;
    const double half_turn = (order_u + order_v) % 2 ? -1 : 1;
    double *weights = memory_resize(NULL, 2 * gaussian->middle + 1, sizeof *weights);
    for (int64_t y = -(gaussian->rows / 2), i = 0; y <= 0; y++)
        for (int64_t x = -gaussian->radius; x <= (y ? gaussian->radius : 0); x++, i++) {
            double weight = gaussian->weights[i] * scale *
                            value_at(along_u, (double)x * cosine + (double)y * sine) *
                            value_at(along_v, (double)y * cosine - (double)x * sine);
            weights[2 * gaussian->middle - i] = half_turn * weight;
            weights[i] = weight;
        }
    return (Kernel){weights, 2 * gaussian->radius + 1, gaussian->rows};
}
