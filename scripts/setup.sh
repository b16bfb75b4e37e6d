# shellcheck shell=bash
# Installs what a ./dev command needs and the machine lacks. Source it after common.sh.

# A requirement is one or more Debian package names, best first: NAME[>=VERSION][|NAME...].
# shellcheck disable=SC2034  # read by ./dev
{
    build_packages=(ninja-build pkg-config 'libboost-dev>=1.81|libboost1.81-dev'
        libssl-dev libspdlog-dev libfmt-dev libisal-dev liblz4-dev libsnappy-dev libcli11-dev
        libuv1-dev)
    test_packages=('libcatch2-dev|catch2' openssl)
    packaging_packages=(git binutils dpkg-dev file)
    cassandra_packages=(openjdk-17-jre-headless procps)
    clang_packages=(clang-22 libclang-rt-22-dev)
    lint_packages=(git clang-format-22 clang-tidy-22 shellcheck)
}

# shellcheck disable=SC2154  # common.sh sets root
readonly venv=$root/build/venv conan_venv=$root/build/conan-venv opentelemetry=$root/build/opentelemetry
readonly newest_libraries=$root/build/newest-libraries

installed_version() {
    dpkg-query --show --showformat '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null |
        awk '$1 == "installed" { print $2; exit }'
}

available_version() {
    LC_ALL=C apt-cache policy "$1" | awk '$1 == "Candidate:" && $2 != "(none)" { print $2 }'
}

# choose LOOKUP REQUIREMENT: prints the first package for which LOOKUP gives a version that will do.
choose() {
    local choice name version
    for choice in ${2//|/ }; do
        name=${choice%>=*}
        version=$("$1" "$name")
        [[ -n $version ]] || continue
        if [[ $choice == "$name" ]] || dpkg --compare-versions "$version" ge "${choice#*>=}"; then
            echo "$name"
            return
        fi
    done
    return 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# What cannot be installed is only named: it may have come some other way, and if it has not, the
# step that uses it says so.
need_packages() {
    local requirement name missing=() install=()
    if ! have apt-get; then
        say "this needs your system's equivalents of these Debian packages: $*"
        return
    fi
    for requirement; do
        choose installed_version "$requirement" >/dev/null || missing+=("$requirement")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || have sudo || die "install these packages as root first: ${missing[*]}"

    say "installing ${missing[*]}"
    as_root apt-get update -qq
    for requirement in "${missing[@]}"; do
        if name=$(choose available_version "$requirement"); then
            install+=("$name")
        else
            say "this system offers no package $requirement; carrying on without it"
        fi
    done
    # Boost versions conflict with each other, and removing one is the user's decision.
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends --no-remove "${install[@]}" >&2
}

# need_program NAME VERSION: for what Debian's packages are too old for, and the user brings.
need_program() {
    local found
    have "$1" || die "this needs $1 $2 or later, and there is no $1 on the PATH"
    found=$("$1" --version | awk 'match($0, /[0-9]+(\.[0-9]+)*/) && !seen++ { print substr($0, RSTART, RLENGTH) }')
    printf '%s\n' "$2" "$found" | sort --version-sort --check=quiet ||
        die "this needs $1 $2 or later, and $(command -v "$1") is $found; put a later one first on the PATH"
}

need_cassandra() {
    need_program mvn 3.10
    need_packages "${cassandra_packages[@]}"
}

# make_venv FOLDER REQUIREMENTS: makes the one match the other, and .python-version.
make_venv() {
    local python
    python=python$(<"$root/.python-version")
    have "$python" || die "this needs $python on the PATH; Cassandra's Python driver has no build for a later one"
    if cmp -s "$2" "$1/requirements.txt" && [[ -x $1/bin/$python ]]; then return; fi
    say "installing Python tools in $1"
    "$python" -m venv --clear "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2" >&2
    cp "$2" "$1/requirements.txt"
}

need_venv() { make_venv "$venv" "$root/scripts/requirements.txt"; }
need_conan() { make_venv "$conan_venv" "$root/tests/package/requirements.txt"; }

# For one example. Debian 12 has no package of it, and conda-forge does.
need_opentelemetry() {
    [[ -d $opentelemetry/include/opentelemetry ]] && return
    if have micromamba; then
        say "installing opentelemetry-cpp in $opentelemetry"
        micromamba create --quiet --yes --prefix "$opentelemetry" --channel conda-forge \
            libopentelemetry-cpp >&2 && return
    fi
    say "examples/spans.cpp is left out unless the system has opentelemetry-cpp; micromamba can install it"
}

need_newest_libraries() {
    [[ -d $newest_libraries/include/boost ]] && return
    have micromamba || die "the newest libraries come from conda-forge, which needs micromamba"
    say "installing the newest Boost, spdlog, fmt and Catch2 in $newest_libraries"
    # fmt comes with spdlog. Asked for by name, a later one would force an old spdlog with a copy of its own.
    micromamba create --quiet --yes --prefix "$newest_libraries" --channel conda-forge \
        libboost-devel 'spdlog>=1.17' catch2 >&2
}
