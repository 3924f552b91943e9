// llama.cpp's own server with a small instruct model, on loopback.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { freePort, until } from "../../support/helpers.ts";

/** The paths of the server and of the model's file, which are made at first use. */
export async function installLlama() {
  const [server, model] = (await promisify(execFile)("scripts/services/llama.sh")).stdout.split("\n");
  return { server, model };
}

/** Installs the server at first use and starts it. `env` points the bot at it; the caller must `stop` it. */
export async function startLlama({ contextTokens = 4096, moreOptions = [] as string[] } = {}) {
  const { server, model } = await installLlama();
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} --threads 1 --parallel 1 --ctx-size ${contextTokens} --temp 0 --jinja`;
  // The matrix library keeps a thread count of its own.
  const env = { ...process.env, MKL_NUM_THREADS: "1" };
  const child = spawn(server, ["--model", model, ...options.split(" "), ...moreOptions], { env });
  const exit = once(child, "close");
  const origin = `http://127.0.0.1:${port}`;
  const llama = {
    origin,
    env: { LLM_API_BASE: `${origin}/v1`, LLM_MODEL: "local" },
    log: "",
    async stop() {
      child.kill("SIGKILL");
      await exit;
    },
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (data) => Object.assign(llama, { log: llama.log + data }));
  }
  const isReady = async () => {
    if (child.exitCode !== null) throw new Error(`llama-server exited:\n${llama.log}`);
    return (await fetch(`${origin}/health`).catch(() => undefined))?.ok;
  };
  await until("llama-server to load its model", isReady, 120).catch(async (error) => {
    await llama.stop();
    throw error;
  });
  return llama;
}
