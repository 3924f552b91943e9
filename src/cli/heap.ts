// V8 sizes its heap for the machine, and not for a small server. See docs/performance.md.

// Once a flag has changed, V8 refuses the compiled code that Node ships for its own modules. So these come first.
import "node:crypto";
import "node:dns/promises";
import "node:fs/promises";
import "node:https";
import "node:os";
import "node:readline";
import "node:stream/consumers";
import "node:worker_threads";
import { setFlagsFromString } from "node:v8";

/** Loading the code would make the young generation grow, and an idle bot would keep that. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=30");
  setFlagsFromString("--semi-space-growth-factor=1");
}

export function tuneForWork(): void {
  // From now on only a rush of work makes the young generation grow.
  setFlagsFromString("--semi-space-growth-factor=2");
  // In a quiet bot, a reply's code would otherwise stay interpreted.
  setFlagsFromString("--always-sparkplug");
}
