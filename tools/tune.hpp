// steep-info --tune.
#pragma once

/// Searches launch shapes on the current device, and stores the winners in the cache.
void tune();
