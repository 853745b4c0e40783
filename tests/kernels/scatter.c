PH_INPUT(i32, values);
PH_SCATTER(u32, counts, PH_ADD);
PH_SCATTER(i64, least, PH_LEAST);
PH_SCATTER(u64, greatest, PH_GREATEST);

PH_EACH_SAMPLE(at)
{
    i32 value = PH_READ(at, values, at.band);
    PH_EMIT(at, counts, value % 13, at.x % 2, at.band, 1);
    PH_EMIT(at, least, at.x / 3, at.y % 5, 0, value);
    PH_EMIT(at, greatest, at.x % 7, at.y % 3, at.band, value);
}
