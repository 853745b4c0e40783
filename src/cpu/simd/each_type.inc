/* Includes the file that LOOPS_FILE names once for each pixel type, with T, the unsigned Bits of its size,
 * IS_REAL and NAMED defined. BY_TYPE(name) is then the table of one of its functions. */

/* For integers. */
#define LOWEST ((T)-1 > 0 ? 0 : (T)((Bits)1 << (8 * sizeof(T) - 1)))
#define HIGHEST ((T)~LOWEST)

#define T uint8_t
#define Bits uint8_t
#define IS_REAL 0
#define NAMED(name) name##_u8
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T int8_t
#define Bits uint8_t
#define IS_REAL 0
#define NAMED(name) name##_i8
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T uint16_t
#define Bits uint16_t
#define IS_REAL 0
#define NAMED(name) name##_u16
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T int16_t
#define Bits uint16_t
#define IS_REAL 0
#define NAMED(name) name##_i16
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T uint32_t
#define Bits uint32_t
#define IS_REAL 0
#define NAMED(name) name##_u32
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T int32_t
#define Bits uint32_t
#define IS_REAL 0
#define NAMED(name) name##_i32
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T uint64_t
#define Bits uint64_t
#define IS_REAL 0
#define NAMED(name) name##_u64
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T int64_t
#define Bits uint64_t
#define IS_REAL 0
#define NAMED(name) name##_i64
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T float
#define Bits uint32_t
#define IS_REAL 1
#define NAMED(name) name##_f32
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define T double
#define Bits uint64_t
#define IS_REAL 1
#define NAMED(name) name##_f64
#include LOOPS_FILE
#undef T
#undef Bits
#undef IS_REAL
#undef NAMED

#define BY_TYPE(name)                                                                               \
    {                                                                                               \
        [PH_U8] = name##_u8, [PH_I8] = name##_i8, [PH_U16] = name##_u16, [PH_I16] = name##_i16,     \
        [PH_U32] = name##_u32, [PH_I32] = name##_i32, [PH_U64] = name##_u64, [PH_I64] = name##_i64, \
        [PH_F32] = name##_f32, [PH_F64] = name##_f64                                                \
    }
