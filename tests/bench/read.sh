#!/bin/sh
# Times `ogive describe` on 2pl_100k.csv beside R's read.csv, then on ten times the rows, with peak memory.
# Usage: read.sh WORKLOADS_FOLDER. OGIVE names the program; R is used if Rscript is on the path.
set -eu
ogive=${OGIVE:-build/ogive}
file=${1:?name the folder of workloads}/2pl_100k.csv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The best of five runs of the whole process, in seconds.
best() {
    for _ in 1 2 3 4 5; do
        start=$(date +%s%N)
        "$ogive" describe "$1" >/dev/null 2>&1
        echo $(($(date +%s%N) - start))
    done | sort -n | awk 'NR == 1 { printf "%.3f", $1 / 1e9 }'
}

peak() {
    [ -x /usr/bin/time ] || { echo "peak memory needs GNU time"; return; }
    /usr/bin/time -f %M -o "$scratch/peak" "$ogive" describe "$1" >/dev/null 2>&1
    awk -F, -v kb="$(cat "$scratch/peak")" 'NR == 1 { columns = NF }
        END { printf "peak %.0f MB, %.2f bytes a cell", kb / 1024, kb * 1024 / (columns * (NR - 1)) }' "$1"
}

ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.1f", a / b }'
}

"$ogive" describe "$file" >/dev/null 2>"$scratch/said" || { cat "$scratch/said" >&2; exit 1; }
ours=$(best "$file")
echo "describe 2pl_100k     $ours s, $(peak "$file")"

if command -v Rscript >/dev/null; then
    theirs=$(Rscript -e 'cat(min(replicate(5, system.time(read.csv(commandArgs(TRUE)))[["elapsed"]])))' "$file")
    echo "R's read.csv alone    $theirs s, $(ratio "$theirs" "$ours") times as long"
fi

{
    head -n 1 "$file"
    for _ in 1 2 3 4 5 6 7 8 9 10; do tail -n +2 "$file"; done
} >"$scratch/tenfold.csv"
tenfold=$(best "$scratch/tenfold.csv")
echo "ten times the rows    $tenfold s, $(ratio "$tenfold" "$ours") times as long, $(peak "$scratch/tenfold.csv")"
