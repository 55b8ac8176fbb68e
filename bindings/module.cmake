# The WebAssembly module and its glue.

# What every request passes through is compiled for speed, and all else for size: edge runtimes count bytes.
set(hot "codec/|uri/(router|matcher|walk|address)|engine|protocol/(calls|dispatch|events|lines|message|methods|replies|results|table|tasks|writer)")
set(cold_sources ${core_sources})
list(FILTER cold_sources EXCLUDE REGEX "/src/(${hot})")
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Oz)
target_compile_options(core PUBLIC -Os -flto -msimd128 -fno-exceptions)
target_compile_options(core PRIVATE -fno-rtti)

set(here ${CMAKE_CURRENT_LIST_DIR})
add_executable(module ${here}/bindings.cpp ${here}/js_host.cpp)
set_target_properties(module PROPERTIES OUTPUT_NAME core LINK_DEPENDS "${here}/pre.js;${here}/host.js")
target_link_libraries(module PRIVATE core embind "--js-library=${here}/host.js")
target_link_options(module PRIVATE
  -Oz -flto -msimd128 -fno-exceptions
  # The stack comes first, so that an overflow traps and does not overwrite static data.
  -Wl,--stack-first
  -sMODULARIZE -sEXPORT_NAME=createCore -sENVIRONMENT=web -sWASM_ASYNC_COMPILATION=0 -sINCOMING_MODULE_JS_API=[]
  # No `new Function` in the glue: content security policies and edge runtimes forbid it.
  -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT -sFILESYSTEM=0
  -sMALLOC=emmalloc -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=262144 -sEXPORTED_RUNTIME_METHODS=HEAPU8
  "SHELL:--pre-js ${here}/pre.js")
