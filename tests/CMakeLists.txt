cqlpp_require("catch2 or libcatch2-dev" Catch2)
cqlpp_require(libcli11-dev CLI11)
if(NOT CQLPP_BUILD_UV)
    message(FATAL_ERROR "The tests need CQLPP_BUILD_UV; turn that on, or BUILD_TESTING off.")
endif()
set(CQLPP_PYTHON "" CACHE FILEPATH "A Python with cassandra-driver, to test cqlpp-server against")

add_library(test-support STATIC)
cqlpp_add_folders(test-support support)
# Apart, so that a program with a `main` of its own can link the rest.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test-support PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test-support PRIVATE CQLPP_VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/vectors")
target_link_libraries(test-support PUBLIC cqlpp::testing cqlpp::uv spdlog::spdlog OpenSSL::SSL)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    target_link_libraries(test-support PUBLIC Catch2::Catch2WithMain)
else()
    target_link_libraries(test-support PUBLIC Catch2::Catch2)
endif()

# Builds the tests in `folder` into the program `<folder>-tests`.
function(cqlpp_test_program folder)
    add_executable(${folder}-tests)
    cqlpp_add_folders(${folder}-tests ${folder})
    target_link_libraries(${folder}-tests PRIVATE test-support)
    if(CQLPP_PRECOMPILE)
        target_precompile_headers(${folder}-tests PRIVATE <cql/cql.hpp> support/catch.hpp)
    endif()
endfunction()

