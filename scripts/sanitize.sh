#!/usr/bin/env bash
# Usage: sanitize.sh asan|tsan
# Builds the C++ tests with that CMake preset and runs them.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

preset=$1

# The runtimes of GCC 13 and older crash at start-up on kernels that randomise 32 address bits.
# Some containers forbid turning that off. The build needs it too, since it lists the tests.
with_fixed_addresses() {
  if setarch "$(uname -m)" -R true 2>/dev/null; then
    setarch "$(uname -m)" -R "$@"
  else
    "$@"
  fi
}

cmake --preset "$preset" >/dev/null
with_fixed_addresses cmake --build --preset "$preset" --target tensorglass_tests
with_fixed_addresses ctest --preset "$preset"
