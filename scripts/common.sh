# shellcheck shell=bash
# Sourced by the other scripts, which then run in the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() {
  printf '%s\n' "$*" >&2
}

fail() {
  say "$@"
  exit 1
}

has_program() {
  command -v "$1" >/dev/null
}

# Whether this system is the given distribution, or derives from it.
system_is_like() {
  grep -qsE "^ID(_LIKE)?=.*\b$1\b" /etc/os-release
}

# ensure_venv FOLDER REQUIREMENTS...: touches the network only for a file that has changed.
ensure_venv() {
  local venv=$1 requirements
  shift
  # This also catches a checkout that was moved, and a Python that was upgraded or removed.
  if [[ ! -x $venv/bin/python ]] || ! grep -qsF "$PWD/$venv/" "$venv/bin/pip"; then
    rm -rf "$venv"
    scripts/install-packages.sh python
    python3 -m venv "$venv"
  fi
  for requirements in "$@"; do
    local installed=$venv/installed-${requirements##*/}
    if ! cmp -s "$requirements" "$installed"; then
      say "Installing $requirements into $venv"
      "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$requirements"
      cp "$requirements" "$installed"
    fi
  done
}
