# The core's native tests and fuzzers. With KEEL_SANITIZE (which needs Clang) all run under ASan and UBSan.
option(KEEL_SANITIZE "Build with ASan and UBSan, and build the fuzzers" OFF)
use_headers(simde wasm/simd128.h)
use_headers(doctest doctest.h)

add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC src)
target_compile_options(core PRIVATE -fno-exceptions)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(core PUBLIC -msse4.2)
endif()
# Instrumenting and optimising take most of the build's time. So only the core guides the fuzzers, only
# what they spend their time in is optimised, and doctest's and nlohmann's own files have no sanitizers.
if(KEEL_SANITIZE)
  target_compile_options(core PUBLIC -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(core PRIVATE -O1 -fsanitize=fuzzer-no-link)
  target_compile_definitions(core PUBLIC _GLIBCXX_ASSERTIONS)
  target_link_options(core PUBLIC -fsanitize=address,undefined,fuzzer-no-link -fuse-ld=lld)
endif()
target_compile_definitions(core INTERFACE KEEL_SOURCE_DIR="${CMAKE_SOURCE_DIR}")
target_include_directories(core INTERFACE tests)

add_library(doctest_main OBJECT tests/native/main.cpp)
add_library(oracle STATIC tests/native/checks/oracle.cpp)

# What the tests and the fuzzers share.
add_library(checks STATIC tests/native/checks/codecs.cpp tests/native/checks/framing.cpp tests/native/checks/host.cpp)
target_link_libraries(checks PUBLIC core oracle)
target_compile_options(checks PRIVATE -O1)
target_compile_options(oracle PRIVATE -O1)

file(GLOB test_sources CONFIGURE_DEPENDS tests/native/*_test.cpp)
add_executable(native_tests ${test_sources})
target_compile_definitions(native_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(native_tests PRIVATE checks doctest_main)
enable_testing()
add_test(NAME native COMMAND native_tests)

if(KEEL_SANITIZE)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
  foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE checks -fsanitize=fuzzer)
  endforeach()
endif()
