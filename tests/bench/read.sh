#!/bin/sh
# Times `ogive describe` on 2pl_100k.csv beside R's read.csv, then on ten times the rows, with peak memory.
# Usage: read.sh WORKLOADS_FOLDER
set -eu
. "$(dirname "$0")/timing"
file=${1:?name the folder of workloads}/2pl_100k.csv

job() {
    timed 5 describe "$2"
    echo "$1: $wall s, $peak MB, $(ratio $((peak * 1048576)) $(($(figure persons) * $(figure items)))) bytes a cell"
}

job 2pl_100k "$file"
ours=$wall
if command -v Rscript >/dev/null; then
    theirs=$(Rscript -e 'cat(min(replicate(5, system.time(read.csv(commandArgs(TRUE)))[["elapsed"]])))' "$file")
    echo "    R's read.csv alone: $theirs s; $(ratio "$theirs" "$ours") times as long"
fi

{
    head -n 1 "$file"
    for _ in 1 2 3 4 5 6 7 8 9 10; do tail -n +2 "$file"; done
} >"$scratch/tenfold.csv"
job "ten times the rows" "$scratch/tenfold.csv"
echo "    $(ratio "$wall" "$ours") times as long"
