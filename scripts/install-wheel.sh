#!/usr/bin/env bash
# Usage: install-wheel.sh NAME...
# Builds a wheel of this checkout, and installs it in each build/frameworks/NAME. They share one version of Python.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

builder=build/frameworks/wheel
scripts/install-frameworks.sh wheel

rm -rf "$builder/dist"
# Python's default name for the compiler differs from CMake's, which would defeat ccache.
CXX=${CXX:-c++} "$builder/bin/python" -m pip wheel --quiet --no-deps --no-index --no-build-isolation \
  --config-settings=build-dir="$builder/cmake" --wheel-dir "$builder/dist" .
for name in "$@"; do
  "build/frameworks/$name/bin/python" -m pip install --quiet --no-deps --no-index --force-reinstall \
    --root-user-action ignore "$builder"/dist/*.whl
done
