# What a new user does with an installed Ogive, whose prefix is $1. Runs in an empty folder.
set -x
[ "$(id -u)" != 0 ]
[ "$(command -v ogive)" = "$1/bin/ogive" ]

ogive simulate rasch --structure higher-order --subtests 3 --items 24 --classes 2 --seed 1 --output exam.csv
ogive mcmc icar16 --structure higher-order --classes 2 --seed 1 --output run.json --save work.ogive
grep -q '"converged": true' run.json
ogive report work.ogive --output report.html
grep -q "<img" report.html
ogive fit exam.csv --table persons --output scores.csv
[ "$(wc -l <scores.csv)" = "$(wc -l <exam.csv)" ]
ogive plot exam.csv --picture map --output map.pdf
grep -qa LiberationSans map.pdf
ogive run "$1/share/ogive/examples/dif_path.lua" | grep 'items differ'

lua5.4 -e 'assert(math.abs(require("ogive").fit("lsat7", { model = "2pl" }).loglik + 2658.805) < 0.01)'
luac5.4 -p "$1/share/ogive/definitions/ogive.lua"
bash -c '. "$1/share/bash-completion/completions/ogive"; complete -p ogive' - "$1"
for page in ogive ogive-tutorial ogive-reference; do
    man --manpath "$1/share/man" "$page" | grep -q NAME
done

tmux -u -S socket new-session -d -x 100 -y 30 'timeout --foreground 60 ogive exam.csv'
trap 'tmux -S socket kill-server' EXIT
timeout 60 sh -c 'until tmux -S socket capture-pane -p | grep "exam.csv"; do sleep 0.1; done'
