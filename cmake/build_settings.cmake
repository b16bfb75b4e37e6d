# How this project's own targets are compiled. Nothing here reaches a project that includes it.

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
    endif()
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    find_program(CQLPP_CCACHE ccache)
    # By default ccache cannot keep what is compiled with a precompiled header.
    if(CQLPP_CCACHE AND NOT CQLPP_PRECOMPILE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
        set(CMAKE_CXX_COMPILER_LAUNCHER ${CQLPP_CCACHE})
    endif()
endif()

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
    message(FATAL_ERROR "cqlpp needs GCC 16 or Clang 22, and ${CMAKE_CXX_COMPILER} is version "
                        "${CMAKE_CXX_COMPILER_VERSION}. Name a later one in CXX, and use a new build folder.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(__cpp_lib_containers_ranges version CQLPP_LIBRARY_IS_RECENT)
    if(NOT CQLPP_LIBRARY_IS_RECENT)
        message(FATAL_ERROR "Clang has found too old a standard library. Give it that of GCC 16, with "
                            "--gcc-install-dir in CXXFLAGS, and use a new build folder.")
    endif()
endif()

# Designated initialisers that leave out defaulted members are the house style.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
if(CQLPP_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()
# g++ takes a source file that another includes for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Catch2's macros use __COUNTER__.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)
if(CQLPP_SANITIZERS)
    add_compile_options(-fsanitize=${CQLPP_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${CQLPP_SANITIZERS})
    # Asio has fences. ThreadSanitizer does not see them, which can only make it report more.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    if(CQLPP_SANITIZERS MATCHES address)
        # GCC's fake stacks fill up on a long-lived thread, and searching them then takes nine tenths of its time.
        add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=asan-use-after-return=0>)
    endif()
endif()

# Adds every source file under the given folders of the current one to `target`.
function(cqlpp_add_folders target)
    list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    target_sources(${target} PRIVATE ${sources})
    # File-local names must differ within a folder.
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${CQLPP_UNITY} UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    if(CQLPP_PRECOMPILE)
        target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
    endif()
endfunction()
