import { readdirSync, readFileSync } from "node:fs";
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
