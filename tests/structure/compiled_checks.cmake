# Checks that are made by compiling: the manual's snippets as part of the build, each public header alone, and the
# compiler's messages for the usual mistakes.

# Writes the C++ blocks of the pages that follow to `output`, in the build folder.
function(cqlpp_extract_snippets output)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/extract_snippets.cmake)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} "-DPAGES=${ARGN}" -DOUTPUT=${output} -P ${script}
        DEPENDS ${ARGN} ${script}
        VERBATIM)
endfunction()

# This page is one program, so it is also run.
set(first_program ${PROJECT_SOURCE_DIR}/docs/getting-started.md)
cqlpp_extract_snippets(getting_started.cpp ${first_program})
add_executable(getting-started ${CMAKE_CURRENT_BINARY_DIR}/getting_started.cpp)
target_link_libraries(getting-started PRIVATE cqlpp::testing spdlog::spdlog)
# A user's -Wextra has this warning, which the options' designated initializers must not set off.
target_compile_options(getting-started PRIVATE -Wmissing-field-initializers)
add_test(NAME getting-started COMMAND getting-started)
set_tests_properties(getting-started PROPERTIES PASS_REGULAR_EXPRESSION "claimed: true.claimed again: false.*after a lost answer: true")

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(REMOVE_ITEM pages ${first_program})
cqlpp_extract_snippets(snippets.cpp ${pages})
add_library(manual-snippets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
target_link_libraries(manual-snippets PRIVATE cqlpp::testing cqlpp::uv OpenSSL::SSL spdlog::spdlog)
target_compile_options(manual-snippets PRIVATE -Wno-unused -Wno-unused-parameter)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/*.hpp)
add_library(headers-alone OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers-alone PRIVATE cqlpp::uv fmt::fmt)
foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
    target_sources(headers-alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()
add_test(NAME headers-alone COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target headers-alone)
set_tests_properties(headers-alone PROPERTIES LABELS full)

# mistakes.cpp is in no target, so clang-tidy does not see it.
add_test(NAME mistakes COMMAND ${CMAKE_COMMAND} -DCXX=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/mistakes
         "-DINCLUDES=$<TARGET_PROPERTY:cqlpp,INTERFACE_INCLUDE_DIRECTORIES>"
         "-DDEFINITIONS=$<TARGET_PROPERTY:cqlpp,INTERFACE_COMPILE_DEFINITIONS>" -P ${CMAKE_CURRENT_LIST_DIR}/mistakes.cmake)
# The longest test, so it starts first.
set_tests_properties(mistakes PROPERTIES COST 100)

# The linters have no use for generated files.
set_target_properties(getting-started manual-snippets headers-alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
