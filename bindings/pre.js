// Instantiates, synchronously, the compiled module that the caller brought. Emscripten's documented hook for
// this works only asynchronously.
instantiateSync = (_file, imports) => [new WebAssembly.Instance(Module.compiled, imports), Module.compiled];
