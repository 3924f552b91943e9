#!/usr/bin/env bash
# Installs llama.cpp and builds a small instruct model for the service tests. A second run does nothing.
# Needs micromamba, and Python 3 with venv. Prints the paths of the server and of the model, one a line.
set -euo pipefail

home="${SKALD_TEST_CACHE:-$HOME/.cache/skald}/llama"
# The 135M model of this family only repeats what it is asked.
model="$home/smollm2-360m.gguf"
mkdir -p "$home"

if [ ! -e "$home/env/.complete" ]; then
  rm -rf "$home/env"
  micromamba create --quiet --yes --prefix "$home/env" --override-channels --channel conda-forge 'llama.cpp=*=cpu*' >&2
  touch "$home/env/.complete"
fi

if [ ! -e "$model" ]; then
  work="$(mktemp -d "$home/build.XXXXXX")"
  trap 'rm -rf "$work"' EXIT
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" install --quiet 'gguf~=0.19.0' 'numpy~=2.0' 'huggingface_hub~=2.8' >&2
  "$work/venv/bin/python" "$(dirname "$0")/llama-gguf.py" "$work/model.gguf" >&2
  mv "$work/model.gguf" "$model"
fi

echo "$home/env/bin/llama-server"
echo "$model"
