# The checks of packaging that need no further build of the library. `./dev package` has the others.

function(cqlpp_package_test name)
    add_test(NAME package-${name} COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.sh ${name} ${ARGN})
    set_tests_properties(package-${name} PROPERTIES
        ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}"
        ENVIRONMENT_MODIFICATION "${search_path}")
endfunction()

# Dependencies are to be found where this build found them.
set(search_path "")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
    list(APPEND search_path CMAKE_PREFIX_PATH=path_list_append:${prefix} PKG_CONFIG_PATH=path_list_append:${prefix}/lib/pkgconfig
         LD_LIBRARY_PATH=path_list_append:${prefix}/lib)
endforeach()

if(CQLPP_INSTALL)
    cqlpp_package_test(installed ${PROJECT_BINARY_DIR})
endif()
cqlpp_package_test(subdirectory)
cqlpp_package_test(missing)
