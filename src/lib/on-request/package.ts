import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describeError, SetupError } from "../errors.ts";
import { proxySettings } from "../net/fetch.ts";
import { clip } from "../text/clip.ts";
import { MINUTE } from "../time.ts";
import { makeOnce } from "./claim.ts";
import type { OnRequestNeeds, RequestOptions, WantedPackage } from "./types.ts";

const DEADLINE_MS = 30 * MINUTE;
const ENTRY = "entry.mjs";
// npm's cache would keep a second copy, in a home folder that a container may not be able to write to.
const NPM_INSTALL = "install --prefix . --cache ../cache --ignore-scripts --no-audit --no-fund --loglevel error";

function whyNpmFailed(error: unknown): string {
  const { code, stderr } = error as { code?: unknown; stderr?: string };
  if (code === "ENOENT") return "npm is not on the PATH";
  const lines = (stderr ?? "").split("\n").map((line) => line.replace(/^npm (error|ERR!)/, "").trim());
  return clip(lines.filter((line) => !line.includes("log of this run")).join(" "), 400).trim() || describeError(error);
}

async function runNpm(
  { env }: OnRequestNeeds,
  cwd: string,
  wanted: WantedPackage,
  signal?: AbortSignal,
): Promise<void> {
  const proxy = proxySettings(env);
  const flags = [...NPM_INSTALL.split(" "), `--${wanted.withOptional ? "include" : "omit"}=optional`];
  try {
    await promisify(execFile)("npm", flags, {
      cwd,
      signal,
      timeout: DEADLINE_MS,
      // There npm is a batch file.
      shell: process.platform === "win32",
      // npm does not know ALL_PROXY.
      env: { ...process.env, ...env, https_proxy: proxy?.httpsProxy, http_proxy: proxy?.httpProxy },
    });
  } catch (error) {
    throw new SetupError(`Cannot install ${wanted.name} ${wanted.version}: ${whyNpmFailed(error)}`);
  }
}

export async function installed(
  needs: OnRequestNeeds,
  wanted: WantedPackage,
  options: RequestOptions,
): Promise<string> {
  const { name, version, beside, withOptional = false } = wanted;
  const dependencies = { [name]: version, ...beside };
  const loose = Object.entries(dependencies).find(([, pinned]) => !/^\d+\.\d+\.\d+(-[\w.-]+)?$/.test(pinned));
  if (loose) throw new TypeError(`${loose[0]} must be asked for at an exact version, not ${loose[1]}`);
  // Machines of different kinds may share the folder.
  const kind = JSON.stringify([dependencies, withOptional, process.platform, process.arch]);
  const mark = createHash("sha256").update(kind).digest("hex").slice(0, 8);
  const target = join(needs.folder, "packages", `${name.replace(/[^\w.-]/g, "_")}-${version}-${mark}`);

  await makeOnce(needs, target, options, async () => {
    needs.report({ doing: `Installing ${name} ${version} into ${needs.folder}` });
    const workshop = `${target}.part`;
    try {
      // The npm of a process that was killed may still be at work in the folder beside this one.
      const cwd = join(workshop, randomUUID());
      await mkdir(cwd, { recursive: true });
      await writeFile(join(cwd, "package.json"), JSON.stringify({ private: true, dependencies }));
      // Node resolves a package's name only from a module that lies beside it.
      const from = JSON.stringify(name);
      const entry = `import * as all from ${from};\nexport * from ${from};\nexport default all.default ?? all;\n`;
      await writeFile(join(cwd, ENTRY), entry);
      await runNpm(needs, cwd, wanted, options.signal);
      await rename(cwd, target);
    } finally {
      await rm(workshop, { recursive: true, force: true, maxRetries: 3 });
    }
  });
  return pathToFileURL(join(target, ENTRY)).href;
}
