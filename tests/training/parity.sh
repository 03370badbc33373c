#!/bin/sh
# Runs parity.py where there is a GPU and PyTorch, and is skipped elsewhere.
[ -e /dev/nvidiactl ] && python3 -c 'import torch, torchvision, transformers' || exit 77
exec python3 "$(dirname "$0")/parity.py" "$@"
