#include "gpu/cublas_algebra.h"

#include "gpu/driver.h"
#include "gpu/emit_routine.h"
#include "gpu/library.h"

#include <cublas_v2.h>

#define FUNCTIONS(X)         \
    X(cublasCreate_v2)       \
    X(cublasDestroy_v2)      \
    X(cublasSetStream_v2)    \
    X(cublasGetStatusString) \
    X(cublasGemmEx)

static struct {
    FUNCTIONS(LIBRARY_MEMBER)
} library;

static cublasHandle_t handle;

static bool accepted(cublasStatus_t status, const char *doing, Fault *fault)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           FAIL(fault, "cuBLAS cannot %s: %s", doing, library.cublasGetStatusString(status));
}

#define FILE_OF(major) "libcublas.so." LIBRARY_TEXT(major)

static bool open_cublas(Fault *fault)
{
    const LibrarySymbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
    if (handle)
        return true;
    if (!library_load(FILE_OF(CUBLAS_VER_MAJOR), symbols, COUNT_OF(symbols), fault))
        return FAIL(fault, "cannot load cuBLAS (%s); install it, or set PHORUS_DEVICE=cpu", fault->message);
    return driver_enter(fault) && accepted(library.cublasCreate_v2(&handle), "start", fault) &&
           accepted(library.cublasSetStream_v2(handle, driver_stream()), "start", fault);
}

void algebra_close(void)
{
    Fault unreported;
    if (handle && driver_enter(&unreported))
        library.cublasDestroy_v2(handle);
    handle = NULL;
}

static cublasOperation_t form_of(const Factor *factor)
{
    return factor->transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

/* cuBLAS stores by columns, so it is asked for the transpose, B'A'. */
static bool multiply(const Product *p, Fault *fault)
{
    bool whole = p->type == PH_I8;
    cudaDataType in = whole ? CUDA_R_8I : p->type == PH_F32 ? CUDA_R_32F : CUDA_R_64F;
    cudaDataType out = whole ? CUDA_R_32I : in;
    cublasComputeType_t sums = whole               ? CUBLAS_COMPUTE_32I
                               : p->type == PH_F32 ? CUBLAS_COMPUTE_32F
                                                   : CUBLAS_COMPUTE_64F;
    Scalar alpha = scalar_from(whole ? PH_I32 : p->type, p->alpha);
    Scalar beta = scalar_from(whole ? PH_I32 : p->type, p->beta);
    if (!p->m || !p->n || !p->k)
        return true;
    if (!driver_enter(fault))
        return false;
    return accepted(library.cublasGemmEx(handle, form_of(&p->b), form_of(&p->a), (int)p->n, (int)p->m,
                                         (int)p->k, &alpha, p->b.data, in, (int)p->b.pitch, p->a.data, in,
                                         (int)p->a.pitch, &beta, (void *)p->c.data, out, (int)p->c.pitch,
                                         sums, CUBLAS_GEMM_DEFAULT),
                    "multiply matrices", fault);
}

static bool launch(const AlgebraKernel *wanted, const void *parameter, Fault *fault)
{
    Kernel kernel = emit_algebra(wanted->family, wanted->type);
    kernel.threads = wanted->threads;
    bool ok = !wanted->blocks || device_launch(&kernel, wanted->function, wanted->blocks, parameter, fault);
    kernel_free(&kernel);
    return ok;
}

const DeviceAlgebra *algebra_of(const DeviceInfo *device)
{
    static DeviceAlgebra algebra;
    algebra =
        (DeviceAlgebra){device->multiprocessors, device->architecture >= 75, open_cublas, multiply, launch};
    return &algebra;
}
