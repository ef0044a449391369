/* Ahead-of-time builds: calls that write and compile their programs for a GPU that is not there. */
#pragma once
#include "backends/backend.h"

/* The session of a queue that has a builder. It can only compile, and is neither entered nor left.
 */
sw_session sw_building_session(sw_queue queue);
/* Compiles the source, unless the build has it already, and adds it. */
sw_status sw_builder_add(sw_session *session, const sw_source *source);
