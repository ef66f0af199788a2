#!/bin/sh
# Times the workbench's first screen, and its keys while chains run, in a million rows and in a large adaptive test.
# Run it from the top folder, after make.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
${CC:-cc} -O2 -D_GNU_SOURCE tests/bench/workbench.c -o "$folder/workbench" -lutil
awk 'BEGIN {
    srand(1)
    print "id,q1,q2,q3,q4,q5"
    for (person = 1; person <= 1000000; person++) {
        chance = rand()
        line = "p" person
        for (item = 1; item <= 5; item++) line = line "," (rand() < chance)
        print line
    }
}' >"$folder/million.csv"
XDG_STATE_HOME="$folder" "$folder/workbench" build/ogive "$folder/million.csv"
awk 'BEGIN {
    srand(1)
    print "item,model,a,b,D"
    for (item = 1; item <= 10000; item++) print "q" item ",2pl," 0.5 + 2 * rand() "," 6 * rand() - 3 ",1"
}' >"$folder/bank.csv"
XDG_STATE_HOME="$folder" "$folder/workbench" build/ogive "$folder/bank.csv"
