#!/usr/bin/env bash
# Make the zip to upload to Gradescope: build.sh [PROBLEM [OUT]]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

cp "$here/setup.sh" "$here/run_autograder" "$stage"
cp "${1:-$here/../homework/problem.prob}" "$stage/problem.prob"
python3 -m pip wheel --quiet --no-deps --wheel-dir "$stage" "$here/../.."
python3 -m zipfile -c "${2:-autograder.zip}" "$stage"/*
