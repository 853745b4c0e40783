/* Maths that C and C++ would type differently, under names that the library uses too. */
#define THREADS 3
#define INPUTS 8
#define Call 2

PH_INPUT(u8, mask);
PH_INPUT(T, image);
PH_OUTPUT(f64, count, PH_AS_INPUT);

static f64 pixel(int32_t x, uint8_t y)
{
    return sqrt(x * x + y * y);
}

PH_EACH_SAMPLE(at)
{
    T value = PH_READ(at, image, at.band);
    f64 sum = fmax(value, 0) / THREADS + abs(value) + pixel(at.x, (u8)at.y) + M_PI * INPUTS * Call;
    PH_WRITE(at, count, at.band, PH_READ(at, mask, at.band) ? sum : FLT_MAX);
}
