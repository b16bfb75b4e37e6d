# Checks that each case of mistakes.cpp fails to compile with exactly one error, which is cqlpp's own message.
#
# CXX is the compiler, INCLUDES and DEFINITIONS are what a user of the library gets, and WORK is a folder for a
# precompiled header, without which the cases would take several times as long.
cmake_minimum_required(VERSION 4.4)

set(source ${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp)
set(ENV{LC_ALL} C)
list(FILTER DEFINITIONS EXCLUDE REGEX "^$")
list(TRANSFORM DEFINITIONS PREPEND -D)
list(TRANSFORM INCLUDES PREPEND -I)
set(compile ${CXX} -std=c++23 -w ${INCLUDES} ${DEFINITIONS})

file(READ ${source} text)
string(REGEX MATCHALL "#include [^\n]+\n" includes "${text}")
file(WRITE ${WORK}/library.hpp ${includes})
execute_process(COMMAND ${compile} -x c++-header ${WORK}/library.hpp -o ${WORK}/library.hpp.gch COMMAND_ERROR_IS_FATAL ANY)
list(APPEND compile -include ${WORK}/library.hpp -fsyntax-only ${source})
execute_process(COMMAND ${compile} COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCHALL "if defined[^\n]+\n[^\n]+" cases "${text}")
if(NOT cases)
    message(FATAL_ERROR "${source} has no cases")
endif()
foreach(case IN LISTS cases)
    if(NOT case MATCHES "\\(([A-Z_]+)\\)\n +// (.+)")
        message(FATAL_ERROR "A case needs its message in a comment on the next line: ${case}")
    endif()
    set(name ${CMAKE_MATCH_1})
    set(expected "cqlpp: ${CMAKE_MATCH_2}")

    execute_process(COMMAND ${compile} -D${name} ERROR_VARIABLE output)
    string(REGEX MATCHALL " error: " errors "${output}")
    list(LENGTH errors count)
    string(REGEX MATCH " error: [^\n]*" first "${output}")
    string(FIND "${first}" "${expected}" position)
    if(NOT count EQUAL 1 OR position EQUAL -1)
        message("${output}")
        message(SEND_ERROR "${name} gave ${count} errors, and should give one that says \"${expected}\"")
    endif()
endforeach()
file(REMOVE_RECURSE ${WORK})
