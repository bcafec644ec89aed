#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest: ./test.sh -R yarn
set -euo pipefail
cd "$(dirname "$0")"
source scripts/packages.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
build build all -DTIRASIM_TESTS=ON
ctest --test-dir build --parallel "$(nproc)" --output-on-failure "$@"
grep -h '^skipped: ' build/Testing/Temporary/LastTest.log | sort -u || true
