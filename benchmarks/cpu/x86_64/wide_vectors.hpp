#pragma once

/// Compiles a function once more for processors with 32-byte vectors.
#define SB_WIDE_VECTORS [[gnu::target_clones("avx2", "default")]]
