// The package as it is published and installed.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import ts from "typescript";
import { onPath, run, tool } from "./programs.js";
import { checkout, install, lend, pack, temporaryFolder } from "./project.js";
import { overStdio, sessionFor } from "./suite.js";

const tarball = await pack();
const manifest = JSON.parse(readFileSync(join(checkout, "package.json")));

test("publint finds nothing, not even a suggestion", async () => {
  const { messages, pkg } = await publint({
    pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer },
  });
  assert.deepEqual(
    messages.map((message) => formatMessage(message, pkg)),
    [],
  );
});

test("attw finds nothing wrong with the types of an ES module package", () =>
  run([process.execPath, tool("attw"), tarball, "--profile", "esm-only", "--no-definitely-typed"]));

/** Each export of a declaration file, and each member of those, as `[name, symbol]`. */
function* publicNames(checker, file) {
  for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(file))) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    yield [exported.name, symbol];
    if (!(symbol.flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.Class))) continue;
    for (const member of checker.getDeclaredTypeOfSymbol(symbol).getProperties()) {
      const isOurs = member.declarations?.some(
        (node) => !node.getSourceFile().fileName.includes("node_modules"),
      );
      if (isOurs) yield [`${exported.name}.${member.name}`, member];
    }
  }
}

test("every public name has a doc comment", () => {
  const files = Object.values(manifest.exports).flatMap(({ types }) => (types ? join(checkout, types) : []));
  const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const names = files.flatMap((file) => [...publicNames(checker, program.getSourceFile(file))]);
  for (const known of ["createServer", "Server.attach", "portTransport"])
    assert.ok(new Map(names).has(known));
  const bare = names.filter(([, symbol]) => symbol.getDocumentationComment(checker).length === 0);
  assert.deepEqual(
    bare.map(([name]) => name),
    [],
  );
});

/** A repository of the checkout's files as they are now, committed or not. */
async function gitUrl() {
  const cwd = temporaryFolder();
  const { stdout } = await run(["git", "ls-files", "-z", "-co", "--exclude-standard"], { cwd: checkout });
  for (const path of stdout.split("\0"))
    if (path && existsSync(join(checkout, path))) cpSync(join(checkout, path), join(cwd, path));
  const identity = [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.test",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Copy"]])
    await run(["git", ...args], { cwd });
  return `git+${pathToFileURL(cwd)}`;
}

/** A path with no compiler on it: only npm, and git with what its scripts call. */
function barePath() {
  const folder = temporaryFolder();
  symlinkSync(process.execPath, join(folder, "node"));
  for (const name of ["npm", "sh", "git", "basename", "sed", "uname"])
    symlinkSync(onPath(name), join(folder, name));
  return folder;
}

const SOURCES = { "the tarball": () => tarball, "a git URL": gitUrl };

for (const [name, source] of Object.entries(SOURCES)) {
  test(`installed from ${name} with no compiler, the README's first example and the command run`, async (t) => {
    const project = await install(await source(), { PATH: barePath() });
    const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json")));
    const scripted = Object.keys(packages).filter((path) => packages[path].hasInstallScript);
    assert.deepEqual(scripted, []);

    const [, example] = /^```js[^\n]*\n(.*?)^```/ms.exec(readFileSync(join(checkout, "README.md"), "utf8"));
    writeFileSync(join(project, "server.js"), example);
    // The README tells its reader to install this too.
    if (example.includes('from "zod"')) lend(project, "zod");
    const { client } = await sessionFor(t, overStdio([process.execPath, "server.js"], project));
    const { resources } = await client.listResources();
    const { resourceTemplates } = await client.listResourceTemplates();
    assert.notEqual(resources.length + resourceTemplates.length, 0);
    for (const { uri } of resources) assert.equal((await client.readResource({ uri })).contents[0].uri, uri);

    mkdirSync(join(project, "notes"));
    writeFileSync(join(project, "notes/a.txt"), "served");
    const cli = await sessionFor(t, overStdio(["node_modules/.bin/keelmcp", "serve", "notes"], project));
    assert.equal((await cli.client.readResource({ uri: "files://a.txt" })).contents[0].text, "served");
  });
}
