# Finds a package, or stops with the name of the Debian package that has it.
macro(cqlpp_require debian_package name)
    find_package(${name} ${ARGN} QUIET)
    if(NOT ${name}_FOUND)
        message(FATAL_ERROR "cqlpp needs ${name} ${ARGN}. On Debian and Ubuntu, install ${debian_package}.")
    endif()
endmacro()

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

find_package(Threads REQUIRED)
cqlpp_require("libboost1.81-dev or a later libboost-dev" Boost 1.81 CONFIG)
cqlpp_require(libssl-dev OpenSSL 3)
cqlpp_require(libfmt-dev fmt)
cqlpp_require(libspdlog-dev spdlog)
cqlpp_require(libdeflate-dev Deflate)
if(CQLPP_BUILD_SERVER)
    cqlpp_require(libcli11-dev CLI11)
endif()
