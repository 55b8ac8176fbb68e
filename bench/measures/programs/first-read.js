// Prints the milliseconds from before the import to the first read's reply.
const before = performance.now();
const { createServer } = await import("keelmcp");
const server = createServer({ name: "bench" });
server.resource("users://{id}", { read: async ({ id }) => `User ${id}` });
const result = JSON.stringify(await server.read("users://7"));
const elapsed = performance.now() - before;

if (!result.includes("User 7")) throw new Error(`Wrong reply: ${result}`);
console.log(elapsed);
