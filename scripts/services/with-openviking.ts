// Runs a command with OPENVIKING_URL and OPENVIKING_API_KEY set to a real OpenViking, which is stopped afterwards.
// Usage: npx tsx scripts/services/with-openviking.ts COMMAND [ARGUMENT...]
// Its models are stand-ins, unless EMBEDDING_API_BASE names an endpoint that gives 384 dimensions.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { startOpenViking } from "../../test/services/support/openviking.ts";

const [command, ...args] = process.argv.slice(2);
if (!command) throw new Error("Name a command to run.");

const viking = await startOpenViking({ embeddingUrl: process.env.EMBEDDING_API_BASE });
try {
  const child = spawn(command, args, { stdio: "inherit", env: { ...process.env, ...viking.env } });
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, "close");
  process.exitCode = code ?? 1;
} finally {
  await viking.stop();
}
