#!/usr/bin/env bash
# Builds the report, and tells the later steps whether there is one.
set -euo pipefail

read -r -a arguments <<< "${ARGS//$'\n'/ }"
status=0
clfreport build --output="$OUTPUT" ${arguments[@]+"${arguments[@]}"} || status=$?
if [ -f "$OUTPUT/summary.md" ]; then
    echo "reported=true" >> "$GITHUB_OUTPUT"
    # An artifact's name cannot hold characters such as `/` and `:`. The checksum keeps `a/b` and `a:b` apart.
    name="${KEY//[^A-Za-z0-9._-]/-}"
    if [ "$name" != "$KEY" ]; then
        name="$name-$(printf '%s' "$KEY" | cksum | cut -d ' ' -f 1)"
    fi
    echo "artifact=model-report${name:+-$name}" >> "$GITHUB_OUTPUT"
fi
exit "$status"
