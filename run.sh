#!/usr/bin/env bash
# Installs what is missing, builds, runs the bundled study, and leaves its results in out/.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/packages.sh

install_packages "${BUILD_PACKAGES[@]}"
build build all

mkdir -p out
build/tirasim run experiments/demo.yaml -o out/demo.db
build/tirasim plot out/demo.db timeline -o out/timeline.svg >/dev/null # it prints a caption
build/tirasim report out/demo.db -o out/report.html
printf '\nDatabase: out/demo.db\nFigure:   out/timeline.svg\nReport:   out/report.html\n'
