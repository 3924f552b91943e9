// Which builds of node-llama-cpp this machine can use. Its GPU builds together are several times the size of the rest.
import { existsSync, readdirSync } from "node:fs";
import { SetupError } from "../../lib/errors.ts";
import type { WantedPackage } from "../../lib/on-request/types.ts";

const VERSION = "3.22.3";
/** What it takes on the disk, without a GPU build. */
export const RUNTIME_BYTES = 90e6;

const BUILDS: Record<string, string> = {
  "linux x64": "linux-x64",
  "linux arm64": "linux-arm64",
  "linux arm": "linux-armv7l",
  "linux riscv64": "linux-riscv64",
  "darwin arm64": "mac-arm64-metal",
  "darwin x64": "mac-x64",
  "win32 x64": "win-x64",
  "win32 arm64": "win-arm64",
};

export interface Machine {
  platform: string;
  arch: string;
  /** It serves every maker's cards and, unlike CUDA, needs nothing but their driver. */
  hasVulkan: boolean;
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

export function thisMachine(): Machine {
  const { platform, arch, env } = process;
  if (platform === "win32")
    return { platform, arch, hasVulkan: existsSync(`${env.SystemRoot}\\System32\\vulkan-1.dll`) };
  const hasCard = existsSync("/dev/nvidiactl") || namesIn("/dev/dri").some((name) => name.startsWith("renderD"));
  const drivers = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"].flatMap(namesIn);
  return { platform, arch, hasVulkan: hasCard && drivers.length > 0 };
}

export function runtimeFor({ platform, arch, hasVulkan }: Machine): { wanted: WantedPackage; mayUseGpu: boolean } {
  const own = BUILDS[`${platform} ${arch}`];
  if (!own) throw new SetupError(`LLM_PROVIDER=local has no runtime for ${platform} on ${arch}. Use a model server.`);
  const builds = hasVulkan && /^(linux|win)-x64$/.test(own) ? [own, `${own}-vulkan`] : [own];
  const beside = Object.fromEntries(builds.map((build) => [`@node-llama-cpp/${build}`, VERSION]));
  return {
    wanted: { name: "node-llama-cpp", version: VERSION, beside },
    mayUseGpu: builds.some((build) => /vulkan|metal/.test(build)),
  };
}
