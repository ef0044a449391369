/* What the reduce borrows from the scan. */
#pragma once
#include "host/folding.h"

/* Shapes the scan's task kernels. Unless `stores_all` they keep only the last result, and so are a
 * reduce whose every chunk is checked from its true prefix. */
void sw_shape_scan_tasks(const sw_folding *folding, bool stores_all, sw_emitter *e,
                         sw_recipe *recipe);
