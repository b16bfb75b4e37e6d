# Checks that are made by compiling: the manual's snippets as part of the build, and each public header alone.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(snippets ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
add_custom_command(OUTPUT ${snippets}
    COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=${snippets} -P ${CMAKE_CURRENT_LIST_DIR}/extract_snippets.cmake
    DEPENDS ${pages} ${CMAKE_CURRENT_LIST_DIR}/extract_snippets.cmake
    VERBATIM)
add_library(manual-snippets OBJECT ${snippets})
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

# The linters have no use for generated files.
set_target_properties(manual-snippets headers-alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
