#!/usr/bin/env bash
# Checks the format, lint and types of the Python files. Usage: lint_python.sh BUILD_DIR
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$1/python-lint
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0

mapfile -t files < <(git ls-files -co --exclude-standard '*.py')
options=(--no-cache --line-length 120)
"$tools/bin/ruff" format "${options[@]}" --diff "${files[@]}"
"$tools/bin/ruff" check "${options[@]}" --select E,F,I,B,UP --ignore B008,B905,E731 "${files[@]}"
"$tools/bin/mypy" --cache-dir "$tools/cache" --strict --explicit-package-bases --ignore-missing-imports scripts examples
