import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const SHOP = fileURLToPath(new URL("shop.js", import.meta.url));

/** Starts shop.js for one test. What it prints gathers in `stdout` and `stderr`; `ended` gives its exit code. */
export function startShop(t, ...args) {
  const child = spawn(process.execPath, [SHOP, ...args], { timeout: 60_000, killSignal: "SIGKILL" });
  t.after(() => child.kill("SIGKILL"));
  const shop = {
    child,
    stdout: "",
    stderr: "",
    ended: once(child, "close").then(([code, signal]) => code ?? signal),
    /** The whole lines of stdout so far. */
    lines: () => shop.stdout.split("\n").slice(0, -1),
  };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      shop[name] += text;
    });
  }
  return shop;
}