# Only the unit tests see the library's inside; all others use the public headers.
cqlpp_test_program(unit)
target_include_directories(unit-tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_test(NAME unit COMMAND unit-tests)

cqlpp_test_program(simulation)
add_test(NAME simulation COMMAND simulation-tests)
add_test(NAME strict-system COMMAND simulation-tests "[strict-system]")
set_tests_properties(strict-system PROPERTIES ENVIRONMENT OPENSSL_CONF=${CMAKE_CURRENT_SOURCE_DIR}/simulation/only-tls-1.3.cnf)

cqlpp_test_program(threads)
add_test(NAME threads COMMAND threads-tests "~[fork]")
add_test(NAME fork COMMAND threads-tests "[fork]")
set_tests_properties(unit threads PROPERTIES LABELS threaded)

# Two halves, to run side by side. A sanitizer makes a seed several times slower, so it gets fewer.
add_executable(simulator)
cqlpp_add_folders(simulator simulator)
target_include_directories(simulator PRIVATE .)
target_link_libraries(simulator PRIVATE cqlpp::testing spdlog::spdlog CLI11::CLI11)
set(seeds 500)
if(CQLPP_SANITIZERS)
    set(seeds 100)
endif()
foreach(first 1 501)
    add_test(NAME simulator-from-${first} COMMAND simulator --first ${first} --seeds ${seeds})
    set_tests_properties(simulator-from-${first} PROPERTIES ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=abort_on_error=1")
endforeach()

# The same program runs on the reference server and, under the label `cassandra`, on CQLPP_TEST_CLUSTER.
cqlpp_test_program(integration)
foreach(version 3 4 5)
    add_test(NAME integration-v${version} COMMAND integration-tests)
    add_test(NAME cassandra-v${version} COMMAND integration-tests)
    set_tests_properties(integration-v${version} PROPERTIES
        ENVIRONMENT "CQLPP_TEST_PROTOCOL=${version};CQLPP_TEST_SERVER=reference")
    set_tests_properties(cassandra-v${version} PROPERTIES
        ENVIRONMENT "CQLPP_TEST_PROTOCOL=${version};CQLPP_TEST_SERVER=external"
        LABELS cassandra RESOURCE_LOCK cassandra SKIP_RETURN_CODE 77)
endforeach()

# The label `full` keeps a test for `./dev test --full`.
set_property(TEST cassandra-v3 APPEND PROPERTY LABELS full)
if(CQLPP_SANITIZERS)
    set_property(TEST integration-v3 integration-v4 simulator-from-501 APPEND PROPERTY LABELS full)
endif()

add_test(NAME integration-sharded COMMAND integration-tests)
set_tests_properties(integration-sharded PROPERTIES ENVIRONMENT "CQLPP_TEST_SERVER=sharded" LABELS threaded)
set_tests_properties(integration-v5 PROPERTIES LABELS threaded)
foreach(loop asio uv)
    add_test(NAME integration-${loop} COMMAND integration-tests)
    set_tests_properties(integration-${loop} PROPERTIES ENVIRONMENT "CQLPP_TEST_LOOP=${loop};CQLPP_TEST_SERVER=reference" LABELS threaded)
endforeach()

# These two start or disturb a Cassandra of their own, so ./dev runs them by itself.
cqlpp_test_program(secured)
if(NOT CQLPP_SANITIZERS)
    cqlpp_test_program(chaos)
endif()

if(NOT CQLPP_SANITIZERS)
    # ./dev soak runs it for much longer.
    cqlpp_test_program(soak)
    add_test(NAME soak COMMAND soak-tests)

    add_executable(hasty-exit interop/hasty_exit.cpp)
    target_link_libraries(hasty-exit PRIVATE test-support)
    add_test(NAME hasty-exit COMMAND sh -c [[for delay in $(seq 0 50 4000); do "$0" "$delay" || exit; done]] $<TARGET_FILE:hasty-exit>)
endif()

add_subdirectory(fuzz)

if(NOT CQLPP_SANITIZERS)
    # A sanitizer has an allocator of its own, and cannot be linked into a plain consumer.
    cqlpp_test_program(allocation)
    add_test(NAME allocation COMMAND allocation-tests)
    include(package/quick_checks.cmake)
    include(structure/compiled_checks.cmake)
endif()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/structure/layers.cmake)

if(CQLPP_BUILD_EXAMPLES)
    add_test(NAME own-policy COMMAND own-policy)
    set_tests_properties(own-policy PROPERTIES PASS_REGULAR_EXPRESSION "4:00 us.8:00 eu.*16:00 eu.20:00 us")
    if(TARGET on-libuv)
        add_test(NAME on-libuv COMMAND on-libuv)
        set_tests_properties(on-libuv PROPERTIES PASS_REGULAR_EXPRESSION "tick 3: .*loop closed")
    endif()
    if(TARGET inbox-service AND CQLPP_PYTHON AND CQLPP_BUILD_SERVER)
        add_test(NAME inbox-service COMMAND ${CQLPP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/interop/inbox_service.py $<TARGET_FILE:cqlpp-server> $<TARGET_FILE:inbox-service>)
    endif()
    if(TARGET spans)
        add_test(NAME spans COMMAND spans)
        set_tests_properties(spans PROPERTIES PASS_REGULAR_EXPRESSION "error.type: bootstrapping.*SELECT local.*db.query.text: SELECT cluster_name FROM system.local WHERE key = [?].*handle request")
    endif()
    get_property(use_cases GLOBAL PROPERTY CQLPP_USE_CASES)
    foreach(name demo ${use_cases})
        add_test(NAME ${name} COMMAND ${name})
        add_test(NAME cassandra-${name} COMMAND sh -c [[test -n "$CQLPP_TEST_CLUSTER" || exit 77; "$0" "$CQLPP_TEST_CLUSTER"]] $<TARGET_FILE:${name}>)
        set_tests_properties(cassandra-${name} PROPERTIES LABELS cassandra RESOURCE_LOCK cassandra SKIP_RETURN_CODE 77)
    endforeach()
endif()

add_executable(types-peer interop/types_peer.cpp)
target_link_libraries(types-peer PRIVATE cqlpp::cqlpp)
if(CQLPP_PYTHON)
    add_test(NAME cassandra-python-types COMMAND ${CQLPP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/interop/python_types.py $<TARGET_FILE:types-peer>)
    set_tests_properties(cassandra-python-types PROPERTIES LABELS cassandra RESOURCE_LOCK cassandra SKIP_RETURN_CODE 77)
endif()

if(CQLPP_PYTHON AND CQLPP_BUILD_SERVER)
    add_test(NAME python-driver COMMAND ${CQLPP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/interop/python_driver.py $<TARGET_FILE:cqlpp-server>)
    set(interop ${CMAKE_CURRENT_SOURCE_DIR}/interop)
    add_test(NAME cqlsh COMMAND ${interop}/clients.sh $<TARGET_FILE:cqlpp-server> ${CQLPP_PYTHON} -B ${interop}/python_clients.py)
    add_test(NAME server-program COMMAND ${CQLPP_PYTHON} -B ${interop}/server_program.py $<TARGET_FILE:cqlpp-server>)
    add_test(NAME cassandra-differential COMMAND ${CQLPP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/differential $<TARGET_FILE:cqlpp-server>)
    set_tests_properties(cassandra-differential PROPERTIES LABELS cassandra RESOURCE_LOCK cassandra SKIP_RETURN_CODE 77)
else()
    message(STATUS "The tests against Python's driver are left out: they need CQLPP_PYTHON and cqlpp-server")
endif()
