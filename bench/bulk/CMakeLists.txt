add_executable(bench-bulk load.cpp)
target_link_libraries(bench-bulk PRIVATE cqlpp::cqlpp)
add_dependencies(benchmarks bench-bulk)
