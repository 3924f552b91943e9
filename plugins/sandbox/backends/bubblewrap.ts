import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../shell.ts";
import { bash, environment, FOLDERS, type Launch, type Launcher } from "./launcher.ts";

export interface Confinement {
  memoryMb: number;
  processes: number;
  fileMb: number;
  diskMb: number;
  /** Files and folders that must stay out of sight even if they lie below a system folder. */
  hidden: string[];
}

const NOBODY = 65534;
const HOME = "/work";
const SHARED_MEMORY_BYTES = 64 * 2 ** 20;

/** Programs and libraries. `/usr/src` and `/usr/local/etc`, where deployments keep things, are left out. */
const SYSTEM_PATHS = `/bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/include /usr/share
  /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/share
  /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/matplotlibrc`.split(/\s+/);

const NAMESPACES = `--unshare-all --unshare-user --disable-userns --uid 1000 --gid 1000 --cap-drop ALL
  --hostname sandbox --die-with-parent --new-session`.split(/\s+/);

/** Each thread of these libraries would count against the limits on processes and address space. */
const FEW_THREADS = { OPENBLAS_NUM_THREADS: "1", OMP_NUM_THREADS: "1", MALLOC_ARENA_MAX: "2" };

/** Mounts that cover each hidden path wherever it shows: `/lib` and `/usr/lib` are often one folder. */
function covers(hidden: string[], systemPaths: string[]): string[] {
  const real = [...new Set(hidden.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
  const outermost = real.filter((path) => !real.some((other) => path.startsWith(`${other}/`)));
  return systemPaths.flatMap((shownAt) => {
    const source = realpathSync(shownAt);
    const below = outermost.filter((path) => `${path}/`.startsWith(`${source}/`));
    return below.flatMap((path) => {
      const inside = shownAt + path.slice(source.length);
      return statSync(path).isDirectory()
        ? ["--tmpfs", inside, "--remount-ro", inside]
        : ["--ro-bind", "/dev/null", inside];
    });
  });
}

function mounts(folder: string, hidden: string[]): string[] {
  const systemPaths = SYSTEM_PATHS.filter((path) => existsSync(path));
  return [
    systemPaths.flatMap((path) => ["--ro-bind", path, path]),
    covers(hidden, systemPaths),
    ["--bind", join(folder, FOLDERS.work), HOME, "--chdir", HOME],
    ["--bind", join(folder, FOLDERS.tmp), "/tmp"],
    ["--proc", "/proc", "--dev", "/dev", "--size", String(SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"],
    // These two live in memory, where files would pass every limit.
    ["--remount-ro", "/dev", "--remount-ro", "/"],
  ].flat();
}

/** Set inside the user namespace, where the count of processes is the sandbox's own. */
function limits({ memoryMb, processes, fileMb }: Confinement): string {
  const dieFirst = "echo 1000 > /proc/self/oom_score_adj";
  return `ulimit -c 0 -v ${memoryMb * 1024} -u ${processes} -f ${fileMb * 1024} && ${dieFirst} || exit`;
}

/**
 * The limit on processes does not bind root, so root starts bubblewrap as `nobody`. That user cannot enter the data
 * folder, so the sandbox's folder is first mounted on /tmp, for this process alone.
 */
function asNobody(folder: string, argsFor: (folder: string) => string[]): Omit<Launch, "env"> {
  const dropRoot = `setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups`;
  const handOver = `mount --no-mtab --bind ${quote(folder)} /tmp && exec ${dropRoot} "$@"`;
  return { program: "unshare", args: ["--mount", "bash", ...bash(handOver), "bash", "bwrap", ...argsFor("/tmp")] };
}

export function bubblewrap(confinement: Confinement): Launcher {
  const isRoot = process.getuid?.() === 0;
  return {
    owner: isRoot ? NOBODY : undefined,
    quota: confinement,
    leavesStrays: false,
    working: { status: "ok", detail: "code runs locally under bubblewrap" },
    fix:
      "Install bubblewrap 0.8 or later (apt-get install bubblewrap python3) and allow user namespaces, " +
      "as docs/sandbox.md describes, or set SANDBOX_PROVIDER to e2b or shipyard.",
    launch(folder, command) {
      const limited = bash(`${limits(confinement)}\n${command}`);
      const argsFor = (at: string): string[] => [...NAMESPACES, ...mounts(at, confinement.hidden), "bash", ...limited];
      const start = isRoot ? asNobody(folder, argsFor) : { program: "bwrap", args: argsFor(folder) };
      return { ...start, env: { ...environment(HOME, "/tmp"), ...FEW_THREADS } };
    },
  };
}
