#!/bin/sh
# Times reading, scoring and writing mixed_100k.csv by each method, beside TAM's WLE call alone.
# Usage: score.sh WORKLOADS_FOLDER
set -eu
. "$(dirname "$0")/timing"
folder=${1:?name the folder of workloads}

peer=
if has_r_package mirt && has_r_package TAM; then
    peer=$(Rscript "$here/calibrate.R" "$folder" wle_100k 2>/dev/null | cut -f 3 | cut -d ' ' -f 1)
    echo "TAM's WLE call: $peer s"
fi

for method in wle ml map eap twle iwle; do
    timed 5 score "$folder/mixed_100k.csv" --bank "$folder/mixed_bank.csv" --method $method \
        --table persons --output "$scratch/scores.csv"
    wle=${wle:-$wall}
    echo "$method: $wall s, $peak MB, $(ratio "$wall" "$wle") times WLE${peer:+; TAM takes $(ratio "$peer" "$wall") times as long}"
done
