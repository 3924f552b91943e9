// Real matplotlib under real bubblewrap. Needs Debian's python3-matplotlib and fonts-noto-cjk.
import { expect, test } from "vitest";
import { python } from "../plugins/sandbox/contract.ts";
import { A, World } from "../support/world.ts";

/** Every missing character is drawn as the same box, so two titles look alike unless they are really drawn. */
const chart = (choice: string, titles: string[]) => `import matplotlib.pyplot as plt
${choice}
for n, title in enumerate(${JSON.stringify(titles)}):
    plt.title(title)
    plt.savefig(f"out/{n}.png")`;

test.each([
  ["no font", ""],
  ["a font that is not there", 'plt.rcParams["font.sans-serif"] = ["SimHei"]'],
  ["a style and a family", 'plt.style.use("default"); plt.rcParams["font.family"] = "serif"'],
])("Chinese labels are drawn when the code chooses %s", async (_, choice) => {
  const world = await World.start({ SANDBOX_PROVIDER: "local" });
  expect(await python(world, chart(choice, ["销售额", "降雨量"]))).toMatch(/^Exit code 0.*No output\.$/s);
  const photos = world.telegram.in(A).filter(({ kind }) => kind === "photo");
  expect(new Set(photos.map(({ file }) => file.bytes.toString("hex"))).size).toBe(2);
});

test("the model is told of characters that no font has", async () => {
  const world = await World.start({ SANDBOX_PROVIDER: "local" });
  expect(await python(world, chart("", ["\u{10fffd}"]))).toMatch(/as boxes.*English/);
  expect(await python(world, chart("", ["万元 $x^2$"]))).toMatch(/as boxes.*no \$/);
});
