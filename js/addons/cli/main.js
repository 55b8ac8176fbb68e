#!/usr/bin/env node
import { readFileSync } from "node:fs";
import process from "node:process";
import { HELP, parseArguments } from "./arguments.js";
import { serve } from "./serve.js";

const FAILURE = 1;
const BAD_USAGE = 2;

const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8"));

/**
 * @param {unknown} error
 * @param {number} status
 */
function fail(error, status) {
  console.error(`keelmcp: ${error instanceof Error ? error.message : error}`);
  if (status === BAD_USAGE) console.error('Run "keelmcp --help" for the options.');
  process.exitCode = status;
}

try {
  const request = parseArguments(process.argv.slice(2), process.env);
  if (request === "help") console.log(HELP);
  else if (request === "version") console.log(version);
  else serve(request, version).catch((error) => fail(error, FAILURE));
} catch (error) {
  fail(error, BAD_USAGE);
}
