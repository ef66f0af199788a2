#!/bin/sh
# Times `ogive path`, as a whole process with its random starts, beside sirt's xxirt from one start.
# Usage: path.sh WORKLOADS_FOLDER. The peer takes about two minutes.
set -eu
. "$(dirname "$0")/timing"
folder=${1:?name the folder of workloads}

timed 5 path "$folder/mixrasch_5k.csv" --seed 1 --criterion bic
path=$wall
echo "mixrasch_5k, the whole path: $wall s, $peak MB; BIC keeps $(figure nonzero) effects"

timed 3 path "$folder/mixrasch_5k.csv" --seed 1 --bootstrap 500
echo "with 500 bootstrap samples: $wall s, $peak MB; $(ratio "$wall" "$path") times the path"

timed 3 path "$folder/mixrasch_5k.csv" --seed 1 --criterion cv
echo "with 10 folds: $wall s, $peak MB"

"$ogive" run "$here/path.lua" 2>/dev/null

if has_r_package sirt; then
    Rscript "$here/path_sirt.R" "$folder" up >"$scratch/sirt" 2>/dev/null
    seconds=$(awk 'END { print $(NF - 2) }' "$scratch/sirt")
    echo "    sirt::xxirt: $seconds s; $(ratio "$seconds" "$path") times as long"
    awk '/nonzero: 6 8 11 17$/ { last = $2; if (!first) first = $2 }
        END { print "    it has items 6, 8, 11 and 17 alone " (first ? "from " first " to " last : "nowhere") }' "$scratch/sirt"
fi
