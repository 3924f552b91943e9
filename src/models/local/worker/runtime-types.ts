// The part of node-llama-cpp that is used. It is installed on request, so its own types are not at hand.
import type { Functions, HistoryItem } from "../messages.ts";

export interface Runtime {
  getLlama(options: {
    gpu: false | undefined;
    build: "never";
    progressLogs: false;
    logLevel: "error";
    logger(level: string, message: string): void;
  }): Promise<Llama>;
  readGgufFileInfo(path: string, options: { sourceType: "filesystem" }): Promise<unknown>;
  GgufInsights: { from(fileInfo: unknown, llama: Llama): Promise<Insights> };
  resolveChatWrapper(model: LlamaModel): ChatWrapper;
  LlamaChat: new (options: { contextSequence: Sequence; chatWrapper: ChatWrapper }) => LlamaChat;
}

export interface Llama {
  readonly gpu: string | false;
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: { modelPath: string; gpuLayers: { fitContext: { contextSize: number } } }): Promise<LlamaModel>;
}

export interface Insights {
  readonly trainContextSize: number | undefined;
  readonly modelSize: number;
  estimateContextResourceRequirements(options: {
    contextSize: number;
    sequences: number;
    batchSize: number;
    modelGpuLayers: 0;
    flashAttention: true;
  }): { cpuRam: number };
}

export interface LlamaModel {
  readonly tokenizer: unknown;
  createContext(options: {
    contextSize: number;
    sequences: number;
    batchSize: number;
    threads: number;
  }): Promise<{ getSequence(): Sequence }>;
}

/** One window, which keeps the tokens that it has read. */
export interface Sequence {
  readonly contextSize: number;
  readonly nextTokenIndex: number;
  readonly tokenMeter: { readonly usedOutputTokens: number };
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number };
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
}

/** Writes a conversation in the model's own chat format. */
export interface ChatWrapper {
  generateContextState(options: { chatHistory: HistoryItem[]; availableFunctions?: Functions }): {
    contextText: { tokenize(tokenizer: unknown): number[] };
  };
}

export interface LlamaChat {
  generateResponse(
    history: HistoryItem[],
    options: {
      signal: AbortSignal;
      functions: Functions;
      maxTokens: number;
      temperature: number;
      topP: number;
      budgets: { thoughtTokens: number };
      onResponseChunk(chunk: { type: "segment" | undefined; text: string }): void;
      onFunctionCallParamsChunk(): void;
    },
  ): Promise<{
    response: string;
    functionCalls?: { functionName: string; params: unknown }[];
    metadata: { stopReason: string };
  }>;
  dispose(): void;
}
