// Joins the wrapper into one file for Node, whose loader takes longer over fifty small modules than all the
// rest of a server's start. With --check it only compares. Every other runtime loads the sources.
import { join } from "node:path";
import { writeGenerated } from "./generated.js";
import { installPackages } from "./packages.js";
import { root } from "./shell.js";

installPackages();
const { build } = await import("esbuild");
const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: [join(root, "js/runtimes/node-file.js")],
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  banner: { js: "// Generated from js/runtimes/node-file.js by scripts/bundle.js. Do not edit." },
  // Less to parse, with the names that stack traces show left as they are.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  write: false,
});
writeGenerated({ "node.js": outputFiles[0].text });
