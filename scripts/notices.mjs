// The licences of the packages in a bundle, which must go wherever it goes.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && /^(licen[sc]e|notice|copying)/i.test(file.name),
  );
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file.name), "utf8"))];
}

export function writeNotices({ inputs }, path) {
  const folders = Object.keys(inputs).flatMap((input) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => noticeOf(folder).join("\n\n"));
  writeFileSync(path, notices.join(`\n\n${"=".repeat(80)}\n\n`));
}
