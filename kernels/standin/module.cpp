// One kernel source, compiled for the host. The namespace keeps its names apart from those of the other sources.

#include "model.h"

namespace {
#include SOURCE
}
