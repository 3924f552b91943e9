import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { App } from "./assemble.ts";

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
    return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
  };
}
