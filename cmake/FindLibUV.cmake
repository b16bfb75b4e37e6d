# Debian's libuv1-dev has no CMake package of its own.
include(${CMAKE_CURRENT_LIST_DIR}/cqlpp_find_library.cmake)
cqlpp_find_library(LibUV uv.h uv uv_a)
