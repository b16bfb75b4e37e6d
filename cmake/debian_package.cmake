# `cpack` in the build folder makes one .deb of all that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cqlpp maintainers" CACHE STRING "The .deb's Maintainer, as: Name <address>")
set(CPACK_PACKAGE_DESCRIPTION "The libraries and headers, with files for CMake and pkg-config.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)

# dpkg-shlibdeps adds what the binaries load. The rest is what it takes to compile and link against them.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Of the same Boost, since an application and the library share Asio's objects.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" boost_release "${Boost_VERSION}")
set(depends libboost${boost_release}-dev)
# dpkg-shlibdeps overlooks the symbols of a compiler that is later than the system's.
list(APPEND depends "libstdc++6 (>= 16)")
if(BUILD_SHARED_LIBS)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libspdlog-dev, libssl-dev")
else()
    list(APPEND depends "libssl-dev (>= 3)" libfmt-dev libspdlog-dev libisal-dev liblz4-dev libsnappy-dev)
endif()
if(CQLPP_BUILD_UV)
    list(APPEND depends libuv1-dev)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES [[/\\.git/]] ${PROJECT_SOURCE_DIR}/build/ ${PROJECT_BINARY_DIR}/)
include(CPack)
