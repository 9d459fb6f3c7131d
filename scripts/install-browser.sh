#!/usr/bin/env bash
# Makes sure of a `chromium` that Playwright can drive, on PATH or else in build/browser.

# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# Ubuntu's Chromium is a snap, which does not start in a container and cannot see /tmp.
is_usable() {
  local version
  version=$("$1" --version 2>/dev/null) && [[ $version != *snap* ]]
}

link_browser() {
  mkdir -p build/browser
  ln -sf "$1" build/browser/chromium
}

download_playwrights_chromium() {
  scripts/install-tools.sh playwright
  build/tools/bin/playwright install --with-deps --no-shell chromium
  link_browser "$(build/tools/bin/python -c '
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)')"
}

scripts/install-packages.sh fonts
if is_usable chromium; then
  exit 0
fi
for name in chromium-browser google-chrome; do
  if is_usable "$name"; then
    link_browser "$(command -v "$name")"
    exit 0
  fi
done
if system_is_like ubuntu; then
  download_playwrights_chromium
else
  scripts/install-packages.sh chromium
fi
