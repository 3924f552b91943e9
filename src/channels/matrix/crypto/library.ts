import { setFlagsFromString } from "node:v8";
import { initAsync } from "@matrix-org/matrix-sdk-crypto-wasm";

/** V8 would optimize its largest functions as they are used, which takes tens of megabytes that are never given back. */
export async function loadLibrary(): Promise<void> {
  setFlagsFromString("--no-wasm-tier-up");
  // A module keeps the choice that it was compiled with, so all others are optimized as before.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  await initAsync().finally(() => setFlagsFromString("--wasm-dynamic-tiering"));
}
