#!/bin/sh
# Times reading, scoring and writing mixed_100k.csv by each method, beside TAM's WLE call alone.
# Usage: score.sh WORKLOADS_FOLDER. OGIVE names the program; TAM is used if Rscript is on the path and has it.
set -eu
ogive=${OGIVE:-build/ogive}
folder=${1:?name the folder of workloads}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

score() {
    method=$1
    shift
    "$@" "$ogive" score "$folder/mixed_100k.csv" --bank "$folder/mixed_bank.csv" --method "$method" \
        --table persons --output "$scratch/scores.csv" 2>"$scratch/said" || { cat "$scratch/said" >&2; exit 1; }
}

peer=0
if Rscript -e 'library(TAM)' >/dev/null 2>&1; then
    peer=$(Rscript -e 'suppressMessages(library(TAM))
        answers <- read.csv(file.path(commandArgs(TRUE), "mixed_100k.csv"))
        bank <- read.csv(file.path(commandArgs(TRUE), "mixed_bank.csv"))
        steps <- c(bank$b[1:20], t(as.matrix(bank[21:30, paste0("b", 1:4)])))
        fit <- tam.mml(answers, xsi.fixed = cbind(seq_along(steps), steps), control = list(maxiter = 1), verbose = FALSE)
        cat(system.time(tam.wle(fit, progress = FALSE))[["elapsed"]])' "$folder")
    echo "TAM's WLE call  $peer s"
fi

for method in wle ml map eap twle iwle; do
    score $method
    best=$(for _ in 1 2 3 4 5; do
        start=$(date +%s%N)
        score $method
        echo $(($(date +%s%N) - start))
    done | sort -n | head -n 1)
    wle=${wle:-$best}
    echo 0 >"$scratch/peak"
    [ ! -x /usr/bin/time ] || score $method /usr/bin/time -f %M -o "$scratch/peak"
    awk -v method=$method -v best="$best" -v wle="$wle" -v peer="$peer" '{
        printf "score %-4s      %.3f s, %.1f times WLE", method, best / 1e9, best / wle
        if (peer > 0) printf ", %.0f times faster than TAM", peer * 1e9 / best
        if ($1 > 0) printf ", peak %.0f MB", $1 / 1024
        print ""
    }' "$scratch/peak"
done
