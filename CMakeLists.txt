# Under `emcmake` this builds the WebAssembly modules; natively, the same core with its tests and fuzzers.
# `npm run build:core` and `npm run test:all` run it with the pinned toolchain.
cmake_minimum_required(VERSION 3.25)
project(keelmcp CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Header-only libraries are linked into the build folder one by one. The folder that holds them may hold the
# host's own headers too, which Emscripten must not see.
set(KEEL_HEADERS "" CACHE PATH "Where to look first for nlohmann/, simde/ and doctest/")
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/include)
function(use_headers folder file)
  find_path(${folder}_parent ${folder}/${file} HINTS ${KEEL_HEADERS} PATHS /usr/include /usr/local/include
            NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK ${${folder}_parent}/${folder} ${CMAKE_BINARY_DIR}/include/${folder} SYMBOLIC)
endfunction()
use_headers(nlohmann json.hpp)
include_directories(SYSTEM ${CMAKE_BINARY_DIR}/include)
add_compile_options(-Wall -Wextra -Werror)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)

if(EMSCRIPTEN)
  include(bindings/module.cmake)
else()
  include(tests/native/native.cmake)
endif()
