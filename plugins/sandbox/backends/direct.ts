import { join } from "node:path";
import { bash, environment, FOLDERS, type Launcher } from "./launcher.ts";

/** Isolation `none`: code runs as the bot's own user. */
export const direct: Launcher = {
  leavesStrays: true,
  working: {
    status: "warn",
    detail: "code runs without isolation, so anyone who may use the bot can read its keys and every chat's data",
    fix: "Unless you trust them all, set LOCAL_SANDBOX_ISOLATION=bubblewrap.",
  },
  fix: "The local sandbox needs Linux with bash, GNU coreutils and findutils, and a LOCAL_SANDBOX_WORKDIR that the bot may write to.",
  launch: (folder, command) => ({
    program: "bash",
    args: bash(command),
    env: environment(join(folder, FOLDERS.work), join(folder, FOLDERS.tmp)),
  }),
};
