#!/bin/sh
# Times the jobs in breadth.jobs through the shell, Lua and the panes, and prints the table in README.md.
# SEED repeats a run, JOBS keeps the lines that match a pattern, and REAL names a folder of real answers.
# A peer is stopped after PEER_SECONDS, and 0 runs none. QUICK=1 also leaves out the panes.
set -eu
. "$(dirname "$0")/timing"
seed=${SEED:-$(date +%s)} patience=${PEER_SECONDS:-90}
${CC:-cc} -O2 -D_GNU_SOURCE "$here/workbench.c" -o "$scratch/workbench" -lutil
peers=
[ -z "${QUICK:-}" ] && [ "$patience" != 0 ] && has_r_package mirt && has_r_package TAM && peers=yes

# A plain pass adds 24 nodes for each answer, up and then down. One core makes about 2e10 such additions a second.
arithmetic() {
    answers=$(awk -F, 'NR == 2 { each = gsub(/[^,]+/, "") } END { print each * (NR - 1) }' "$stem.csv")
    summary=$(awk 'NF == 2 && $1 ~ /^[a-z_]+$/ && $2 ~ /^[0-9]+$/ { printf "%s = %s; ", $1, $2 }' "$scratch/out")
    awk "BEGIN { $summary printf \"%.3g\", ($1) * $answers * 48 / 2e10 }"
}

comparison() {
    case $beside in
    '') ;;
    *\(x* | *\(file* | lapply*)
        peer=$([ -z "$peers" ] || timeout "$patience" Rscript "$here/breadth.R" "$stem.csv" "$beside" 2>/dev/null </dev/null ||
            [ $? != 124 ] || echo "$patience+")
        case $peer in *+) printf 'over ' ;; esac
        [ -z "$peer" ] || echo "$(ratio "${peer%+}" "$wall") times \`${beside%%(*}\`"
        ;;
    *) echo "$(ratio "$cpu" "$(arithmetic "$beside")") x arithmetic" ;;
    esac
}

pane_for() {
    case $1 in describe) echo 1 ;; mcmc | extend) echo 4 ;; path | pick) echo 5 ;; cat) echo 6 ;; *) echo 3 ;; esac
}

# Spells the job on the files at $stem, as input and flags for the shell and as call and write for Lua.
spell() {
    case $operation in
    rotate | confirm | extend | pick | refit) input=$stem.ogive:result ;;
    link) if [ -f "$stem.ogive" ]; then input=$stem.ogive:result; else input=$stem.json; fi ;;
    simulate | cat | cat_compare | assemble) input=$stem.json ;;
    *) if [ -f "$stem.csv" ]; then input=$stem.csv; else input=$data; fi ;;
    esac
    given="$(echo "$options" | sed "s|@|$stem.|g") seed=$seed"
    flags=$(for option in $given; do printf ' --%s' "$option"; done)
    call="'$input', { $(echo "$given" | sed -E "s/([a-z_]+)=([^ ]+)/\1 = '\2',/g") }"
    call=$(echo "$call" | sed -E "s/('[^']*[.]ogive):result'/ogive.open(\1').result/g")
    write=
    case $operation in
    report) flags="$flags --output $scratch/page.html" write=":write('$scratch/page.html')" ;;
    plot) flags="$flags --output $scratch/figure.pdf" write=":write('$scratch/figure.pdf')" ;;
    esac
}

# Sets lua, tables and slowest.
time_lua() {
    read -r lua tables slowest <<END
$("$ogive" run "$here/tables.lua" "ogive.$operation($call)" "$write" 2>"$scratch/said" </dev/null || cat "$scratch/said" >&2)
END
}

# Sets stem to the real file on which the job and its tables take longest.
find_slowest() {
    worst=$(for file in "$REAL"/*.csv; do
        stem=${file%.csv}
        case $options in *@subtests*) [ -f "$stem.subtests" ] || continue ;; esac
        spell
        time_lua 2>/dev/null # a model that a file cannot have is passed over
        echo "${lua:-0} ${tables:-0} $stem"
    done | awk '$1 + $2 >= most { most = $1 + $2; stem = $3 } END { print stem }')
    stem=$worst
}

set -f
echo "seed $seed"
echo '| Data | Job | Shell | Cpu | Lua, cpu | Panes | MB | Key | Tables, cpu | The slowest | Beside |'
echo '|---|---|--:|--:|--:|--:|--:|--:|--:|---|---|'
grep -v '^#' "$here/breadth.jobs" | grep -E "${JOBS:-.}" | sed 's/ *| */|/g' |
    while IFS='|' read -r data operation options beside; do
        stem=$scratch/$data
        if [ "$data" = real ]; then
            [ -n "${REAL:-}" ] || continue
            set +f
            find_slowest
            set -f
            data="real: $(basename "$stem")"
        elif [ ! -f "$stem.csv" ]; then
            "$ogive" run "$here/breadth.lua" "$scratch" "$data" "$seed" 2>"$scratch/said" </dev/null || cat "$scratch/said" >&2
        fi
        spell
        time_lua
        panes=- key=-
        [ -n "${QUICK:-}" ] || read -r panes key <<END
$(XDG_STATE_HOME=$scratch "$scratch/workbench" "$ogive" \
            "ogive.start('$operation', $call):wait()$write" "$(pane_for "$operation")" "$scratch/done")
END
        case $lua in 0.[01]*) runs=3 ;; *) runs=1 ;; esac
        # shellcheck disable=SC2086
        timed $runs "$operation" "$input" $flags
        job=$(echo "$operation $options" | sed -E 's/ ([a-z_]+=(@[^ ]*|none)|subtests=[^ ]*)//g; s/(model|structure)=//g; s/ $//')
        echo "| \`$data\` | \`$job\` | $wall | $cpu | $lua | $panes | $peak | $key | $tables | $slowest | $(comparison) |"
    done
