#!/bin/sh
# Creates the namespace and its search attributes. Safe to run again. Tried only on a development server, 1.31.0.
set -eu

namespace="${TEMPORAL_NAMESPACE:-default}"

# The server opens its port before it serves, and learns of a new namespace some seconds late.
retry() {
  for _ in $(seq 60); do
    if "$@"; then return; fi
    sleep 2
  done
  return 1
}

create_namespace() {
  temporal operator namespace describe --namespace "$namespace" >/dev/null 2>&1 ||
    temporal operator namespace create --namespace "$namespace" --retention 3650d
}

retry create_namespace
retry temporal operator search-attribute create --namespace "$namespace" \
  --name PlanId --type Keyword --name PlanStatus --type Keyword --name PlanLabels --type KeywordList
