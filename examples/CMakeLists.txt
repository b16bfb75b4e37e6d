add_executable(demo demo.cpp)
target_link_libraries(demo PRIVATE cqlpp::cqlpp cqlpp::testing)

add_executable(own-policy own_policy.cpp)
target_link_libraries(own-policy PRIVATE cqlpp::cqlpp cqlpp::testing)

# The rest are slow to compile, and show nothing to a sanitizer that the tests do not.
if(CQLPP_SANITIZERS)
    return()
endif()

file(GLOB use_cases CONFIGURE_DEPENDS use_cases/*.cpp)
foreach(source IN LISTS use_cases)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE cqlpp::testing)
    set_property(GLOBAL APPEND PROPERTY CQLPP_USE_CASES ${name})
endforeach()

target_link_libraries(log_collection PRIVATE LZ4::LZ4)

add_executable(inbox-service inbox_service.cpp)
target_link_libraries(inbox-service PRIVATE cqlpp::cqlpp)

if(CQLPP_BUILD_UV)
    add_executable(on-libuv on_libuv.cpp)
    target_link_libraries(on-libuv PRIVATE cqlpp::uv cqlpp::testing)
endif()

set(CQLPP_OPENTELEMETRY "" CACHE PATH "Where opentelemetry-cpp is installed, for one example")
find_package(opentelemetry-cpp CONFIG QUIET COMPONENTS api sdk exporters_ostream HINTS ${CQLPP_OPENTELEMETRY})
if(opentelemetry-cpp_FOUND)
    add_executable(spans spans.cpp)
    target_link_libraries(spans PRIVATE cqlpp::cqlpp cqlpp::testing opentelemetry-cpp::trace opentelemetry-cpp::ostream_span_exporter)
    if(EXISTS "${CQLPP_OPENTELEMETRY}/lib/libssl.so")
        # That prefix has its own OpenSSL, so CMake finds no safe order for the run path by itself.
        set(run_path ${CMAKE_PREFIX_PATH} ${CQLPP_OPENTELEMETRY})
        list(TRANSFORM run_path APPEND /lib)
        set_target_properties(spans PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${run_path}")
    endif()
else()
    message(STATUS "The example with spans is left out: it needs opentelemetry-cpp")
endif()
