#!/bin/sh
# Times simulate, score, growth and cat in breadth.
set -eu
. "$(dirname "$0")/timing"

"$ogive" run "$here/known_items.lua" 2>"$scratch/said" || cat "$scratch/said" >&2
