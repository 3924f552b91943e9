// What the bot and the model's process say to each other.
import type { Usage } from "../../api/model.ts";
import type { Schema } from "./grammar.ts";
import type { Plan } from "./plan.ts";

export interface Load {
  runtimeUrl: string;
  modelPath: string;
  mayUseGpu: boolean;
  threads: number | undefined;
  historyTokens: number;
  totalMemory: number;
}

export interface Loaded extends Plan {
  name: string;
  /** "CPU", or the kind of GPU. */
  device: string;
}

export interface PastCall {
  type: "functionCall";
  name: string;
  params: unknown;
  result: string;
  /** It is the first of its round. */
  startsNewChunk: boolean;
}

/** As the runtime takes it: tool rounds and the answer that follows them are one item. */
export type HistoryItem =
  { type: "system" | "user"; text: string } | { type: "model"; response: (string | PastCall)[] };

export type Functions = Record<string, { description: string; params: Schema }>;

export interface Question {
  history: HistoryItem[];
  /** What the prompt shows. */
  tools: Functions;
  /** The same tools, with the schemas that hold the model's hand. */
  grammars: Functions;
  maxTokens: number;
  temperature: number;
}

export interface Answer {
  text: string;
  calls: { name: string; arguments: string }[];
  usage: Usage;
  truncated: boolean;
}

export type ToWorker =
  { kind: "load"; load: Load } | { kind: "ask"; id: number; question: Question } | { kind: "stop"; id: number };

export type FromWorker =
  | { kind: "loaded"; loaded: Loaded }
  | { kind: "unloadable"; cause: string }
  /** With no text, it only shows that the work goes on. */
  | { kind: "progress"; id: number; text: string }
  | { kind: "answer"; id: number; answer: Answer }
  | { kind: "failure"; id: number; failure: "overflow" | "garbled" | "transient"; cause: string };
