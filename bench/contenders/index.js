/**
 * Each id names a module in this folder whose `create(catalog, traffic)` builds that contender's server.
 * @type {import("../types.js").Contender[]}
 */
export const contenders = [
  { id: "keelmcp", label: "keelmcp", package: "keelmcp" },
  { id: "sdk", label: "Official SDK", package: "@modelcontextprotocol/server", peer: true },
  { id: "tmcp", label: "tmcp", package: "tmcp", peer: true },
  {
    id: "mcp-lite",
    label: "mcp-lite",
    package: "mcp-lite",
    peer: true,
    lacks: ["stdio", "handle", "port", "modern", "completion", "template lists", "subscriptions", "{+x}"],
    accept: "application/json",
  },
  { id: "floor", label: "Floor" },
];
