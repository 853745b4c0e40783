/* The pixel operations on rows of one type. */

#define REAL(function) _Generic((T)0, float : function##f, default : (function))

#define EACH(Result, operand_b, expression)                                          \
    _Pragma("GCC ivdep") _Pragma("GCC unroll 2") for (int64_t i = 0; i < count; i++) \
    {                                                                                \
        const T a = first[i];                                                        \
        const T b = operand_b;                                                       \
        (void)b;                                                                     \
        ((Result *)out)[i] = (Result)(expression);                                   \
    }

#if IS_REAL
/* Where T holds the whole range, adding 1.5 times a large power of two rounds, and leaves the integer in the
 * low bits. */
INLINE int32_t NAMED(round_small)(T a, T lowest, T highest)
{
    a = lowest < 0 && a != a ? 0 : a;
    a = a > lowest ? a : lowest;
    a = (a < highest ? a : highest) + (T)(sizeof a == 4 ? 0x1.8p23 : 0x1.8p52);
    __typeof__(_Generic(a, float : (int32_t)0, default : (int64_t)0)) bits = 0;
    memcpy(&bits, &a, sizeof bits);
    return (int32_t)bits;
}

#define TO_INTEGER(Result, lowest, highest)                               \
    if (sizeof(Result) < sizeof(T)) {                                     \
        EACH(Result, 0, NAMED(round_small)(a, (T)(lowest), (T)(highest))) \
    } else {                                                              \
        EACH(Result, 0,                                                   \
             a >= (T)(highest) ? (highest)                                \
             : a > (T)(lowest) ? (Result)REAL(rint)(a)                    \
             : a == a          ? (lowest)                                 \
                               : 0)                                                \
    }
#else
#define TO_INTEGER(Result, lowest, highest)                                       \
    {                                                                             \
        const T low = (long double)(lowest) > LOWEST ? (T)(lowest) : LOWEST;      \
        const T high = (long double)(highest) < HIGHEST ? (T)(highest) : HIGHEST; \
        EACH(Result, (a < low ? low : a), (b > high ? high : b))                  \
    }
#endif

static void NAMED(cast_row)(ph_type type, void *out, const T *first, int64_t count)
{
    int64_t done = 0;
    if (IS_REAL && sizeof(T) == 4 && type == PH_U8)
        done = floats_to_bytes(out, (const float *)first, count);
    if (_Generic(*first, uint8_t : true, default : false) && type == PH_F32)
        done = bytes_to_floats(out, (const uint8_t *)first, count);
    out = (char *)out + done * (type == PH_F32 ? 4 : 1);
    first += done;
    count -= done;
    /* clang-format off */
    switch (type) {
    case PH_U8:  TO_INTEGER(uint8_t, 0, UINT8_MAX) break;
    case PH_I8:  TO_INTEGER(int8_t, INT8_MIN, INT8_MAX) break;
    case PH_U16: TO_INTEGER(uint16_t, 0, UINT16_MAX) break;
    case PH_I16: TO_INTEGER(int16_t, INT16_MIN, INT16_MAX) break;
    case PH_U32: TO_INTEGER(uint32_t, 0U, UINT32_MAX) break;
    case PH_I32: TO_INTEGER(int32_t, INT32_MIN, INT32_MAX) break;
    case PH_U64: TO_INTEGER(uint64_t, 0U, UINT64_MAX) break;
    case PH_I64: TO_INTEGER(int64_t, INT64_MIN, INT64_MAX) break;
    case PH_F32: EACH(float, 0, a) break;
    default:     EACH(double, 0, a) break;
    }
    /* clang-format on */
}

/* A number that is known not to be NaN lets the compiler drop the tests for nodata. */
#define LOOPS(Result, operands, expression)              \
    if ((operands) == 1) {                               \
        EACH(Result, a, expression)                      \
    } else if (row->b_is_scalar && *second == *second) { \
        const T scalar = *second;                        \
        EACH(Result, scalar, expression)                 \
    } else if (row->b_is_scalar) {                       \
        EACH(Result, *second, expression)                \
    } else {                                             \
        EACH(Result, second[i], expression)              \
    }

#if IS_REAL
#define EXPRESSION(for_integers, for_reals) ((void)a, for_reals)
#else
#define EXPRESSION(for_integers, for_reals) ((void)a, for_integers)
#endif

void AT_LEVEL(NAMED(pixel_row))(const PixelRow *row)
{
    void *out = row->out;
    const T *first = row->operand[0];
    const T *second = row->operand[1];
    int64_t count = row->count;
    switch (row->op) {
#define PIXEL_OP(id, name, operands, rule, for_integers, for_reals)                       \
    case id:                                                                              \
        if ((rule) == RULE_TEST) {                                                        \
            const int64_t done = IS_REAL && sizeof(T) == 4 ? compare_floats(row, id) : 0; \
            out = (uint8_t *)out + done;                                                  \
            first += done;                                                                \
            second = done && !row->b_is_scalar ? second + done : second;                  \
            count -= done;                                                                \
            LOOPS(uint8_t, operands, EXPRESSION(for_integers, for_reals))                 \
        } else {                                                                          \
            LOOPS(T, operands, EXPRESSION(for_integers, for_reals))                       \
        }                                                                                 \
        break;
#include "core/pixel_ops.def"
    case OP_SELECT: {
        const uint8_t *condition = row->operand[0];
        first = row->operand[2];
        LOOPS(T, 2, condition[i] ? b : a)
        break;
    }
    case OP_CAST:
        NAMED(cast_row)(row->result_type, out, first, count);
        break;
    default:
        AT_LEVEL(maths_row)(row);
    }
}

#undef TO_INTEGER
#undef EXPRESSION
