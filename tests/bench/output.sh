#!/bin/sh
# Times a figure in each format and a report, beside a run that draws nothing and so never loads cairo.
set -eu
. "$(dirname "$0")/timing"

measure() {
    label=$1
    shift
    timed 5 "$@"
    echo "$label: $wall s, $cpu s of cpu, $peak MB"
}

measure "glyphs" plot icar16
for format in svg pdf png; do
    measure "$format" plot icar16 --format $format
done
measure "report" report sat12_raw
echo "the report holds $(($(wc -c <"$scratch/out") / 1024)) kB"
