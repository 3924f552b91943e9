import { monitorEventLoopDelay } from "node:perf_hooks";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { SECOND } from "../lib/time.ts";
import type { App } from "./assemble.ts";

const STALL_RESOLUTION_MS = 10;

/** Returns what gives the longest stall so far, in seconds. It is short by up to the resolution. */
function watchForStalls(): () => number {
  const delays = monitorEventLoopDelay({ resolution: STALL_RESOLUTION_MS });
  delays.enable();
  return () => Math.max(0, delays.max / 1e6 - STALL_RESOLUTION_MS) / SECOND;
}

/** Starts counting, and returns what writes the page. No label ever names a chat or a member. */
export function startMetrics({ events, store, gateway, tools: known }: App): () => Promise<Response> {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const counter = (name: string, help: string, labelNames: string[]) =>
    new Counter({ name, help, labelNames, registers });
  const turns = counter("skald_turns_total", "Finished turns.", ["outcome"]);
  const tokens = counter("skald_tokens_total", "Model tokens. Input includes cached.", ["type"]);
  const toolCalls = counter("skald_tool_calls_total", "Tool calls.", ["tool"]);
  const buckets = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];
  const latency = new Histogram({ name: "skald_turn_duration_seconds", help: "A turn's time.", buckets, registers });
  const depth = new Gauge({ name: "skald_queue_depth", help: "Unfinished rows.", labelNames: ["queue"], registers });
  const up = new Gauge({
    name: "skald_channel_up",
    help: "1 while events arrive.",
    labelNames: ["channel"],
    registers,
  });
  const stall = new Gauge({
    name: "skald_longest_stall_seconds",
    help: "The longest that the event loop has been held since the start.",
    registers,
  });
  const longestStall = watchForStalls();
  for (const outcome of ["answered", "silent", "stopped", "failed"]) turns.inc({ outcome }, 0);

  events.on("turn", ({ outcome, ms, tools }) => {
    turns.inc({ outcome });
    latency.observe(ms / 1000);
    // A model can make up any number of names.
    for (const name of tools)
      toolCalls.inc({ tool: known.all().some(({ item }) => item.name === name) ? name : "unknown" });
  });
  events.on("tokens", (usage) => {
    for (const type of ["input", "cached", "output"] as const) tokens.inc({ type }, usage[type]);
  });

  return async () => {
    for (const queue of ["inbox", "outbox"] as const) depth.set({ queue }, await store[queue].depth().catch(() => NaN));
    for (const [channel, isUp] of Object.entries(await gateway.health())) up.set({ channel }, Number(isUp));
    stall.set(longestStall());
    return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
  };
}
