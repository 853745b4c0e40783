/* This rank's part of a STEP_TRANSFER's pieces. */
#ifndef LAZY_TRANSFER_MESSAGES_H
#define LAZY_TRANSFER_MESSAGES_H

#include "comm/comm.h"
#include "lazy/plan.h"

typedef struct {
    Range incoming; /* covers all that arrives */
    int64_t rows_in, rows_out;
} TransferShare;

TransferShare transfer_share(const Step *step);

/* Whether any of these rows arrive here. */
bool transfer_brings(const Step *step, Range rows);

typedef struct {
    ARRAY(Message) messages;
    ARRAY(int64_t) rounds; /* by message: how often its rows have been passed on */
} TransferMessages;

/* A piece is a message for each band. One that passes on rows waits for the piece that brings them. */
TransferMessages transfer_messages(const Step *step, const View *view);
void transfer_messages_free(TransferMessages *list);

#endif
