import { availableParallelism, freemem } from "node:os";
import { basename } from "node:path";
import { describeError, SetupError } from "../../../lib/errors.ts";
import type { Load, Loaded } from "../messages.ts";
import { type Plan, planFor } from "../plan.ts";
import type { ChatWrapper, Runtime, Sequence } from "./runtime-types.ts";

/** A batch cannot be interrupted, and on a slow CPU this one takes a few seconds. */
const BATCH_TOKENS = { cpu: 64, gpu: 512 };

export interface Weights {
  runtime: Runtime;
  tokenizer: unknown;
  wrapper: ChatWrapper;
  batchSize: number;
  sequences: Sequence[];
  loaded: Loaded;
}

function failing(cause: (detail: string) => string): (error: unknown) => never {
  return (error) => {
    throw new SetupError(cause(describeError(error).replace(/\.$/, "")));
  };
}

export async function loadWeights(load: Load): Promise<Weights> {
  const { modelPath } = load;
  // llama.cpp gives its reasons only in its log.
  let complaint: string | undefined;
  const logger = (_level: string, message: string): void => {
    complaint ??= message.trim();
    console.error(message);
  };
  const runtime: Runtime = await import(load.runtimeUrl).catch(
    failing((detail) => `The runtime is damaged: ${detail}. Delete its folder, and it is installed again.`),
  );
  const llama = await runtime
    .getLlama({
      gpu: load.mayUseGpu ? undefined : false,
      build: "never",
      progressLogs: false,
      logLevel: "error",
      logger,
    })
    .catch(failing((detail) => `The runtime does not run here (on Linux it needs glibc 2.34): ${detail}.`));
  // Its own choice is at least four, which crawls on a smaller machine.
  llama.maxThreads = load.threads ?? Math.min(llama.cpuMathCores, availableParallelism());

  complaint = undefined;
  const broken = failing(
    (detail) =>
      `The file is damaged, cut short or of an unknown kind: ${complaint ?? detail}. Delete it and fetch it again.`,
  );
  const insights = await runtime
    .readGgufFileInfo(modelPath, { sourceType: "filesystem" })
    .then((info) => runtime.GgufInsights.from(info, llama))
    .catch(broken);
  const batchSize = BATCH_TOKENS[llama.gpu ? "gpu" : "cpu"];
  const sized = ({ window, turns }: Plan) => ({ contextSize: window, sequences: turns, batchSize });
  const name = basename(modelPath);
  const plan = planFor({
    name,
    trained: insights.trainContextSize ?? Infinity,
    historyTokens: load.historyTokens,
    hasGpu: llama.gpu !== false,
    // macOS counts its file cache as used.
    memory: { total: load.totalMemory, free: process.platform === "darwin" ? Infinity : freemem() },
    bytesFor: (one) =>
      insights.modelSize +
      insights.estimateContextResourceRequirements({ ...sized(one), modelGpuLayers: 0, flashAttention: true }).cpuRam,
  });
  const tooLarge = failing(
    (detail) => `Too little memory is free: ${detail}. Free some, or choose a smaller LLM_MODEL.`,
  );
  const model = await llama
    .loadModel({ modelPath, gpuLayers: { fitContext: { contextSize: plan.window * plan.turns } } })
    .catch((error: unknown) => (/memory|RAM|alloc/.test(`${error} ${complaint}`) ? tooLarge : broken)(error));
  const context = await model.createContext({ ...sized(plan), threads: llama.maxThreads }).catch(tooLarge);
  return {
    runtime,
    tokenizer: model.tokenizer,
    wrapper: runtime.resolveChatWrapper(model),
    batchSize,
    sequences: Array.from({ length: plan.turns }, () => context.getSequence()),
    loaded: { ...plan, name, device: llama.gpu || "CPU" },
  };
}
