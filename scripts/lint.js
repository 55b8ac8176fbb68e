// `npm run lint`: Biome and tsc for the JavaScript, clang-format and clang-tidy for the C++.
import { installPackages } from "./packages.js";
import { run } from "./shell.js";
import { filesIn } from "./sources.js";
import { configure, useToolchain } from "./toolchain.js";

installPackages();
installPackages("bench");
run("npx", ["biome", "ci", "--error-on-warnings"]);
for (const project of filesIn(["bench", "examples", "playground"], /\/tsconfig\.json$/).concat("."))
  run("npx", ["tsc", "-p", project]);

const env = useToolchain();
run("clang-format", ["--dry-run", "--Werror", ...filesIn(["src", "bindings", "tests"], /\.[ch]pp$/)], {
  env,
});
run("run-clang-tidy", ["-quiet", "-p", configure("native", env)], { env });
