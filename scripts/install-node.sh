#!/usr/bin/env bash
# Supplies Node from PyPI, in build/node/bin, if the machine's own is missing or too old for Vite.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

node_will_do() {
  has_program node && has_program npm && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    const fits = (major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major > 22;
    process.exit(fits ? 0 : 1);'
}

if [[ -d build/node ]] || ! node_will_do; then
  ensure_venv build/node requirements/node.txt
fi
