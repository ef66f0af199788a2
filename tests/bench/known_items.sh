#!/bin/sh
# Times the two studies that need no calibration, and then simulate, score, growth and cat in breadth.
set -eu
. "$(dirname "$0")/timing"

for study in item-weighted-growth bifactor-cat; do
    timed 1 study $study --folder "$scratch/$study"
    echo "$study in full: $wall s, $cpu s cpu, $peak MB"
done

"$ogive" run "$here/known_items.lua" 2>"$scratch/said" || cat "$scratch/said" >&2
