// The functions that the module imports. Emscripten links them into its glue.
addToLibrary({
  host_events: (records, count, arena, size) => Module.host.events(records, count, arena, size),
  host_output: (channel, bytes, size, delivery) => Module.host.output(channel, bytes, size, delivery),
  host_pull: (payload, first, window, size) => Module.host.pull(payload, first, window, size),
  host_random: (bytes, size) => Module.host.random(bytes, size),
  host_now: () => Date.now(),
  host_abort: () => {
    throw new WebAssembly.RuntimeError("The core has run out of memory");
  },
});

// Only numbers cross, so embind need not bring its code for strings, views, values or the names of types.
const types = ["bigint", "emval", "memory_view", "std_string", "std_wstring"];
const embind = [...types.map((type) => `_embind_register_${type}`), "$getTypeName"];
// The core never exits or sets a timer, though the linker learns that too late to leave their glue out.
const system = ["proc_exit", "_setitimer_js", "_emscripten_runtime_keepalive_clear"];
for (const name of [...embind, ...system]) addToLibrary({ [name]: () => {}, [`${name}__deps`]: [] });
