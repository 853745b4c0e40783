#include "reference.h"

const ph_line_scale published_scales[8] = {{3, 1}, {3, 2}, {5, 1}, {5, 2}, {5, 3}, {7, 1}, {7, 2}, {7, 3}};

static int64_t bring_inside(int64_t at, int64_t length, ph_border border)
{
    if (border == PH_BORDER_CLAMP)
        return at < 0 ? 0 : at < length ? at : length - 1;
    at %= 2 * length;
    while (at < 0 || at >= length)
        if (border == PH_BORDER_MIRROR)
            at = at < 0 ? -1 - at : 2 * length - 1 - at;
        else
            at += at < 0 ? length : -length;
    return at;
}

double reference_sample(Grid image, int64_t x, int64_t y, int64_t band, ph_border border, double border_value)
{
    if (border == PH_BORDER_CONSTANT && (x < 0 || y < 0 || x >= image.width || y >= image.height))
        return border_value;
    return *grid_at(image, bring_inside(x, image.width, border), bring_inside(y, image.height, border), band);
}

double reference_convolve_at(Grid image, Grid kernel, int64_t x, int64_t y, int64_t band,
                             const ph_filter_options *options)
{
    int64_t sign = options->correlate ? 1 : -1;
    double sum = 0;
    double present = 0;
    double total = 0;
    for (int64_t j = 0; j < kernel.height; j++)
        for (int64_t i = 0; i < kernel.width; i++) {
            double weight = *grid_at(kernel, i, j, 0);
            double value =
                reference_sample(image, x + sign * (i - kernel.width / 2), y + sign * (j - kernel.height / 2),
                                 band, options->border, options->border_value);
            total += weight;
            if (options->skip_nodata && isnan(value))
                continue;
            sum += weight * value;
            present += weight;
        }
    return options->skip_nodata ? sum / present * total : sum;
}

Grid reference_convolve(Grid image, Grid kernel, const ph_filter_options *options)
{
    Grid out = grid_new(image.width, image.height, image.bands);
    for (int64_t i = 0; i < grid_size(out); i++)
        out.values[i] = reference_convolve_at(image, kernel, i % out.width, i / out.width % out.height,
                                              i / out.width / out.height, options);
    return out;
}

Grid reference_gaussian(int64_t radius_x, int64_t radius_y, double sigma_u, double sigma_v, double angle,
                        int order_u, int order_v)
{
    Grid kernel = grid_new(2 * radius_x + 1, 2 * radius_y + 1, 1);
    Grid axes[2] = {grid_new(kernel.width, kernel.height, 1), grid_new(kernel.width, kernel.height, 1)};
    double total = 0;
    for (int64_t i = 0; i < grid_size(kernel); i++) {
        int64_t x = i % kernel.width - radius_x;
        int64_t y = i / kernel.width - radius_y;
        axes[0].values[i] = (double)x * cos(angle) + (double)y * sin(angle);
        axes[1].values[i] = -(double)x * sin(angle) + (double)y * cos(angle);
        kernel.values[i] =
            exp(-0.5 * pow(axes[0].values[i] / sigma_u, 2) - 0.5 * pow(axes[1].values[i] / sigma_v, 2));
        total += kernel.values[i];
    }
    double variances[2] = {0, 0};
    for (int64_t i = 0; i < grid_size(kernel); i++) {
        kernel.values[i] /= total;
        for (int axis = 0; axis < 2; axis++)
            variances[axis] += kernel.values[i] * pow(axes[axis].values[i], 2);
    }
    for (int64_t i = 0; i < grid_size(kernel); i++)
        for (int axis = 0; axis < 2; axis++) {
            double at = axes[axis].values[i];
            double sigma = axis ? sigma_v : sigma_u;
            const double factors[] = {1, -at / pow(sigma, 2), (at * at - variances[axis]) / pow(sigma, 4)};
            kernel.values[i] *= factors[axis ? order_v : order_u];
        }
    return kernel;
}

static double kernel_weight(double distance, bool cubic)
{
    double d = fabs(distance);
    if (!cubic)
        return fmax(1 - d, 0);
    return d < 1 ? (1 - d) * (1 + d - 1.5 * d * d) : d < 2 ? -0.5 * (d - 1) * (2 - d) * (2 - d) : 0;
}

double reference_interpolate(Grid image, double x, double y, int64_t band, const ph_warp_options *options)
{
    if (!isfinite(x) || !isfinite(y))
        return NAN;
    if (options->interpolation == PH_NEAREST)
        return reference_sample(image, (int64_t)floor(x + 0.5), (int64_t)floor(y + 0.5), band,
                                options->border, options->border_value);
    for (bool cubic = options->interpolation == PH_CUBIC;; cubic = false) {
        double sum = 0;
        double present = 0;
        for (int64_t j = (int64_t)floor(y) - cubic; j <= (int64_t)ceil(y) + cubic; j++)
            for (int64_t i = (int64_t)floor(x) - cubic; i <= (int64_t)ceil(x) + cubic; i++) {
                double weight = kernel_weight(x - (double)i, cubic) * kernel_weight(y - (double)j, cubic);
                double value = reference_sample(image, i, j, band, options->border, options->border_value);
                if (weight == 0 || (options->skip_nodata && !cubic && isnan(value)))
                    continue;
                sum += weight * value;
                present += weight;
            }
        if (!cubic || !options->skip_nodata || !isnan(sum))
            return sum / present;
    }
}

