/* NCCL, as the links between the ranks' GPUs. */
#ifndef GPU_NCCL_LINKS_H
#define GPU_NCCL_LINKS_H

#include "comm/device_links.h"

extern const DeviceLinks nccl_links;

#endif
