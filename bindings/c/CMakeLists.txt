cmake_minimum_required(VERSION 3.20)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH workspace)
cmake_path(GET workspace PARENT_PATH workspace)
file(STRINGS ${workspace}/Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(truecast VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(TRUECAST_CARGO cargo HINTS $ENV{HOME}/.cargo/bin $ENV{USERPROFILE}/.cargo/bin REQUIRED NO_CMAKE_FIND_ROOT_PATH)
set(TRUECAST_RUST_TARGET "" CACHE STRING "Rust's target triple, if not the host's")
set(TRUECAST_CARGO_DIR ${PROJECT_BINARY_DIR}/cargo CACHE PATH "Where Cargo builds")
option(TRUECAST_TESTS "Build the tests and the example" OFF)

if(CMAKE_CROSSCOMPILING AND NOT TRUECAST_RUST_TARGET)
    message(FATAL_ERROR "To cross-compile Truecast, set TRUECAST_RUST_TARGET, such as aarch64-linux-android")
endif()
set(built ${TRUECAST_CARGO_DIR}/release)
set(target_option)
if(TRUECAST_RUST_TARGET)
    set(built ${TRUECAST_CARGO_DIR}/${TRUECAST_RUST_TARGET}/release)
    set(target_option --target ${TRUECAST_RUST_TARGET})
endif()

include(cmake/truecast-targets.cmake)
truecast_import(${PROJECT_SOURCE_DIR}/include ${built} ${built} GLOBAL)
get_target_property(static truecast::static IMPORTED_LOCATION)
get_target_property(shared truecast::shared IMPORTED_LOCATION)
set(archives ${static})
set(shared_destination ${CMAKE_INSTALL_LIBDIR})
if(WIN32)
    get_target_property(import_library truecast::shared IMPORTED_IMPLIB)
    list(APPEND archives ${import_library})
    set(shared_destination ${CMAKE_INSTALL_BINDIR})
endif()

# Cargo decides what is out of date. Every configuration gets a release build, as unoptimised kernels are too slow.
add_custom_target(truecast_cargo ALL
    COMMAND ${TRUECAST_CARGO} build --release --locked -p truecast-c --target-dir ${TRUECAST_CARGO_DIR} ${target_option}
    WORKING_DIRECTORY ${workspace}
    BYPRODUCTS ${archives} ${shared}
    USES_TERMINAL VERBATIM)
add_dependencies(truecast::static truecast_cargo)
add_dependencies(truecast::shared truecast_cargo)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/truecast)
configure_package_config_file(cmake/truecast-config.cmake.in truecast-config.cmake INSTALL_DESTINATION ${package}
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_destination)
write_basic_package_version_file(truecast-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES include/truecast.h TYPE INCLUDE)
install(FILES ${archives} TYPE LIB)
install(PROGRAMS ${shared} DESTINATION ${shared_destination})
install(FILES cmake/truecast-targets.cmake ${PROJECT_BINARY_DIR}/truecast-config.cmake
    ${PROJECT_BINARY_DIR}/truecast-config-version.cmake DESTINATION ${package})

if(TRUECAST_TESTS)
    add_subdirectory(tests)
endif()
