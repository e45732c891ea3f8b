#!/bin/sh
# Print each new event's JSON with redis-cli alone. Arguments go to redis-cli: -u redis://host
set -eu
stream='{gaitstream}:events'
last=$(redis-cli "$@" --raw XREVRANGE "$stream" + - COUNT 1 | head -n 1)
while :; do
    # The reply's lines are the stream, the entry's id, `event`, and the JSON.
    reply=$(redis-cli "$@" -e --raw XREAD COUNT 1 BLOCK 0 STREAMS "$stream" "${last:-0}")
    last=$(printf '%s\n' "$reply" | sed -n 2p)
    printf '%s\n' "$reply" | sed -n 4p
done
