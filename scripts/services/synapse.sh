#!/usr/bin/env bash
# Installs Synapse, a Matrix homeserver, for the service tests. A second run does nothing.
# Needs Python 3.10 or later, with venv. Prints the path of the server.
set -euo pipefail

version=1.163.0
home="${SKALD_TEST_CACHE:-$HOME/.cache/skald}/synapse-$version"

if [ ! -e "$home/.complete" ]; then
  rm -rf "$home"
  python3 -m venv "$home"
  "$home/bin/pip" install --quiet --disable-pip-version-check "matrix-synapse==$version" >&2
  touch "$home/.complete"
fi

echo "$home/bin/synapse_homeserver"
