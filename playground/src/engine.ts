import type { Replies } from "./protocol";
import url from "./truecast.wasm?url";

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  call(jsonLength: number): void;
  reply(): number;
  reply_length(): number;
}

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The library could not be loaded: ${response.status} ${response.statusText}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/**
 * One instance of the wasm module. Each file and demo has its own, so that a crash in one does not affect the others.
 */
export class Engine {
  private crash: Error | undefined;

  private constructor(private readonly wasm: Exports) {}

  static async create(): Promise<Engine> {
    const instance = await WebAssembly.instantiate(await (compiled ??= compile()));
    return new Engine(instance.exports as unknown as Exports);
  }

  ask<Op extends keyof Replies>(op: Op, request: object = {}, bytes = new Uint8Array()): Replies[Op] {
    if (this.crash) throw this.crash;
    const json = new TextEncoder().encode(JSON.stringify({ ...request, op }));
    const length = json.length + bytes.length;
    // Addresses are unsigned, but wasm returns them to JavaScript as signed 32-bit numbers.
    const address = length < 2 ** 31 ? this.wasm.reserve(length) >>> 0 : 0;
    if (address === 0) throw new Error("The file is too large for a browser's memory. Try the command line.");
    const room = new Uint8Array(this.wasm.memory.buffer, address, length);
    room.set(json);
    room.set(bytes, json.length);
    try {
      this.wasm.call(json.length);
    } catch (cause) {
      const why = this.reply().error ?? `it may have run out of memory (${String(cause)})`;
      throw (this.crash = new Error(`The library stopped: ${why}. Open the file or the demo again.`, { cause }));
    }
    const { ok, error } = this.reply();
    if (error !== undefined) throw new Error(error);
    return ok as Replies[Op];
  }

  private reply(): { ok?: unknown; error?: string } {
    const { buffer } = this.wasm.memory;
    const text = new TextDecoder().decode(new Uint8Array(buffer, this.wasm.reply() >>> 0, this.wasm.reply_length()));
    // Arrays are copied out, as the next request reuses their memory.
    const withArrays = (_: string, value: unknown): unknown =>
      isSpan(value) ? new Float32Array(buffer, value.address, value.floats).slice() : value;
    return JSON.parse(text || "{}", withArrays) as object;
  }
}

function isSpan(value: unknown): value is { address: number; floats: number } {
  return typeof value === "object" && value !== null && "floats" in value;
}
