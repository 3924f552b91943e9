// node-llama-cpp, installed as the bot installs it, with the model of the llama.cpp tests.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadSetup } from "../../../src/app/setup.ts";
import { readSources } from "../../../src/config/load.ts";
import { runtimeFor, thisMachine } from "../../../src/models/local/runtime.ts";
import { installLlama } from "./llama.ts";

export const setupWith = (env) =>
  loadSetup(() => readSources({ env, cwd: env.MODELS_DIR, file: false }), { output: { write() {} } });

export async function installLocalModel() {
  const { model } = await installLlama();
  const MODELS_DIR = join(dirname(model), "models");
  // Two threads that wait for each other crawl on a busy machine.
  const env = { LLM_PROVIDER: "local", LLM_MODEL: model, MODELS_DIR, LOCAL_MODEL_THREADS: "1" };
  const runtimeUrl = await (await setupWith(env)).onRequest.package(runtimeFor(thisMachine()).wanted);
  return { env, runtimeUrl };
}

const readProc = (path: string) => {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
};

/** One that has ended has no command line, even before it is reaped. */
export const isModelProcess = (pid: number) => readProc(`${pid}/cmdline`).startsWith("skald-model");

export function modelProcessesOf(parent: number) {
  return readProc(`${parent}/task/${parent}/children`).split(" ").map(Number).filter(isModelProcess);
}
