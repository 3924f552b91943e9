// A real PostgreSQL on loopback, from the binaries that are installed on the machine.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

function program(name: string) {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin", name)) : [];
  return versions.findLast(existsSync) ?? name;
}

async function query(url: string, text: string) {
  const { default: pg } = await import("pg");
  const client = new pg.Client(url);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

/** Returns the URL of a new, empty database on the server. */
export async function createDatabase(server: string) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  await query(server, `create database ${name}`);
  return new URL(name, server).href;
}

export async function startPostgres() {
  const dir = mkdtempSync(join(tmpdir(), "skald-postgres-"));
  // It refuses to run as root.
  const as = { cwd: dir, ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }) };
  if (as.uid) chownSync(dir, NOBODY, NOBODY);
  execFileSync(
    program("initdb"),
    ["-D", dir, "-U", "skald", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    as,
  );
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const url = `postgres://skald@127.0.0.1:${port}/postgres`;
  const options = ["-D", dir, "-p", String(port), "-h", "127.0.0.1", "-k", dir, "-c", "max_connections=200"];
  let running: { child; exit };

  async function start() {
    const child = spawn(program("postgres"), options, { ...as, stdio: "ignore" });
    running = { child, exit: once(child, "exit") };
    while (!(await query(url, "select 1").catch(() => false))) {
      if (child.exitCode !== null) throw new Error("PostgreSQL did not start");
      await sleep(50);
    }
  }

  /** At once and without a checkpoint, as in a crash. */
  async function stop() {
    running.child.kill("SIGQUIT");
    await running.exit;
  }

  await start();
  return { url, start, stop, remove: () => stop().then(() => rmSync(dir, { recursive: true })) };
}

export default async function setup(project) {
  const { url, remove } = await startPostgres();
  project.provide("postgres", url);
  return remove;
}
