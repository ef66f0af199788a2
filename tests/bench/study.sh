#!/bin/sh
# Times the bundled studies, two workers against one, and memory against the number of replications.
# It takes about a quarter of an hour; REPLICATIONS=50 shortens the longest part.
set -eu
. "$(dirname "$0")/timing"

afresh() {
    runs=$1
    shift
    timed "$runs" study "$@" --fresh --folder "$scratch/kept"
}

for name in item-weighted-growth bifactor-cat; do
    afresh 3 $name --threads 1
    alone=$wall
    afresh 3 $name --threads 2
    echo "$name: $wall s, $cpu s cpu, $peak MB; one worker takes $alone s, $(awk "BEGIN { printf \"%.2f\", $alone / $wall }") times as long"
done

afresh 1 regularized-mixture --replications "${REPLICATIONS:-500}" --threads 2
echo "regularized-mixture, $(figure replications) replications: $wall s, $cpu s cpu, $peak MB"

cat >"$scratch/recovery.lua" <<'END'
return {
    replicate = function(_, r)
        local items = ogive.simulate("bank_teaching", { persons = 200 }):fit():columns("items")
        return { item = items.item, estimate = items.b }
    end,
    tables = { { over = "item", columns = "sd" } },
}
END
echo 'return { replicate = function(_, r) return { estimate = r.normal() } end, tables = { { columns = "mean" } } }' >"$scratch/empty.lua"
for run in recovery:200 recovery:2000 empty:200000 empty:2000000; do
    afresh 1 "$scratch/${run%:*}.lua" --replications "${run#*:}" --threads 2
    echo "${run%:*}, ${run#*:} replications: $wall s, $cpu s cpu, $peak MB"
done
