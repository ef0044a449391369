/* What a kernel may leave in the error word. The host and the kernels share this file. */
#pragma once

enum { SW_BAD_INDEX = 1, SW_BAD_SEGMENT, SW_EMPTY_SEGMENT };
