#!/usr/bin/env bash
# Gets cqlpp as a user would, in a temporary folder outside the checkout.
#
#   installed BUILD   installs a finished build, moves the prefix, and uses it with CMake and pkg-config
#   deb BUILD         packs a finished build, checks the dependencies, and uses what is in the .deb
#   subdirectory      add_subdirectory changes nothing in the parent
#   missing           each missing dependency is reported with the package to install
#
# These build the library, unoptimised:
#
#   shared            the first two for shared libraries, and what those export
#   git               FetchContent from a repository of the working tree
#   conan, vcpkg      the recipe and the port, offline, with the system's libraries as their dependencies
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

readonly here=$root/tests/package
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/consumer" "$work"

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 && return
    cat "$work/log" >&2
    die "this failed: $*"
}

# fails_with TEXT COMMAND...
fails_with() {
    if "${@:2}" >"$work/log" 2>&1; then die "this should have failed: ${*:2}"; fi
    # CMake wraps its messages.
    [[ $(tr -s ' \n' ' ' <"$work/log") == *"$1"* ]] && return
    cat "$work/log" >&2
    die "this did not say '$1': ${*:2}"
}

dynamic_entries() { readelf --dynamic "$2" | sed -n "s/.*($1) .*\[\(.*\)\]/\1/p"; }

# consume [CMAKE_ARGS...]: builds the consumer in $work/build, and runs it.
consume() {
    rm -rf "$work/build"
    quietly cmake -S "$work/consumer" -B "$work/build" "$@"
    quietly cmake --build "$work/build"
    quietly timeout 60 "$work/build/consumer"
}

# consume_from PREFIX: also against the cqlpp-server there.
consume_from() {
    consume -DCMAKE_PREFIX_PATH="$1" -DCOMPONENTS=uv
    grep -q "^cqlpp_DIR:PATH=$1/" "$work/build/CMakeCache.txt" || die "CMake found another cqlpp than that in $1"
    [[ -e $1/bin/cqlpp-server ]] || return 0

    # It serves until its standard input ends.
    local word address server input
    coproc timeout 60 "$1/bin/cqlpp-server" --port 0 --commands
    server=$! input=${COPROC[1]}
    read -r word address <&"${COPROC[0]}" || die "the installed cqlpp-server did not start"
    [[ $word == ready ]] || die "the installed cqlpp-server said '$word $address'"
    quietly timeout 60 "$work/build/consumer" "$address"
    exec {input}>&-
    wait "$server"
}

consume_with_pkg_config() {
    local flags folder
    folder=$(dirname "$(find "$1" -name cqlpp.pc)")
    flags=$(PKG_CONFIG_PATH=$folder:${PKG_CONFIG_PATH:-} pkg-config --cflags --libs cqlpp-testing cqlpp-uv)
    # shellcheck disable=SC2086  # several flags
    quietly "${CXX:-c++}" -std=c++23 -DWITH_UV "$work/consumer/consumer.cpp" $flags ${LDFLAGS:-} -o "$work/by-pkg-config"
    LD_LIBRARY_PATH=$folder/..${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} quietly timeout 60 "$work/by-pkg-config"
}

check_installed() {
    local build prefix=$work/moved
    build=$(realpath "$1")
    quietly cmake --install "$build" --prefix "$work/first"
    mv "$work/first" "$prefix"
    # Boost has no pkg-config file, so cqlpp's rightly says where that is.
    if grep -rIF -e "$root/" -e "$build" -e "$work/first" "$prefix" | grep -vF "${CMAKE_PREFIX_PATH:-$work/none}"; then
        die "those files name a folder of the build"
    fi
    if grep -q '^CQLPP_BUILD_SERVER:BOOL=ON' "$build/CMakeCache.txt" && [[ ! -x $prefix/bin/cqlpp-server ]]; then
        die "cqlpp-server was not installed"
    fi
    consume_from "$prefix"
    consume_with_pkg_config "$prefix"

    local configure=(cmake -S "$work/consumer" -B "$work/lacking" -DCMAKE_PREFIX_PATH="$prefix")
    fails_with "no component bells" "${configure[@]}" -DCOMPONENTS=bells
    fails_with "install libuv1-dev" "${configure[@]}" -DCOMPONENTS=uv -DCMAKE_DISABLE_FIND_PACKAGE_LibUV=ON
    configure+=(-DCOMPONENTS= -DCMAKE_DISABLE_FIND_PACKAGE_ISAL=ON)
    if [[ -n $(find "$prefix" -name libcqlpp.a) ]]; then
        fails_with "install libisal-dev" "${configure[@]}"
    else
        quietly "${configure[@]}"
    fi
}

