# What the three libraries have in common.

# Until 1.0, each minor version has an ABI of its own.
set(cqlpp_abi ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Adds the library `target`, which its users know as cqlpp::`name`. BUILD_SHARED_LIBS decides its kind.
function(cqlpp_add_library target name)
    add_library(${target})
    add_library(cqlpp::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${cqlpp_abi} POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    # Without this, position-independent code may not inline its own functions.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endfunction()

# If `target` is a shared library, it exports only what the public headers declare and, under the version
# CQLPP_PRIVATE, what is declared by the internal headers that its FRIENDS include.
function(cqlpp_limit_exports target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FRIENDS)
    if(NOT BUILD_SHARED_LIBS OR NOT TARGET ${target})
        return()
    endif()
    # A parent's wish to hide everything would leave the version script nothing to export.
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN ON)
    if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
        return()
    endif()

    set(friend_sources "")
    foreach(friend IN LISTS arg_FRIENDS)
        if(TARGET ${friend})
            get_target_property(sources ${friend} SOURCES)
            list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
            list(APPEND friend_sources ${sources})
        endif()
    endforeach()
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/src/*.hpp)

    set(generator ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_version_script.cmake)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    add_custom_command(TARGET ${target} PRE_LINK
        COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DABI=${cqlpp_abi} "-DFRIEND_SOURCES=${friend_sources}"
                -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:${target}>" -DOUTPUT=${script} -P ${generator}
        VERBATIM)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${generator} ${headers} ${friend_sources})
endfunction()
