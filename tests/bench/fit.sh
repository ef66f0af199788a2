#!/bin/sh
# Times `ogive fit`, as a whole process, beside the estimation call of the faster of mirt and TAM.
# Usage: fit.sh WORKLOADS_FOLDER
set -eu
. "$(dirname "$0")/timing"
folder=${1:?name the folder of workloads}

job() {
    name=$1
    shift
    timed 5 fit "$folder/$name.csv" --model 2pl "$@"
    echo "$name: $wall s, $peak MB, loglik $(figure loglik)"
    if has_r_package mirt && has_r_package TAM; then
        Rscript "$here/calibrate.R" "$folder" "$name" 2>/dev/null | while IFS='	' read -r _ peer seconds _ loglik; do
            echo "    $peer: ${seconds% wall}, $loglik; $(ratio "${seconds%% *}" "$wall") times as long"
        done
    fi
}

job 2pl_5k
job 2pl_100k
job gpcm_10k
job bifactor_3k --structure bifactor
