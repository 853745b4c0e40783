#!/bin/sh
# Runs a rank so that NCCL takes it for a host of its own, and so links ranks that share a GPU.
NCCL_HOSTID=$PMIX_RANK NCCL_SOCKET_IFNAME=lo exec "$@"
