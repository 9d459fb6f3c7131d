#!/usr/bin/env bash
# Usage: install-tools.sh NAME...
# Installs the pinned Python tools of each requirements/NAME.txt into build/tools.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

for name in "$@"; do
  ensure_venv build/tools "requirements/$name.txt"
done
