#!/usr/bin/env bash
# Runs Apache Cassandra on loopback from its Maven artifact. Node N is 127.0.0.N:9042, in dc1.
#
#   cassandra.sh start [--nodes N] [--version V] [--secure FOLDER]   begins from empty data
#   cassandra.sh restart                                             the same nodes, with their data
#   cassandra.sh stop
#   cassandra.sh node N stop|kill|start|freeze|thaw
#
# --secure demands mutual TLS, with node.pem (a key, then its certificate) and ca.pem from FOLDER, and the
# login cassandra:cassandra.
# CQLPP_CASSANDRA_JVM_OPTIONS adds to, or overrides, cassandra/jvm.options.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

readonly templates=$root/scripts/cassandra
readonly home=$root/build/cassandra
readonly cluster=$home/cluster
readonly port=9042 start_seconds=180 stop_seconds=60

# ---- Java and jars -------------------------------------------------------------------------------

# Prints the path of the one Java that $version runs on; Cassandra breaks on newer ones.
find_java() {
    local major=17 jdk
    [[ $version == 4.* ]] && major=11
    for jdk in "${JAVA_HOME:-}" /usr/lib/jvm/* "$home/jdk$major/lib/jvm"; do
        if [[ -x $jdk/bin/java && $("$jdk/bin/java" -fullversion 2>&1) == *\""$major"[.+]* ]]; then
            echo "$jdk/bin/java"
            return
        fi
    done
    have micromamba ||
        die "Cassandra $version needs JDK $major: install it under /usr/lib/jvm or set JAVA_HOME"
    say "installing JDK $major in $home/jdk$major"
    micromamba create --quiet --yes --prefix "$home/jdk$major" --channel conda-forge \
        "openjdk=$major" >&2 || die "micromamba could not install JDK $major"
    echo "$home/jdk$major/lib/jvm/bin/java"
}

fetch_jars() {
    [[ -d $jars ]] && return
    have mvn || die "fetching Cassandra needs Maven (mvn)"
    say "fetching Cassandra $version"
    # The directory gets its name only when complete, so an interrupted fetch is redone.
    mvn --batch-mode --quiet --file "$templates/pom.xml" validate dependency:copy-dependencies \
        -Dcassandra.version="$version" -DincludeScope=runtime -DoutputDirectory="$jars.partial" \
        -DmarkersDirectory="$jars.partial" >&2 || die "Maven could not fetch Cassandra $version"
    mv "$jars.partial" "$jars"
}

# ---- One node ------------------------------------------------------------------------------------

# Whether the pid recorded in directory $1 is still that node's JVM, and not a reused number.
is_running() {
    [[ -s $1/pid && $(ps -ww -o args= -p "$(<"$1/pid")") == *"-Dcassandra.storagedir=$1/data"* ]]
}

is_listening() { (: <>"/dev/tcp/127.0.0.$1/$port") 2>/dev/null; }

# Sends OPTIONS and expects the first byte of a v4 response.
answers_cql() (
    exec 3<>"/dev/tcp/127.0.0.$1/$port" || exit
    printf '\x04\x00\x00\x00\x05\x00\x00\x00\x00' >&3
    LC_ALL=C read -r -t 2 -n 1 -u 3 byte && [[ $byte == $'\x84' ]]
) 2>/dev/null

takes_clients() {
    local node=$cluster/node$1
    if [[ ! -e $node/tls ]]; then
        answers_cql "$1"
        return
    fi
    # The first role is made a moment after the port opens, once in a cluster's life.
    is_listening "$1" || return
    (($1 > 1)) || [[ -e $node/has_role ]] ||
        { grep -q 'Created default superuser role' "$node/log" && touch "$node/has_role"; }
}

sees_all_peers() {
    (($(grep -o 'InetAddress .* is now UP' "$cluster/node$1/log" | sort -u | wc -l) >= nodes - 1))
}

configure() {
    local node=$cluster/node$1
    mkdir -p "$node/conf/triggers" "$node/tmp"
    cp "$templates"/{cassandra-rackdc.properties,logback.xml} "$node/conf"
    sed "s/@ADDRESS@/127.0.0.$1/" "$templates/cassandra.yaml" >"$node/conf/cassandra.yaml"
    [[ -n $secure ]] || return 0
    ln -s "$(realpath "$secure")" "$node/tls"
    sed "s|@TLS@|$node/tls|" "$templates/secure.yaml" >>"$node/conf/cassandra.yaml"
}

launch() {
    local node=$cluster/node$1 jamm=("$jars"/jamm-*.jar) extra
    read -r -a extra <<<"${CQLPP_CASSANDRA_JVM_OPTIONS:-}"
    (
        # A caller that reads our output to its end would otherwise wait for the JVM.
        for fd in /dev/fd/*; do
            fd=${fd##*/}
            ((fd <= 2)) || exec {fd}>&-
        done
        exec "$java" "@$templates/jvm.options" "${extra[@]}" -javaagent:"${jamm[0]}" \
            -cp "$node/conf:$jars/*" -Djava.io.tmpdir="$node/tmp" -Dcassandra.logdir="$node" \
            -Dcassandra.storagedir="$node/data" org.apache.cassandra.service.CassandraDaemon
    ) </dev/null >"$node/log" 2>&1 &
    echo $! >"$node/pid"
}

