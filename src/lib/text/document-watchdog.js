// A thread of the parser's process that ends it when it grows too large, or too old because the bot has died meanwhile.
import { workerData } from "node:worker_threads";

const LOOK_EVERY_MS = 20;

/** @type {import("./document-job.ts").ParserJob} */
const { maxMegabytes, maxSeconds } = workerData;

setInterval(() => {
  const over = process.memoryUsage.rss() > maxMegabytes * 2 ** 20 || process.uptime() > maxSeconds;
  if (over) process.kill(process.pid, "SIGKILL");
}, LOOK_EVERY_MS);
