#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
root=${AUTOGRADER:-/autograder}

# symprob needs Python 3.11 or later, which older Ubuntu images do not have by default.
python=python3
if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    apt-get update
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
    DEBIAN_FRONTEND=noninteractive apt-get install --yes "$python" "$python-venv"
fi
"$python" -m venv "$root/venv"
"$root/venv/bin/pip" install --quiet "$root"/source/symprob-*.whl
