add_executable(demo demo.cpp)
target_link_libraries(demo PRIVATE cqlpp::cqlpp cqlpp::testing)

add_executable(own-policy own_policy.cpp)
target_link_libraries(own-policy PRIVATE cqlpp::cqlpp cqlpp::testing)
