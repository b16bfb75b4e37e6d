add_executable(bench-mapper mapper.cpp)
target_link_libraries(bench-mapper PRIVATE cqlpp::cqlpp)
add_dependencies(benchmarks bench-mapper)
