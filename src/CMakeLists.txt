add_library(cqlpp)
add_library(cqlpp::cqlpp ALIAS cqlpp)
cqlpp_add_folders(cqlpp base types protocol topology policy io/asio io/tls connection control session data)
target_sources(cqlpp PRIVATE io/moderator.cpp io/reactor.cpp io/threads.cpp io/timer.cpp io/uuid_clock.cpp)
target_compile_features(cqlpp PUBLIC cxx_std_20)
target_compile_definitions(cqlpp PRIVATE CQLPP_VERSION="${PROJECT_VERSION}")
target_include_directories(cqlpp
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE .)
target_link_libraries(cqlpp
    PUBLIC Boost::headers
    PRIVATE Threads::Threads OpenSSL::SSL OpenSSL::Crypto fmt::fmt spdlog::spdlog ISAL::ISAL LZ4::LZ4 Snappy::snappy)

add_library(cqlpp_testing)
add_library(cqlpp::testing ALIAS cqlpp_testing)
cqlpp_add_folders(cqlpp_testing io/sim server testing)
set_target_properties(cqlpp_testing PROPERTIES EXPORT_NAME testing)
target_include_directories(cqlpp_testing PRIVATE .)
target_link_libraries(cqlpp_testing PUBLIC cqlpp PRIVATE OpenSSL::Crypto fmt::fmt)

set_target_properties(cqlpp cqlpp_testing PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Without this, position-independent code may not inline its own functions.
    target_compile_options(cqlpp PRIVATE -fno-semantic-interposition)
    target_compile_options(cqlpp_testing PRIVATE -fno-semantic-interposition)
endif()

if(CQLPP_BUILD_UV)
    add_library(cqlpp_uv io/uv/uv_loop.cpp io/uv/uv_sockets.cpp)
    add_library(cqlpp::uv ALIAS cqlpp_uv)
    set_target_properties(cqlpp_uv PROPERTIES EXPORT_NAME uv POSITION_INDEPENDENT_CODE ON)
    target_include_directories(cqlpp_uv PRIVATE .)
    target_link_libraries(cqlpp_uv PUBLIC cqlpp LibUV::LibUV PRIVATE fmt::fmt)
endif()

if(CQLPP_BUILD_SERVER)
    add_executable(cqlpp-server programs/commands.cpp programs/cqlpp_server.cpp)
    target_include_directories(cqlpp-server PRIVATE .)
    target_link_libraries(cqlpp-server PRIVATE cqlpp::testing CLI11::CLI11 fmt::fmt)
endif()
