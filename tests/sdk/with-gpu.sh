#!/usr/bin/env bash
# Usage: with-gpu.sh COMMAND...
# Runs the command if the machine has an NVIDIA GPU. It does not ask the product, whose fault would pass for a skip.
if ! nvidia-smi --list-gpus 2>/dev/null | grep '^GPU '; then
  echo "There is no NVIDIA GPU."
  exit 77
fi
exec "$@"
