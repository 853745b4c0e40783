/* Starting and stopping, errors, scopes, and control over when work happens. */
#ifndef PHORUS_RUNTIME_H
#define PHORUS_RUNTIME_H

#include <phorus/types.h>

typedef struct ph_init_options {
    size_t size;
    /* For a program that has started MPI itself (at MPI_THREAD_SERIALIZED or above, if several threads will
     * call phorus). Every rank of `communicator` must make the call. */
    bool use_communicator;
    int64_t communicator; /* MPI_Comm_c2f(comm) */
    /* Under PHORUS_DEVICE=auto, compute on the CPU and open no GPU, so that a workflow's tasks have them
     * whole. */
    bool leave_gpus;
} ph_init_options;

/* What ph_init_with returns on the other ranks of a handed-over communicator, once rank 0 has finalized. */
#define PH_WORKER_DONE 2

/* Call first. Under mpirun or srun only rank 0 returns; the others work for it and then exit.
 * After a failure, every later call fails with the same cause. Either argument may be NULL. */
PH_API int ph_init(int *argc, char ***argv);
PH_API int ph_init_with(int *argc, char ***argv, const ph_init_options *options);

/* Frees everything and stops the workers. Prints each error that nobody read, and returns 1 if any. */
PH_API int ph_finalize(void);

/* The cause of this thread's latest failure, or NULL if it has had none since it last asked. The error
 * now counts as read. The text lasts until the thread next calls ph_error or ph_image_error. */
PH_API const char *ph_error(void);

/* Likewise for the error that an image stands for; NULL for a sound image. */
PH_API const char *ph_image_error(ph_image image);

/* Whether the handle is stale or stands for an error. The error stays unread. */
PH_API bool ph_failed(ph_image image);

/* An error image with the text "operation: message", for functions built on phorus. */
PH_API ph_image ph_fail(const char *operation, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Copies a caller's options struct, which may be older or newer than yours, over `defaults`, which is
 * `size` bytes long and then says so. For functions built on phorus. Returns NULL, or why it is unusable. */
PH_API const char *ph_read_options(void *defaults, size_t size, const void *given);

/* The reverse: fills a caller's struct, as far as its own size says, from `report` and then with zeros. A
 * NULL `report` only checks that size, and a NULL `given` wants nothing. Returns as above. */
PH_API const char *ph_write_report(void *given, const void *report, size_t size);

typedef struct ph_scope {
    uint64_t id;
} ph_scope;

/* A scope frees the handles that this thread makes in it. Ending one also ends the scopes inside it. */
PH_API ph_scope ph_scope_begin(void);
PH_API int ph_scope_end(ph_scope scope);

/* Ends the scope, and returns a handle to `result` that belongs to the enclosing one. */
PH_API ph_image ph_scope_return(ph_scope scope, ph_image result);

/* Gives *variable a new handle to `image`, in the scope of its old handle (the current scope if it held no
 * image). The old handle is freed only if ph_assign made it. */
PH_API int ph_assign(ph_image *variable, ph_image image);

/* Frees one handle early. Images computed from it are unaffected. Freeing "no image" does nothing. */
PH_API int ph_free(ph_image image);

/* Asks that the pixels be kept once something has computed them. Returns its argument. */
PH_API ph_image ph_cache(ph_image image);

/* Computes the images now, in one plan that does their common work once, and keeps them. */
PH_API int ph_compute(const ph_image *images, size_t count);

PH_API const char *ph_version(void);

/* "cpu" or "gpu"; NULL unless phorus is running. */
PH_API const char *ph_device(void);
PH_API int64_t ph_rank_count(void);

/* The running total of a number that PHORUS_STATS reports, such as "bytes_between_ranks". */
PH_API double ph_counter(const char *name);

#endif
