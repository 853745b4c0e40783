PH_ANYWHERE(f32, table);
PH_OUTPUT(f32, found, 1);

PH_EACH_PIXEL(at)
{
    PH_WRITE(at, found, 0, PH_AT(at, table, 7 * at.y - 20, 40000LL * at.x - 3, 1));
}
