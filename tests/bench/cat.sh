#!/bin/sh
# Times 1,000 forty-item adaptive tests on bank_high.csv under each rule, and a step on 10,000 items.
# Usage: cat.sh WORKLOADS_FOLDER. CAT_RSCRIPT names an Rscript that has mirtCAT, which is timed on 5 simulees.
set -eu
. "$(dirname "$0")/timing"
folder=${1:?name the folder of workloads}

: >"$scratch/peer"
[ -z "${CAT_RSCRIPT:-}" ] || "$CAT_RSCRIPT" "$here/cat_mirtcat.R" "$folder" "$scratch/mirtcat" 5 >"$scratch/peer"

for run in d:map d:eap a:map ds:map e:map trace:map kl:map; do
    rule=${run%:*} method=${run#*:}
    timed 5 cat "$folder/bank_high.csv" --simulees "$folder/simulees.csv" --rule "$rule" --method "$method" --max-items 40
    first=${first:-$wall}
    peer=$(awk -F '\t' -v run="${rule}prule $method" 'tolower($2) == run { print 1000 * $3 }' "$scratch/peer")
    echo "$rule $method: $wall s, $cpu s cpu, $peak MB, $(ratio "$wall" "$first") times D${peer:+; mirtCAT takes $peer s, $(ratio "$peer" "$wall") times as long}"
done

first=
for rule in d mfi mpwi mepv near_b stratified random; do
    timed 3 cat bank_timss --rule $rule --max-items 40 --seed 1
    first=${first:-$wall}
    echo "one trait, $rule: $wall s, $(ratio "$wall" "$first") times D"
done

"$ogive" run "$here/cat_step.lua"
