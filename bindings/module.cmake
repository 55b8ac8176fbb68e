# The WebAssembly module and its glue, built twice from the same sources. `fast` is for most runtimes.
# `small` is for edge runtimes: they count bytes, and spend far more on a request than the core.

set(here ${CMAKE_CURRENT_LIST_DIR})
set(flags -flto -msimd128 -fno-exceptions)

# What every request passes through. All else is compiled once, for size.
set(hot "codec/|uri/(router|matcher|walk|address)|engine|protocol/(calls|dispatch|events|head|lines|lists|message|methods|parking|replies|results|shapes|table|tasks|writer)")
set(hot_sources ${core_sources})
set(cold_sources ${core_sources})
list(FILTER hot_sources INCLUDE REGEX "/src/(${hot})[^/]*$")
list(REMOVE_ITEM cold_sources ${hot_sources})

include_directories(src)
add_compile_options(${flags})
set_source_files_properties(${core_sources} PROPERTIES COMPILE_OPTIONS -fno-rtti)
add_library(cold OBJECT ${cold_sources})
target_compile_options(cold PRIVATE -Oz )

function(add_module name level)
  add_executable(${name} ${hot_sources} ${here}/bindings.cpp ${here}/js_host.cpp)
  target_compile_options(${name} PRIVATE ${level})
  set_target_properties(${name} PROPERTIES LINK_DEPENDS "${here}/pre.js;${here}/host.js")
  # host.js comes after embind, part of whose glue it replaces.
  target_link_libraries(${name} PRIVATE cold embind "--js-library=${here}/host.js")
  target_link_options(${name} PRIVATE
    -Oz ${flags}
    # The stack comes first, so that an overflow traps and does not overwrite static data.
    -Wl,--stack-first
    -sMODULARIZE -sEXPORT_NAME=createCore -sENVIRONMENT=web -sWASM_ASYNC_COMPILATION=0 -sINCOMING_MODULE_JS_API=[]
    # No `new Function` in the glue: content security policies and edge runtimes forbid it.
    -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT -sFILESYSTEM=0
    -sMALLOC=emmalloc -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=262144 -sEXPORTED_RUNTIME_METHODS=HEAPU8
    # Imports keep their names, so that one glue serves both modules.
    -lexports.js
    "SHELL:--pre-js ${here}/pre.js")
endfunction()

add_module(fast -O2)
add_module(small -Oz)
