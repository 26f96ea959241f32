#!/usr/bin/env bash
# The HTML report's scripts are tidy and typed, and the page works in a real browser.
set -euo pipefail
cd "$(dirname "$0")/../.."

(cd tests/browser && npm ci --no-audit --no-fund --ignore-scripts)
PATH=$PWD/tests/browser/node_modules/.bin:$PATH
page=reports/src/render/html

cmp tests/browser/node_modules/echarts/dist/echarts.min.js $page/vendor/echarts.min.js
prettier --print-width 100 --check $page/script $page/*.css tests/browser/*.js
eslint --config tests/browser/eslint.config.js $page/script tests/browser/*.js
tsc --project tests/browser

. .ci/debian.sh
need chromium chromium fonts-dejavu-core
need pdftotext poppler-utils
CHROMIUM=$(command -v chromium) MAPLENS=$PWD/target/debug/maplens node tests/browser/report.test.js
