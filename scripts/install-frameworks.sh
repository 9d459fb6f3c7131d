#!/usr/bin/env bash
# Usage: install-frameworks.sh NAME...
# Makes build/frameworks/NAME, an environment that holds requirements/frameworks/NAME.txt.
# They come from conda-forge, which has a small PyTorch, and the old Python that TensorFlow 2.15 needs.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

find_conda() {
  local program
  for program in micromamba mamba conda; do
    if has_program "$program"; then
      echo "$program"
      return
    fi
  done
  fail "The framework tests need micromamba, mamba or conda on the PATH." \
    "See https://mamba.readthedocs.io/ for how to install one."
}

for name in "$@"; do
  environment=$PWD/build/frameworks/$name
  requirements=requirements/frameworks/$name.txt
  if cmp -s "$requirements" "$environment/installed.txt" && grep -qsF "$environment/" "$environment/bin/pip"; then
    continue
  fi
  say "Installing $requirements into $environment"
  conda=$(find_conda)
  read -ra conda_packages < <(sed -n 's/^# conda-forge: //p' "$requirements")
  rm -rf "$environment"
  "$conda" create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge \
    pip "${conda_packages[@]}"
  "$environment/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
    --no-compile -r "$requirements"
  cp "$requirements" "$environment/installed.txt"
done
