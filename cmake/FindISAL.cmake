# ISA-L has the fastest CRC-32. Distributions install no CMake package for it.
include(${CMAKE_CURRENT_LIST_DIR}/cqlpp_find_library.cmake)
cqlpp_find_library(ISAL isa-l/crc.h isal)
