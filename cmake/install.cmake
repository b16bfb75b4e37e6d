# What `cmake --install` installs. Installed files find each other by relative paths, so the prefix can move.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cqlpp)
get_target_property(library_type cqlpp TYPE)
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Installs the library `target` as part of `export_set`, with a pkg-config file.
function(cqlpp_install_library target export_set description requires cflags libs)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
    install(TARGETS ${target} EXPORT ${export_set} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    string(REPLACE _ - name ${target})
    configure_file(cmake/cqlpp.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Boost has no pkg-config file, and Snappy has one only on some systems.
get_target_property(boost_flags Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
list(FILTER boost_flags INCLUDE REGEX "^/")
list(REMOVE_ITEM boost_flags "" ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM boost_flags PREPEND -I)
list(JOIN boost_flags " " boost_flags)
set(static_requires "")
set(static_libs "")
if(library_type STREQUAL STATIC_LIBRARY)
    # Not under Requires.private: there is no shared library beside it, so every link needs them.
    set(static_requires "libssl >= 3, libcrypto >= 3, spdlog, fmt, libisal, liblz4")
    set(static_libs "-lsnappy -pthread")
endif()

cqlpp_install_library(cqlpp cqlpp-targets "${PROJECT_DESCRIPTION}" "${static_requires}" "${boost_flags}" "${static_libs}")
cqlpp_install_library(cqlpp_testing cqlpp-targets "An in-process cluster to test against" "cqlpp = ${PROJECT_VERSION}" "" "")
install(EXPORT cqlpp-targets NAMESPACE cqlpp:: DESTINATION ${package_dir})
if(CQLPP_BUILD_UV)
    # Apart, so that only those who have libuv need it.
    cqlpp_install_library(cqlpp_uv cqlpp-uv-targets "Runs cqlpp on a libuv loop" "cqlpp = ${PROJECT_VERSION}, libuv" "" "")
    install(EXPORT cqlpp-uv-targets NAMESPACE cqlpp:: DESTINATION ${package_dir})
endif()
if(CQLPP_BUILD_SERVER)
    if(library_type STREQUAL SHARED_LIBRARY)
        set_property(TARGET cqlpp-server APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bindir_to_libdir})
    endif()
    install(TARGETS cqlpp-server)
endif()

install(DIRECTORY include/cql TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/cqlpp RENAME copyright)

configure_file(cmake/cqlpp-config.cmake.in package/cqlpp-config.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/cqlpp-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/FindISAL.cmake cmake/FindLZ4.cmake cmake/FindLibUV.cmake cmake/cqlpp_find_library.cmake
              ${PROJECT_BINARY_DIR}/package/cqlpp-config.cmake ${PROJECT_BINARY_DIR}/package/cqlpp-config-version.cmake
        DESTINATION ${package_dir})
