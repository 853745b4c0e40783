/* Keys, as core/routines/samples.h defines them, on the host. */
#ifndef CORE_SAMPLE_KEYS_H
#define CORE_SAMPLE_KEYS_H

#include "core/types.h"

/* What turns a type's bits into keys. */
typedef struct {
    uint64_t sign;     /* its bit, or 0 */
    uint64_t real;     /* all ones, or 0 */
    uint64_t infinity; /* a magnitude above these bits is NaN */
} KeyForm;

static inline KeyForm key_form(ph_type type)
{
    return (KeyForm){type_lowest(type) < 0 ? UINT64_C(1) << (8 * type_size(type) - 1) : 0,
                     type_is_real(type) ? UINT64_MAX : 0,
                     type == PH_F32 ? 0x7f800000 : UINT64_C(0x7ff) << 52};
}

static inline double key_to_double(uint64_t key, ph_type type, KeyForm form)
{
    Scalar sample = {.bits = form.real & ~key & form.sign ? -key : key ^ form.sign};
    return type == PH_F32   ? sample.f32
           : type == PH_F64 ? sample.f64
           : form.sign      ? (double)(int64_t)(key - form.sign)
                            : (double)key;
}

#endif
