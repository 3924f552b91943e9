import { execFileSync } from "node:child_process";

/** Tests of the command line run the built executable. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
