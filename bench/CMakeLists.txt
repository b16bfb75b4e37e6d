# The benchmark's clients, all built by the target `benchmarks`. ./dev bench builds and runs them.
# They need Linux and glibc.

# An object library, so that its malloc is linked although nothing refers to it.
add_library(bench-meter OBJECT allocations.cpp meter.cpp options.cpp)
target_compile_features(bench-meter PUBLIC cxx_std_23)
set_target_properties(bench-meter PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

add_custom_target(benchmarks)
add_subdirectory(bulk)
add_subdirectory(cluster)
add_subdirectory(mapper)
add_subdirectory(reference)

function(add_bench_client name sources)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE bench-meter ${ARGN})
    add_dependencies(benchmarks ${name})
endfunction()

add_bench_client(bench-floor floor.cpp Boost::headers)
add_bench_client(bench-cqlpp "cqlpp_client.cpp;cqlpp_rows.cpp" cqlpp::uv)
add_bench_client(bench-vector-decode vector_decode.cpp cqlpp::cqlpp)

# compile/run.sh times this file. As a target, it is kept free of errors and warnings.
add_library(bench-compile OBJECT compile/query.cpp)
target_link_libraries(bench-compile PRIVATE cqlpp::cqlpp)

# No distribution packages the DataStax driver, so it is a peer only where someone has installed it.
# The static library comes first: link-time optimisation more than doubles the speed of its scan.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_search_module(DATASTAX QUIET IMPORTED_TARGET cassandra_static cassandra)
endif()
if(DATASTAX_FOUND)
    find_package(ZLIB REQUIRED) # missing from the static library's pkg-config file
    add_bench_client(bench-datastax "datastax_client.cpp;datastax_rows.cpp" PkgConfig::DATASTAX ZLIB::ZLIB)
    set_target_properties(bench-datastax PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
    # Optimising the whole driver takes a while, so only `benchmarks` does it.
    set_target_properties(bench-datastax PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
