cqlpp_add_library(cqlpp cqlpp)
cqlpp_add_folders(cqlpp base types protocol topology policy io/asio io/tls connection control session data)
target_sources(cqlpp PRIVATE io/moderator.cpp io/reactor.cpp io/threads.cpp io/timer.cpp io/uuid_clock.cpp)
target_compile_features(cqlpp PUBLIC cxx_std_23)
target_compile_definitions(cqlpp PRIVATE CQLPP_VERSION="${PROJECT_VERSION}")
target_include_directories(cqlpp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(cqlpp
    PUBLIC Boost::headers
    PRIVATE Threads::Threads OpenSSL::SSL OpenSSL::Crypto fmt::fmt spdlog::spdlog ISAL::ISAL LZ4::LZ4 Snappy::snappy)

cqlpp_add_library(cqlpp_testing testing)
cqlpp_add_folders(cqlpp_testing io/sim server testing)
target_link_libraries(cqlpp_testing PUBLIC cqlpp PRIVATE OpenSSL::Crypto fmt::fmt)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT CQLPP_INSTALL)
    # A parent that does not link it should not wait for it.
    set_target_properties(cqlpp_testing PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(CQLPP_BUILD_UV)
    cqlpp_add_library(cqlpp_uv uv)
    target_sources(cqlpp_uv PRIVATE io/uv/uv_loop.cpp io/uv/uv_sockets.cpp)
    target_link_libraries(cqlpp_uv PUBLIC cqlpp LibUV::LibUV PRIVATE fmt::fmt)
endif()

if(CQLPP_BUILD_SERVER)
    add_executable(cqlpp-server programs/commands.cpp programs/cqlpp_server.cpp)
    target_include_directories(cqlpp-server PRIVATE .)
    target_link_libraries(cqlpp-server PRIVATE cqlpp::testing CLI11::CLI11 fmt::fmt)
endif()

cqlpp_limit_exports(cqlpp FRIENDS cqlpp_testing cqlpp_uv cqlpp-server)
cqlpp_limit_exports(cqlpp_testing FRIENDS cqlpp-server)
cqlpp_limit_exports(cqlpp_uv)
