import { choosesSilence } from "skald-bot/plugin";
import { expect, test } from "vitest";

test.each([
  ["**PASS**", true],
  ["(pass).", true],
  ["I have nothing to add. PASS", true],
  ["PASS：没什么可说的", true],
  ["PASSWORD managers help.", false],
  ["Take the BYPASS.", false],
  ["Pass the salt.", false],
])("%s chooses silence: %s", (answer, isSilent) => {
  expect(choosesSilence(answer, "PASS")).toBe(isSilent);
});
