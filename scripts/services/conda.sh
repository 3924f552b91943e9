#!/usr/bin/env bash
# Installs one conda-forge package into the tests' cache, and prints its folder. Usage: conda.sh NAME[=VERSION]
set -euo pipefail

home="${SKALD_TEST_CACHE:-$HOME/.cache/skald}/${1//=/-}"
if [ ! -e "$home/.complete" ]; then
  rm -rf "$home"
  micromamba create --quiet --yes --prefix "$home" --override-channels --channel conda-forge "$1" >&2
  touch "$home/.complete"
fi
echo "$home"
