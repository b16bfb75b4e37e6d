# A user's project. check.sh copies it out of the checkout.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(cqlpp GIT_REPOSITORY ${GIT_URL} GIT_TAG under-test)
    FetchContent_MakeAvailable(cqlpp)
else()
    find_package(cqlpp 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE cqlpp::cqlpp cqlpp::testing)
if(uv IN_LIST COMPONENTS)
    target_link_libraries(consumer PRIVATE cqlpp::uv)
    target_compile_definitions(consumer PRIVATE WITH_UV)
endif()

add_executable(on-asio EXCLUDE_FROM_ALL on_asio.cpp)
target_link_libraries(on-asio PRIVATE cqlpp::cqlpp cqlpp::testing)
