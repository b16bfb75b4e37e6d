# Writes the C++ blocks of the Markdown files PAGES to OUTPUT, as one source file.
#
# A block opened with "```cpp" becomes the body of a function that can see a `cql::session& db`. One opened with
# "```cpp file" is copied to file scope, and later blocks can use what it declares.
cmake_minimum_required(VERSION 4.4)

set(source [[
#include <iostream>

#include <cql/cql.hpp>
#include <cql/testing.hpp>
#include <spdlog/spdlog.h>

using namespace std::chrono_literals;
]])
set(functions "")
set(count 0)

foreach(page IN LISTS PAGES)
    file(READ ${page} rest)
    set(line 1)
    while(TRUE)
        string(FIND "${rest}" "```cpp" start)
        if(start EQUAL -1)
            break()
        endif()
        string(SUBSTRING "${rest}" 0 ${start} before)
        string(SUBSTRING "${rest}" ${start} -1 rest)
        string(FIND "${rest}" "\n```" end)
        string(SUBSTRING "${rest}" 0 ${end} block)
        string(SUBSTRING "${rest}" ${end} -1 rest)

        string(REGEX REPLACE "[^\n]" "" newlines "${before}")
        string(LENGTH "${newlines}" skipped)
        math(EXPR line "${line} + ${skipped}")
        string(REGEX REPLACE "^```cpp( file)?" "#line ${line} \"${page}\"\n" code "${block}")
        if(block MATCHES "^```cpp file")
            string(APPEND source "${code}\n")
        else()
            math(EXPR count "${count} + 1")
            string(APPEND functions "void snippet_${count}(cql::session& db) {{\n${code}\n}}\n")
        endif()
        string(REGEX REPLACE "[^\n]" "" newlines "${block}")
        string(LENGTH "${newlines}" skipped)
        math(EXPR line "${line} + ${skipped}")
    endwhile()
endforeach()

file(WRITE ${OUTPUT} "${source}${functions}")
