#!/usr/bin/env bash
# Stands in for docker on the hosts of with_hosts.sh. A container is a set of namespaces with its own processes,
# variables and scratch files, and with /run/images/NAME as /opt/sb. The registry's login is tester, with /run/registry-password.
set -euo pipefail
echo "$(hostname) $*" >>/run/docker.log
store=/run/front/pulled
credentials=${DOCKER_CONFIG:-$HOME/.docker}/config.json
fail() { echo "Error response from daemon: $1" >&2; exit 125; }

case $1 in
  login)
    password=$(cat)
    [[ $3 == tester && $password == "$(</run/registry-password)" ]] || fail "$password is not the password of $3"
    mkdir -p "${credentials%/*}"
    echo "$5 $password" >"$credentials"
    ;;
  pull)
    image=${*: -1}
    [[ $image != */* ]] || grep -qs "^${image%%/*} " "$credentials" || fail "pull access denied for $image"
    [[ ! -e /run/slow-pull ]] || sleep "$(</run/slow-pull)"
    mkdir -p $store
    touch "$store/${image##*/}"
    ;;
  run)
    variables=(PATH=/usr/bin:/bin HOME=/tmp)
    while true; do
      shift
      case $1 in
        --entrypoint=*) entrypoint=${1#*=} ;;
        --env=*=*) variables+=("${1#*=}") ;;
        -*) ;;
        *) break ;;
      esac
    done
    image=${1##*/}
    shift
    [[ -e $store/$image ]] || fail "No such image: $image"
    # As under a real engine, the container does not end with this client.
    # shellcheck disable=SC2016
    setsid --fork --wait unshare --pid --fork --mount-proc sh -ec \
      'mount -t tmpfs tmpfs /run/scratch; mkdir /run/scratch/sb; mount --rbind "/run/images/$0" /run/scratch/sb
       mount --rbind /run/scratch /opt; mount -t tmpfs tmpfs /run/front; cd /; exec env -i TMPDIR=/run/front "$@"' \
      "$image" "${variables[@]}" "$entrypoint" "$@"
    ;;
  *) fail "unknown command $1" ;;
esac