# await CHECK N: waits until `CHECK N` succeeds; shows the log if node N dies or takes too long.
await() {
    local node=$cluster/node$2 deadline=$((SECONDS + start_seconds)) problem
    until "$1" "$2"; do
        if ! kill -0 "$(<"$node/pid")" 2>/dev/null; then
            problem="exited"
        elif ((SECONDS > deadline)); then
            problem="is not ready after $start_seconds s"
        else
            sleep 0.2
            continue
        fi
        tail -n 30 "$node/log" | cut -c 1-400 >&2
        die "Cassandra node $2 $problem; its whole log is $node/log"
    done
}

# signal NAME DIRECTORY
signal() { if is_running "$2"; then kill "-$1" "$(<"$2/pid")" || true; fi; }

await_end() {
    local deadline=$((SECONDS + stop_seconds))
    while is_running "$1"; do
        ((SECONDS < deadline)) || signal KILL "$1"
        sleep 0.1
    done
    rm -f "$1/pid"
}

# ---- The cluster ---------------------------------------------------------------------------------

require_free_ports() {
    local n
    for ((n = 1; n <= nodes; n++)); do
        ! is_listening "$n" || die "another program is listening on 127.0.0.$n:$port"
    done
}

boot() {
    local java jars=$home/$version n
    java=$(find_java)
    fetch_jars
    trap stop EXIT # a start that fails leaves nothing running
    # The seed goes first, because the others give up if they cannot reach it.
    launch 1
    await takes_clients 1
    for ((n = 2; n <= nodes; n++)); do launch "$n"; done
    for ((n = 2; n <= nodes; n++)); do await takes_clients "$n"; done
    for ((n = 1; n <= nodes; n++)); do await sees_all_peers "$n"; done
    trap - EXIT
    say "Cassandra $version is ready at cql://127.0.0.1:$port (nodes: $nodes)"
}

start() {
    local nodes=1 version=5.0 secure='' n node
    while (($#)); do
        case $1 in
        --nodes) nodes=${2:-} ;;
        --version) version=${2:-} ;;
        --secure) secure=${2:-} ;;
        *) die "unknown option '$1'; cassandra start takes --nodes N, --version V and --secure FOLDER" ;;
        esac
        shift 2 || die "$1 needs a value"
    done
    [[ $nodes =~ ^[1-9]$ ]] || die "--nodes takes a number from 1 to 9, not '$nodes'"
    [[ -z $secure || (-f $secure/node.pem && -f $secure/ca.pem) ]] ||
        die "--secure takes a folder with node.pem and ca.pem"
    case $version in
    5.0) version=5.0.9 ;;
    4.1) version=4.1.10 ;;
    esac
    [[ $version =~ ^(4\.1|5\.0)\.[0-9]+$ ]] ||
        die "--version takes 5.0, 4.1 or a release of either such as 5.0.9, not '$version'"

    for node in "$cluster"/node*; do
        ! is_running "$node" || die "Cassandra is already running; end it with ./dev cassandra stop"
    done
    require_free_ports
    rm -rf "$cluster"
    for ((n = 1; n <= nodes; n++)); do configure "$n"; done
    echo "$nodes $version" >"$cluster/shape"
    boot
}

stop() {
    local node
    for node in "$cluster"/node*; do
        signal TERM "$node"
        signal CONT "$node"
    done
    for node in "$cluster"/node*; do await_end "$node"; done
}

node() {
    local nodes version java jars node=$cluster/node${1:-}
    [[ $# == 2 && -d $node ]] || die "cassandra node takes the number of a node that start made, and an action"
    case $2 in
    stop) signal TERM "$node" && await_end "$node" ;;
    kill) signal KILL "$node" && await_end "$node" ;;
    freeze) signal STOP "$node" ;;
    thaw) signal CONT "$node" ;;
    start)
        ! is_running "$node" || die "node $1 is already running"
        read -r nodes version <"$cluster/shape"
        java=$(find_java) jars=$home/$version
        launch "$1"
        await takes_clients "$1"
        await sees_all_peers "$1"
        ;;
    *) die "a node can stop, kill, start, freeze or thaw, not '$2'" ;;
    esac
}

restart() {
    local nodes version
    [[ -f $cluster/shape ]] || die "there is nothing to restart; use ./dev cassandra start"
    read -r nodes version <"$cluster/shape"
    stop
    require_free_ports
    boot
}

case ${1:-} in
start | node) "$@" ;;
stop | restart)
    (($# == 1)) || die "cassandra $1 takes no options: it acts on the nodes that start made"
    "$1"
    ;;
*) die "usage: ./dev cassandra start [--nodes N] [--version V] | stop | restart | node N ACTION" ;;
esac