Grid reference_rotate(Grid image, double angle, const ph_warp_options *options)
{
    bool quarter_turns = fabs(sin(2 * angle)) < 1e-12;
    double c = quarter_turns ? round(cos(angle)) : cos(angle);
    double s = quarter_turns ? round(sin(angle)) : sin(angle);
    double w = (double)image.width;
    double h = (double)image.height;
    Grid out =
        grid_new(options->width ? options->width : (int64_t)ceil(w * fabs(c) + h * fabs(s)),
                 options->height ? options->height : (int64_t)ceil(w * fabs(s) + h * fabs(c)), image.bands);
    for (int64_t band = 0; band < out.bands; band++)
        for (int64_t y = 0; y < out.height; y++)
            for (int64_t x = 0; x < out.width; x++) {
                double dx = (double)x - (double)(out.width - 1) / 2;
                double dy = (double)y - (double)(out.height - 1) / 2;
                *grid_at(out, x, y, band) = reference_interpolate(
                    image, (w - 1) / 2 + (c * dx + s * dy), (h - 1) / 2 + (c * dy - s * dx), band, options);
            }
    return out;
}

LineFilters reference_line_filters(Grid image, const ph_lines_options *options)
{
    int64_t count = 2 * options->orientations * (int64_t)options->scale_count;
    LineFilters filters = {options, (Grid *)grid_new(count, sizeof(Grid) / sizeof(double), 1).values, 0};
    for (int64_t i = 0; i < grid_size(image); i++)
        filters.darkest = fmax(filters.darkest, options->floor * fabs(image.values[i]));
    Grid *next = filters.kernels;
    for (int64_t k = 0; k < options->orientations; k++)
        for (const ph_line_scale *scale = options->scales; scale < options->scales + options->scale_count;
             scale++)
            for (int order = 2; order >= 0; order -= 2) {
                int64_t radius = (int64_t)ceil(3 * fmax(scale->along, scale->across));
                *next++ = reference_gaussian(radius, radius, scale->along, scale->across,
                                             PH_PI * (double)k / (double)options->orientations, 0, order);
            }
    return filters;
}

double reference_line_response(Grid image, const LineFilters *filters, int64_t x, int64_t y,
                               int64_t orientation, size_t scale)
{
    const ph_lines_options *options = filters->options;
    const Grid *kernels = filters->kernels + 2 * ((size_t)orientation * options->scale_count + scale);
    double curvature = reference_convolve_at(image, kernels[0], x, y, 0, &(ph_filter_options){0});
    double brightness = reference_convolve_at(image, kernels[1], x, y, 0, &(ph_filter_options){0});
    double strength = options->polarity == PH_POLARITY_BOTH   ? fabs(curvature)
                      : options->polarity == PH_POLARITY_DARK ? fmax(curvature, 0)
                                                              : fmax(-curvature, 0);
    return options->scales[scale].along * options->scales[scale].across * strength /
           fmax(brightness, filters->darkest);
}

double reference_lines_at(Grid image, const LineFilters *filters, int64_t x, int64_t y)
{
    double best = 0;
    for (int64_t k = 0; k < filters->options->orientations; k++)
        for (size_t s = 0; s < filters->options->scale_count; s++)
            best = fmax(best, reference_line_response(image, filters, x, y, k, s));
    return best;
}

void assert_lines_match_reference(ph_image image, int samples)
{
    ph_lines_options options = {
        .orientations = 36, .scales = published_scales, .scale_count = 8, .floor = 0.01};
    Grid pixels = grid_of(image);
    Grid found = grid_of(ph_lines(image));
    LineFilters filters = reference_line_filters(pixels, &options);
    Grid actual = grid_new(samples, 1, 1);
    Grid expected = grid_new(samples, 1, 1);
    uint64_t seed = 5;
    double peak = 0;
    for (int i = 0; i < samples; i++) {
        int64_t x = i < 4 ? i % 2 * (pixels.width - 1) : (int64_t)(random_next(&seed) * (double)pixels.width);
        int64_t y =
            i < 4 ? i / 2 * (pixels.height - 1) : (int64_t)(random_next(&seed) * (double)pixels.height);
        actual.values[i] = *grid_at(found, x, y, 0);
        expected.values[i] = reference_lines_at(pixels, &filters, x, y);
        peak = fmax(peak, expected.values[i]);
    }
    assert_close(actual, expected, 1e-3 * peak, 0, "Conv2D");
}

double correlation(Grid a, Grid b)
{
    double n = (double)grid_size(a);
    double sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;
    for (int64_t i = 0; i < grid_size(a); i++) {
        sum_a += a.values[i];
        sum_b += b.values[i];
        sum_aa += a.values[i] * a.values[i];
        sum_bb += b.values[i] * b.values[i];
        sum_ab += a.values[i] * b.values[i];
    }
    return (n * sum_ab - sum_a * sum_b) / sqrt((n * sum_aa - sum_a * sum_a) * (n * sum_bb - sum_b * sum_b));
}
