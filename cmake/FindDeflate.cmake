# Releases of libdeflate before 1.15 install no CMake package of their own.
include(${CMAKE_CURRENT_LIST_DIR}/cqlpp_find_library.cmake)
cqlpp_find_library(Deflate libdeflate.h deflate)
