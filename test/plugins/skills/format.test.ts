import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSkill } from "../../../plugins/skills/format.ts";
import { SkillError } from "../../../plugins/skills/texts.ts";

const CLEAN = "---\nname: tides\ndescription: 查潮汐\nsecrets: [TIDE_KEY]\n---\nLook it up.\n---\nThen answer.";
const withFields = (fields: string) => `---\n${fields}\n---\nDo it.`;

test.each([
  `\ufeff${CLEAN}`,
  CLEAN.replaceAll("\n", "\r\n"),
  `\n\n${CLEAN.replace("---", "--- ")}\n\n`,
  CLEAN.replace("tides", '"Tides"').replace("[TIDE_KEY]", "TIDE_KEY\nlicense: MIT"),
  CLEAN.replace("查潮汐", ">\n  查潮汐"),
])("reads %j", async (text) => {
  expect(await parseSkill(text)).toMatchObject({
    name: "tides",
    description: "查潮汐",
    secrets: ["TIDE_KEY"],
    instructions: "Look it up.\n---\nThen answer.",
  });
});

test.each([
  ["Just words", /two lines of ---/],
  [withFields("name: a\ndescription: Use when: asked"), /Line 3.*quote/],
  [withFields("name：a\ndescription：b"), /plain colon/],
  [withFields("name: a\nname: b\ndescription: c"), /Line 3.*once/],
  [withFields("name: ../a\ndescription: b"), /"name: …"/],
  [withFields("name: a"), /"description: …"/],
  [withFields("name: a\ndescription: b\nsecrets: LD_PRELOAD"), /system variable/],
  ["---\nname: a\ndescription: b\n---\n", /no instructions/],
])("refuses %j", async (text, cause) => {
  await expect(parseSkill(text)).rejects.toThrow(cause);
});

test("any front matter gives a name that is safe as a path, or a message", async () => {
  const value = fc.string({ unit: fc.constantFrom(..."aZ字-_./\\:*&[]{}\"' \n\0") });
  await fc.assert(
    fc.asyncProperty(value, value, async (name, description) => {
      const result = await parseSkill(withFields(`name: ${name}\ndescription: ${description}`)).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(SkillError);
      else expect(result.name).toMatch(/^[az字][az字_-]*$/);
    }),
  );
});

test.each(["[", "{", "- ", "? ", "[a: "])("front matter that repeats %j is refused as too deep", async (opening) => {
  const fields = `name: a\ndescription: b\nmore:\n  ${opening.repeat(1900)}`;
  await expect(parseSkill(withFields(fields))).rejects.toThrow("nested more than 100 levels deep");
});

test("front matter may nest 100 levels deep, and brackets in its text are no nesting", async () => {
  const fields = `name: a\ndescription: "${"[".repeat(200)}"\nmore: ${"[".repeat(99)}${"]".repeat(99)}`;
  expect((await parseSkill(withFields(fields))).name).toBe("a");
});

test("front matter copied from a page, with no-break spaces, is read", async () => {
  const skill = await parseSkill("---\nname:\u00a0tides\ndescription:\u00a0High\u00a0water\n---\nSteps.");
  expect(skill).toMatchObject({ name: "tides", description: "High water" });
});
