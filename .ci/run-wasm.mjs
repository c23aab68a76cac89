// Runs a Rust test binary built for wasm32-unknown-unknown. It cannot print, and a failed test traps.
import { readFile } from "node:fs/promises";

Error.stackTraceLimit = 40;
const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
try {
  process.exitCode = instance.exports.main(0, 0);
} catch (error) {
  console.error("a test failed; its name is in this trace");
  console.error(error.stack);
  process.exitCode = 1;
}
console.log(process.exitCode === 0 ? "test result: ok" : "test result: FAILED");
