#pragma once

// Compiles a function's loops also for wider vectors, and picks the version when the program starts.
// Sanitizers are not ready yet when that choice runs.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && \
    !defined(TENSORGLASS_SANITIZED)
#define TENSORGLASS_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TENSORGLASS_VECTORIZED
#endif
