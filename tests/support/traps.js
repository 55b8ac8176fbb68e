// Makes the core fail from outside, by wrapping `WebAssembly.Instance`. Import it only in a child process.
const { Instance } = WebAssembly;

/** (module (func (export "f") unreachable)) */
const UNREACHABLE = "0061736d0100000001040160000003020100070501016600000a05010300000b";
const unreachable = new Instance(new WebAssembly.Module(Buffer.from(UNREACHABLE, "hex"))).exports.f;

let armed = false;
let failing = false;

/** The core traps when it next calls out, in the middle of whatever it is doing. */
export function trapSoon() {
  armed = true;
}

/** While true, no instance can be made, as when the machine is out of memory. */
export function failInstances(wanted) {
  failing = wanted;
}

const trapping =
  (imported) =>
  (...args) => {
    if (!armed) return imported(...args);
    armed = false;
    return unreachable();
  };

const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value)]));

WebAssembly.Instance = new Proxy(Instance, {
  construct(_, [module, imports = {}]) {
    if (failing) throw new RangeError("WebAssembly.Instance(): Out of memory");
    const wrap = (value) => (typeof value === "function" ? trapping(value) : value);
    return new Instance(
      module,
      mapValues(imports, (space) => mapValues(space, wrap)),
    );
  },
});
