import { setFlagsFromString } from "node:v8";

/** V8 sizes its heap for the machine, and would let a burst's garbage take 50 MB more; see docs/performance.md. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
  setFlagsFromString("--semi-space-growth-factor=1");
}
