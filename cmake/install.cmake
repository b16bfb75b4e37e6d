include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cqlpp)

install(TARGETS cqlpp cqlpp_testing EXPORT cqlpp-targets)
install(DIRECTORY include/cql TYPE INCLUDE)
install(EXPORT cqlpp-targets NAMESPACE cqlpp:: DESTINATION ${package_dir})
if(CQLPP_BUILD_UV)
    # Apart, so that only those who have libuv need it.
    install(TARGETS cqlpp_uv EXPORT cqlpp-uv-targets)
    install(EXPORT cqlpp-uv-targets NAMESPACE cqlpp:: DESTINATION ${package_dir})
endif()
if(CQLPP_BUILD_SERVER)
    install(TARGETS cqlpp-server)
endif()

write_basic_package_version_file(${PROJECT_BINARY_DIR}/cqlpp-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/cqlpp-config.cmake cmake/FindISAL.cmake cmake/FindLZ4.cmake cmake/FindLibUV.cmake
              cmake/cqlpp_find_library.cmake
              ${PROJECT_BINARY_DIR}/cqlpp-config-version.cmake
        DESTINATION ${package_dir})
