# Writes to OUTPUT the linker's version script for a shared library. It lists the symbols of OBJECTS by where
# their function or class is declared:
#
#   CQLPP_<ABI>    in the public headers under ROOT;
#   CQLPP_PRIVATE  in the internal headers that FRIEND_SOURCES include, directly or not.
#
# It relies on the layout that clang-format enforces: only what is at namespace scope starts in the first column.
# tests/package/exports.py checks the outcome.
cmake_minimum_required(VERSION 4.4)

set(identifier "[A-Za-z_][A-Za-z0-9_]*")

# Appends to the list `result` how the mangled names of what `header` declares begin, such as 3cql7session.
function(read_names header result)
    file(READ ${header} text)
    # Semicolons, brackets and backslashes have a meaning in a CMake list.
    string(REGEX REPLACE "\\[\\[[a-z_:]+]] ?" "" text "${text}")
    string(REGEX REPLACE "//[^\n]*|[][\\]" "" text "${text}")
    string(REPLACE ";" "@" text "${text}")
    # A namespace ends at "}  ", where its comment was. One with a single declaration in it has no comment.
    string(REGEX REPLACE "(\nnamespace [^\n]*{(\n[^\n}][^\n]*[^\n{]|\n)*\n})\n" "\\1  \n" text "${text}")
    string(REGEX MATCHALL "\n(    friend |[A-Za-z_])[^\n]*|\n}  " lines "${text}")

    set(scopes "")
    foreach(line IN LISTS lines)
        set(names "")
        if(line MATCHES "^\nnamespace ([a-z_:]*) ?{")
            list(APPEND scopes "::${CMAKE_MATCH_1}")
        elseif(line MATCHES "^\n}")
            list(POP_BACK scopes)
        elseif(line MATCHES "^\n(class|struct|union) +(alignas\\([^)]*\\) +)?(${identifier})(.?)")
            # Neither a forward declaration, nor the definition of what is declared elsewhere.
            if(NOT CMAKE_MATCH_4 STREQUAL "@" AND NOT CMAKE_MATCH_4 STREQUAL ":")
                set(names ${CMAKE_MATCH_3})
            endif()
        elseif(line MATCHES "^\n(extern|inline) [^(={]* (${identifier})( =|{|@)")
            set(names ${CMAKE_MATCH_2})
        elseif(NOT line MATCHES "^\n(using|concept|static_assert|template <.*>$)")
            string(REGEX REPLACE "\\) [^(]*{.*" "" line "${line}")
            string(REGEX MATCHALL "operator[^a-z_]|${identifier}\\(" names "${line}")
        endif()

        string(REGEX MATCHALL "${identifier}" namespaces "${scopes}")
        foreach(name IN LISTS names)
            set(mangled "")
            string(REGEX MATCH "${identifier}" name "${name}")
            foreach(part IN LISTS namespaces name)
                string(LENGTH ${part} length)
                string(APPEND mangled ${length}${part})
            endforeach()
            string(REGEX REPLACE "8operator$" "_operator" mangled ${mangled})
            list(APPEND ${result} ${mangled})
        endforeach()
    endforeach()
    if(scopes)
        message(FATAL_ERROR "${header} does not close the namespace ${scopes} as clang-format would")
    endif()
    list(FILTER ${result} INCLUDE REGEX "^3cql")
    list(REMOVE_DUPLICATES ${result})
    set(${result} "${${result}}" PARENT_SCOPE)
endfunction()

set(public "")
file(GLOB_RECURSE headers ${ROOT}/include/*.hpp)
foreach(header IN LISTS headers)
    read_names(${header} public)
endforeach()

set(private "")
set(seen "")
set(unread ${FRIEND_SOURCES})
while(unread)
    list(POP_FRONT unread file)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${ROOT}/src)
    if(file MATCHES "\\.hpp$")
        read_names(${file} private)
    endif()
    file(STRINGS ${file} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(REMOVE_ITEM includes "" ${seen})
    list(APPEND seen ${includes})
    list(APPEND unread ${includes})
endwhile()

foreach(kind private public)
    foreach(name IN LISTS ${kind})
        set(kind_of_${name} ${kind})
    endforeach()
endforeach()

# Symbols are listed one by one: with a wildcard for each name, GNU ld takes a minute.
execute_process(COMMAND ${NM} -g -P --defined-only ${OBJECTS} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
# What may come before a name: the marks of a vtable, type information, a thread-local's initialiser or a guard;
# that of a function's static variable; and a member function's qualifiers.
set(start "_Z(T[VISH]|GV)?Z?NK?[RO]?")
string(REGEX MATCHALL "\n${start}3cql[^ ]+" symbols "${table}")
list(REMOVE_DUPLICATES symbols)
foreach(symbol IN LISTS symbols)
    string(REGEX REPLACE "^\n${start}" "" rest ${symbol})
    set(name "")
    while(NOT DEFINED kind_of_${name} AND rest MATCHES "^([0-9]+)(.*)")
        string(SUBSTRING ${CMAKE_MATCH_2} 0 ${CMAKE_MATCH_1} part)
        string(SUBSTRING ${CMAKE_MATCH_2} ${CMAKE_MATCH_1} -1 rest)
        string(APPEND name ${CMAKE_MATCH_1}${part})
    endwhile()
    if(NOT DEFINED kind_of_${name} AND rest MATCHES "^[a-z]")
        string(APPEND name _operator)
    endif()
    if(DEFINED kind_of_${name})
        string(APPEND ${kind_of_${name}}_symbols "${symbol};")
    endif()
endforeach()
if(NOT public_symbols)
    message(FATAL_ERROR "${NM} shows no public symbol in ${OBJECTS}")
endif()
if(private_symbols)
    set(private_node "CQLPP_PRIVATE {\nglobal:${private_symbols}\n};\n")
endif()

file(WRITE ${OUTPUT} "CQLPP_${ABI} {
global:${public_symbols}
/* Asio's variables, such as which context a thread is running. An application that lends its io_context
   and the library must have one copy of each between them. */
_ZN5boost4asio*[a-z]_E; _ZN5boost4asio*2idE; _ZZN5boost4asio*; _ZZNK5boost4asio*; _ZGV*N5boost4asio*;
local: *;
};
${private_node}")
