// V8 sizes its heap for the machine, and not for a small server. See docs/performance.md.
import { setFlagsFromString } from "node:v8";

/** Loading the code would make the young generation grow, and an idle bot would keep that. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
  setFlagsFromString("--semi-space-growth-factor=1");
}

/** From now on only a rush of work makes it grow. */
export function letYoungHeapGrow(): void {
  setFlagsFromString("--semi-space-growth-factor=2");
}
