import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

test("a bundled CommonJS package that is loaded lazily is taken by its default export, which is all it has", () => {
  const chunks = readdirSync("dist")
    .filter((name) => name.endsWith(".js"))
    .map((name) => ({ name, code: readFileSync(`dist/${name}`, "utf8") }));
  const commonJs = chunks.filter(({ code }) => /export default require_\w+\(\)/.test(code));
  const uses = commonJs.flatMap(({ name }) =>
    chunks.flatMap(({ code }) => code.split(`import("./${name}")`).slice(0, -1)),
  );
  expect(uses.length).toBeGreaterThan(0);
  expect(uses.map((before) => before.slice(-40)).filter((use) => !use.includes("{default:"))).toEqual([]);
});

test("the plugin API's types lead only to packages that are installed with it", () => {
  const { dependencies, exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const [files, packages] = [new Set([join(exports["./plugin"].types)]), new Set<string>()];
  for (const file of files)
    for (const [, name] of readFileSync(file, "utf8").matchAll(/(?:^(?:import|export|\}) .*from |import\()"([^"]+)"/gm))
      if (name.startsWith(".")) files.add(join(dirname(file), name.replace(/\.[jt]s$/, ".d.ts")));
      else packages.add(name);
  expect(packages).toContain("zod");
  expect([...packages].filter((name) => !name.startsWith("node:") && !(name in dependencies))).toEqual([]);
});
