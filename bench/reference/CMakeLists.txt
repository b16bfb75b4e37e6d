add_executable(bench-reference load.cpp)
target_link_libraries(bench-reference PRIVATE cqlpp::testing)
add_dependencies(benchmarks bench-reference)
