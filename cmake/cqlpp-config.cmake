include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(Boost 1.81 CONFIG)
find_dependency(OpenSSL 3)
find_dependency(fmt)
find_dependency(spdlog)
find_dependency(Snappy)

list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_dependency(ISAL)
find_dependency(LZ4)
find_package(LibUV QUIET)
list(POP_FRONT CMAKE_MODULE_PATH)

include(${CMAKE_CURRENT_LIST_DIR}/cqlpp-targets.cmake)
if(LibUV_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/cqlpp-uv-targets.cmake OPTIONAL)
endif()
