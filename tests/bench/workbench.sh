#!/bin/sh
# Times the workbench's first screen, and its keys while chains run and while a million rows are sorted.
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
