import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { setting } from "../../src/api/setting.ts";
import { readConfigFile } from "../../src/config/files.ts";
import { SetupError } from "../../src/lib/errors.ts";
import { scratchDir } from "../support/helpers.ts";

function read(text: string, dir = scratchDir()) {
  writeFileSync(join(dir, "config.json"), text);
  return readConfigFile(join(dir, "config.json"));
}

test.each(["[", '{"a":', "[},", "[/*]*/"])("a config file that repeats %s is refused with the line", (opening) => {
  const attempt = () => read(`{\n"A": ${opening.repeat(100_000)}`);
  expect(attempt).toThrow(SetupError);
  expect(attempt).toThrow("line 2: nested more than 100 levels deep");
});

test("a JSON setting nested past the stack is refused, as text or as a value", () => {
  const text = "[".repeat(50_000) + "]".repeat(50_000);
  for (const given of [text, JSON.parse(text)]) {
    expect(setting.json(z.json()).safeParse(given).error.issues).toMatchObject([
      { message: "must not be nested more than 100 levels deep" },
    ]);
  }
});

test("the file and a JSON setting take 100 levels of any kind, and no more", () => {
  const dir = scratchDir();
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 95, maxLength: 105 }), (levels) => {
      const value = { a: levels.reduce((inner, isList) => (isList ? ["]", inner] : { "{": inner }), "[") };
      const text = JSON.stringify(value);
      const fits = levels.length < 100;
      expect(setting.json(z.json()).safeParse(text).success).toBe(fits);
      if (fits) expect(read(text, dir)).toEqual(value);
      else expect(() => read(text, dir)).toThrow("nested more than 100");
    }),
    { numRuns: 50 },
  );
});
