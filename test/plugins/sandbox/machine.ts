// What stands behind the E2B and Shipyard stand-ins: a scratch folder in which commands really run.
import { spawn } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { scratchDir } from "../../support/helpers.ts";

/** The processes whose environment or command line holds the text. */
export function processesWith(part: "environ" | "cmdline", text: string) {
  const holds = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/${part}`).includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name) && holds(name));
}

function end(pid: string) {
  try {
    process.kill(Number(pid), "SIGKILL");
  } catch {
    // It ended first.
  }
}

export class Machine {
  home = scratchDir();
  alive = true;
  commands: string[] = [];
  #children = [];

  constructor() {
    onTestFinished(() => this.kill());
  }

  /** As on both services, the shell reads the account's profile. */
  spawn(command: string) {
    this.commands.push(command);
    const env = { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: this.home, LANG: "C.UTF-8" };
    const args = ["--norc", "-c", `[ ! -f ~/.bash_profile ] || . ~/.bash_profile\n${command}`];
    const child = spawn("bash", args, { cwd: this.home, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    this.#children.push(child);
    return child;
  }

  /** Undefined for a path that leads out of the machine. */
  locate(path: string) {
    const full = resolve(this.home, path);
    return full.startsWith(`${this.home}/`) ? full : undefined;
  }

  store(full: string, bytes: Buffer) {
    mkdirSync(dirname(full), { recursive: true });
    writeFileSync(full, bytes);
  }

  kill() {
    this.alive = false;
    const running = () => processesWith("environ", `HOME=${this.home}\0`);
    // A process may fork between the listing and its end.
    for (let pids = running(); pids.length; pids = running()) pids.forEach(end);
    for (const child of this.#children) {
      child.kill("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
    }
  }
}
