# Each NAME_fuzzer.cpp becomes the program fuzz-NAME. With CQLPP_FUZZ that is a libFuzzer; without, it only replays
# the inputs in corpus/NAME, as a test.
add_library(fuzz-replay OBJECT replay.cpp)

file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
    string(REPLACE _fuzzer.cpp "" name ${source})
    add_executable(fuzz-${name} ${source})
    target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(fuzz-${name} PRIVATE cqlpp::testing fmt::fmt)
    if(CQLPP_FUZZ)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_link_libraries(fuzz-${name} PRIVATE fuzz-replay)
        add_test(NAME fuzz-${name} COMMAND fuzz-${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
    endif()
endforeach()
