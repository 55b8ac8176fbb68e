import assert from "node:assert/strict";
import { test } from "node:test";
import { runTool, scratchFolder, serve } from "./programs.js";

for (const era of ["legacy", "modern"]) {
  test(`the MCP Inspector uses the sample library as a ${era} client`, async (t) => {
    const { url } = await serve(t, "../../examples/library/server.js");
    // The Inspector keeps its settings in the home folder.
    const env = { HOME: scratchFolder(t) };
    const inspect = async (method, ...args) => {
      const options = ["--protocol-era", era, "--method", method, ...args];
      const run = await runTool("mcp-inspector", ["--cli", url, ...options], env);
      assert.equal(run.status, 0, run.stderr);
      return JSON.parse(run.stdout);
    };

    await t.test("it lists the resources", async () => {
      const uris = (await inspect("resources/list")).resources.map(({ uri }) => uri);
      for (const uri of ["library://hours", "docs://welcome.md", "books://1"])
        assert.ok(uris.includes(uri), uri);
    });

    await t.test("it lists the tools, and finds their schemas portable", async () => {
      const { tools } = await inspect("tools/list", "--strict");
      assert.ok(tools.some(({ name }) => name === "find_book"));
    });

    await t.test("it calls a tool, and reads the link that it gets", async () => {
      const { content } = await inspect(
        "tools/call",
        "--tool-name",
        "find_book",
        "--tool-arg",
        "query=shelley",
      );
      const { contents } = await inspect("resources/read", "--uri", content[0].uri);
      assert.equal(JSON.parse(contents[0].text).title, "Frankenstein");
    });

    await t.test("it gets a prompt", async () => {
      const { messages } = await inspect(
        "prompts/get",
        "--prompt-name",
        "recommend",
        "--prompt-args",
        "mood=curious",
      );
      assert.match(messages[0].content.text, /curious/);
    });
  });
}
