import { setting } from "skald-bot/plugin";

export const config = {
  SANDBOX_PROVIDER: setting
    .choice(["e2b", "shipyard", "shipyard_neo", "local"])
    .optional()
    .describe("Where run_python and run_shell run. Unset: e2b if E2B_API_KEY is set, else the tools are off."),
  SANDBOX_IDLE_SECONDS: setting.seconds().default(600).describe("A sandbox and its files go after this long unused."),
  SANDBOX_MAX_LIVE: setting
    .integer({ min: 1, max: 10_000 })
    .optional()
    .describe("How many chats may have a sandbox at once. Unset: 10, or 100 for local."),
  GROUP_DAILY_SANDBOX_SECONDS: setting
    .integer()
    .default(3600)
    .describe("Seconds of sandbox calls that one chat may use in a day. 0: no cap.")
    .meta({ live: true }),
  E2B_API_KEY: setting.secret().optional().describe("The key for E2B's hosted sandboxes."),
  E2B_TIMEOUT: setting.seconds().default(120).describe("Seconds that one command may run on E2B."),
  E2B_TEMPLATE: setting
    .text()
    .optional()
    .describe("The template of E2B's sandboxes. Unset: code-interpreter-v1, or base with E2B_API_URL."),
  E2B_API_URL: setting.url().optional().describe("The API of a self-hosted E2B."),
  E2B_SANDBOX_URL: setting.url().optional().describe("The address of a self-hosted E2B's sandboxes."),
  SHIPYARD_ENDPOINT: setting
    .url()
    .optional()
    .describe("The address of Shipyard's Bay. Unset: http://127.0.0.1:8156, or port 8114 for Neo."),
  SHIPYARD_ACCESS_TOKEN: setting.secret().optional().describe("Bay's access token."),
  SHIPYARD_EXEC_TIMEOUT: setting.seconds().default(180).describe("Seconds that one command may run on Shipyard."),
  SHIPYARD_CPUS: setting.number({ min: 0.01 }).default(1).describe("Processors for each sandbox of Shipyard v1."),
  SHIPYARD_MEMORY: setting
    .text()
    .refine((size) => /^\d+[kmg]?b?$/i.test(size), "must be a size such as 512m or 1g")
    .default("512m")
    .describe("Memory for each sandbox of Shipyard v1."),
  SHIPYARD_PROFILE: setting
    .text()
    .default("python-default")
    .describe("The profile of Shipyard Neo's sandboxes, which sets their image, processors and memory."),
  LOCAL_SANDBOX_WORKDIR: setting
    .text()
    .optional()
    .describe("The folder that holds local sandboxes. Unset: local_sandbox in DATA_DIR."),
  LOCAL_SANDBOX_TIMEOUT: setting.seconds().default(180).describe("Seconds that one command may run locally."),
  LOCAL_SANDBOX_ISOLATION: setting
    .choice(["bubblewrap", "none"], { bwrap: "bubblewrap" })
    .default("bubblewrap")
    .describe("With none, code runs as the bot's own user and can read its keys and every chat's data.")
    .meta({ console: false }),
  LOCAL_SANDBOX_MEMORY_MB: setting
    .integer({ min: 64 })
    .default(1024)
    .describe("Memory for one command under bubblewrap, and the address space of each of its processes."),
  LOCAL_SANDBOX_PROCESSES: setting
    .integer({ min: 8 })
    .default(64)
    .describe("Processes and threads of one command under bubblewrap."),
  LOCAL_SANDBOX_FILE_MB: setting
    .integer({ min: 1 })
    .default(100)
    .describe("The largest file that code may write under bubblewrap."),
  LOCAL_SANDBOX_DISK_MB: setting
    .integer({ min: 1 })
    .default(500)
    .describe("A sandbox under bubblewrap is ended when its files take more than this."),
};
