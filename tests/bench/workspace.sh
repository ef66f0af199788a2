#!/bin/sh
# Saves and opens a workspace of 100,000 people and 10,000 draws, and times keys while it is being saved.
# Usage: workspace.sh WORKLOADS. The run is sampled once, and kept beside the workloads.
set -eu
. "$(dirname "$0")/timing"
kept=$1/2pl_100k.ogive
[ -f "$kept" ] || "$ogive" -e 'data = ogive.read(arg[1])
    fit = ogive.fit(data, { model = "2pl" })
    run = ogive.mcmc(data, { model = "rasch", chains = 4, draws = 2500, seed = 1 })
    ogive.save(arg[2])' "$1/2pl_100k.csv" "$kept"

timed 5 -e 'ogive.open(arg[1])' "$kept"
echo "open, as a whole process: $wall s, $cpu s of cpu, $peak MB (target 1 s)"
opening=$wall
timed 3 -e 'local all = ogive.open(arg[1])
    for _ = 1, 10 do ogive.save(arg[2], { results = all, replace = true }) end' "$kept" "$scratch/copy.ogive"
awk -v all="$wall" -v opening="$opening" -v size="$(wc -c <"$scratch/copy.ogive")" \
    'BEGIN { printf "save, flushed to the disk: %.3f s for %.0f MB (target 1 s)\n", (all - opening) / 10, size / 1e6 }'

${CC:-cc} -O2 -D_GNU_SOURCE "$here/workbench.c" -o "$scratch/workbench" -lutil
XDG_STATE_HOME="$scratch" "$scratch/workbench" "$ogive" "$scratch/copy.ogive"
