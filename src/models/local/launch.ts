import type { Config } from "../../config/schema.ts";
import type { Logger } from "../../lib/log.ts";
import type { OnRequest } from "../../lib/on-request/types.ts";
import { Engine } from "./engine.ts";
import type { Loaded } from "./messages.ts";
import { runtimeFor, thisMachine } from "./runtime.ts";
import { sourceOf, totalMemory, weightsOf } from "./source.ts";

export interface Launched {
  engine: Engine;
  loaded: Loaded;
}

/** Fetches what is missing, and loads the model in a new process. Throws `SetupError`. */
export async function launch(
  { onRequest, log }: { onRequest: OnRequest; log: Logger },
  config: Config,
  options: { signal: AbortSignal; offline?: boolean },
): Promise<Launched> {
  const source = sourceOf(config.LLM_MODEL);
  const { wanted, mayUseGpu } = runtimeFor(thisMachine());
  // The small download comes first, so that a machine without npm is told at once.
  const runtimeUrl = await onRequest.package(wanted, options);
  const modelPath = await weightsOf(source, onRequest, options);
  const { LOCAL_MODEL_THREADS: threads, CONTEXT_MAX_TOKENS: historyTokens } = config;
  const engine = new Engine(log);
  const load = { runtimeUrl, modelPath, mayUseGpu, threads, historyTokens, totalMemory: totalMemory() };
  const loaded = await engine.load(load, options.signal);
  log.info({ ...loaded }, "loaded the local model");
  return { engine, loaded };
}