check_deb() {
    local deb depends file library owner name
    quietly cpack --config "$1/CPackConfig.cmake" -B "$work/packed"
    deb=$(echo "$work"/packed/cqlpp_*.deb)
    depends=$(dpkg-deb --field "$deb" Depends)
    say "$(basename "$deb") depends on $depends"
    local runtime='libstdc++6 (>= 16), '
    [[ $depends == *"$runtime"* ]] || die "the .deb does not ask for GCC 16's library"
    # Debian 12 has no package of that, and the programs below get it from the compiler.
    quietly apt-get satisfy --simulate --no-remove "${depends/"$runtime"/}"
    # Unpacked, not installed, so that the check changes nothing on this machine.
    dpkg-deb --extract "$deb" "$work/root"
    consume_from "$work/root/usr"

    # Whatever its binaries load, and whatever CMake found for the consumer, is in a package that it names.
    local needed=()
    while read -r file; do
        for library in $(dynamic_entries NEEDED "$file"); do
            [[ $library == libcqlpp* ]] || needed+=("*/$library")
        done
    done < <(find "$work/root/usr" -type f \( -name cqlpp-server -o -name '*.so.*' \))
    ((${#needed[@]})) || die "the .deb has no binaries"
    mapfile -t -O "${#needed[@]}" needed < <(
        sed -nE 's#^((Boost|fmt|spdlog|Snappy)_DIR|[A-Za-z0-9_]+_LIBRARY):(FILE)?PATH=(/.*)#\4#p' "$work/build/CMakeCache.txt"
    )
    for file in "${needed[@]}"; do
        for owner in $(dpkg-query --search "$file" | cut -d: -f1); do
            for name in "$owner" $(dpkg-query --show --showformat '${Provides} ' "$owner" | sed 's/([^)]*)//g; s/,/ /g'); do
                if [[ " $depends," == *" $name"[\ ,]* ]]; then continue 3; fi
            done
        done
        die "the .deb does not depend on the package that has $file"
    done
}

check_subdirectory() {
    local name flags allowed
    cp -r "$here/parent" "$work"
    # The flags that scan for modules are CMake's own, for any target with a recent standard.
    quietly cmake -S "$work/parent" -B "$work/build" -DCQLPP_SOURCE="$root" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DCQLPP_WARNINGS_AS_ERRORS=ON -DCMAKE_CXX_SCAN_FOR_MODULES=OFF
    for name in apart linked; do
        flags=$(sed -nE "s#.*\"command\": \"[^ ]+(.*) -o CMakeFiles/$name.dir/.*#:\1#p" "$work/build/compile_commands.json")
        [[ -n $flags ]] || die "there is no command that compiles $name.cpp"
        allowed='^: *$'
        if [[ $name == linked ]]; then allowed='^:( |-I[^ ]*/include|-isystem [^ ]+|-std=gnu\+\+2[3b]|-DBOOST_ALL_NO_LIB)*$'; fi
        [[ $flags =~ $allowed ]] || die "cqlpp leaks flags into the parent's target $name$flags"
    done
    quietly cmake --install "$work/build" --prefix "$work/prefix"
    [[ ! -e $work/prefix ]] || die "the parent installs some of cqlpp"
}

check_missing() {
    local each
    for each in Boost:libboost1.81-dev OpenSSL:libssl-dev fmt:libfmt-dev spdlog:libspdlog-dev ISAL:libisal-dev \
        LZ4:liblz4-dev Snappy:libsnappy-dev CLI11:libcli11-dev LibUV:libuv1-dev Catch2:catch2; do
        fails_with "install ${each#*:}" cmake -S "$root" -B "$work/build" -DCQLPP_BUILD_EXAMPLES=OFF \
            -U 'CMAKE_DISABLE_FIND_PACKAGE_*' "-DCMAKE_DISABLE_FIND_PACKAGE_${each%:*}=ON"
    done
}

check_shared() {
    local build=$root/build/package/shared library soname
    quietly cmake -S "$root" -B "$build" -DBUILD_SHARED_LIBS=ON -DCQLPP_BUILD_EXAMPLES=OFF \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0
    quietly cmake --build "$build"
    check_installed "$build"
    quietly cmake --build "$work/build" --target on-asio
    quietly timeout 60 "$work/build/on-asio"

    for library in cqlpp cqlpp_testing cqlpp_uv; do
        soname=$(dynamic_entries SONAME "$(find "$work/moved" -name "lib$library.so")")
        [[ $soname =~ ^lib$library\.so\.[0-9]+\.[0-9]+$ ]] || die "the SONAME of $library is '$soname'"
    done
    [[ $(readelf --version-info "$work/build/"{consumer,on-asio}) != *CQLPP_PRIVATE* ]] ||
        die "a user's program needs a private symbol"
    python3 -B "$here/exports.py" "$build"
    check_deb "$build"
}

check_git() {
    local repository=$work/cqlpp.git
    git init --quiet --bare --initial-branch=under-test "$repository"
    local git=(git -C "$root" --git-dir="$repository" --work-tree="$root" -c user.name=test -c user.email=test@invalid)
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --no-gpg-sign --message "The working tree"
    consume -DGIT_URL="file://$repository"
    [[ -z $(find "$work/build/_deps/cqlpp-build" -name tests -o -name examples -o -name 'cqlpp-server*') ]] ||
        die "FetchContent built more than the libraries"
}

check_conan() {
    local requirement
    export CONAN_HOME=$work/conan
    cd "$work" # or Conan leaves a CMakeUserPresets.json in the checkout, which breaks its presets
    quietly conan profile detect
    {
        printf 'include(default)\n[settings]\ncompiler.cppstd=23\nbuild_type=Debug\n[options]\ncqlpp/*:with_uv=True\n'
        printf '[conf]\ntools.cmake.cmaketoolchain:generator=%s\n[platform_requires]\n' "$CMAKE_GENERATOR"
        printf '%s\n' boost/1.81.0 openssl/3.0.0 spdlog/1.10.0 isa-l/2.30.0 lz4/1.9.4 snappy/1.1.9 libuv/1.44.2
    } >"$work/profile"
    local options=(--no-remote --profile:all "$work/profile")
    quietly conan create "$root/packaging/conan" "${options[@]}" \
        --conf "tools.cmake.cmaketoolchain:extra_variables={'CMAKE_CXX_FLAGS_DEBUG': '-O0'}"
    requirement=$(conan list 'cqlpp/*' 2>/dev/null | grep -o 'cqlpp/.*')
    quietly conan install --requires "$requirement" "${options[@]}" -g CMakeToolchain -g CMakeDeps -of "$work/generated"
    consume --toolchain "$work/generated/conan_toolchain.cmake" -DCMAKE_BUILD_TYPE=Debug -DCOMPONENTS=uv
    grep -q "^cqlpp_DIR:PATH=$CONAN_HOME/" "$work/build/CMakeCache.txt" || die "CMake found another cqlpp than Conan's"
}

check_vcpkg() {
    local name vcpkg=$VCPKG_ROOT/vcpkg
    [[ -x $vcpkg ]] || vcpkg=vcpkg
    # An empty port is vcpkg's way to say that the system has a library.
    while read -r name; do
        [[ -d $VCPKG_ROOT/ports/$name ]] || die "vcpkg has no port $name"
        [[ $name != vcpkg-* ]] || continue
        mkdir -p "$work/ports/$name"
        echo "{\"name\": \"$name\", \"version\": \"0\"}" >"$work/ports/$name/vcpkg.json"
        echo 'set(VCPKG_POLICY_EMPTY_PACKAGE enabled)' >"$work/ports/$name/portfile.cmake"
    done < <(python3 -c '
import json, sys
port = json.load(sys.stdin)
for part in [port, *port["features"].values()]:
    for each in part["dependencies"]:
        print(each if isinstance(each, str) else each["name"])' <"$root/packaging/vcpkg/cqlpp/vcpkg.json")

    local architecture=x64
    if [[ $(uname -m) == aarch64 ]]; then architecture=arm64; fi
    mkdir "$work/triplets"
    printf 'set(VCPKG_%s)\n' "TARGET_ARCHITECTURE $architecture" 'CMAKE_SYSTEM_NAME Linux' 'CRT_LINKAGE dynamic' \
        'LIBRARY_LINKAGE static' 'BUILD_TYPE release' 'CMAKE_CONFIGURE_OPTIONS -DCMAKE_CXX_FLAGS_RELEASE=-O0' \
        >"$work/triplets/unoptimised.cmake"
    VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1 quietly "$vcpkg" install 'cqlpp[server,uv]' \
        --no-downloads --binarysource=clear --triplet=unoptimised --host-triplet=unoptimised \
        --overlay-triplets="$work/triplets" --overlay-ports="$root/packaging/vcpkg" --overlay-ports="$work/ports" \
        --x-install-root="$work/installed" --x-buildtrees-root="$work/buildtrees" \
        --x-packages-root="$work/packages" --downloads-root="$work/downloads"
    consume_from "$work/installed/unoptimised"
    quietly "$work/installed/unoptimised/tools/cqlpp/cqlpp-server" --help
}

[[ $(type -t "check_${1:-}") == function ]] || die "unknown check '${1:-}'; the top of $0 lists them"
"check_$1" "${@:2}"
say "package check '$1' passed in $SECONDS s"
