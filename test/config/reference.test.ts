import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUNDLED_PLUGINS } from "../../src/app/plugins.ts";
import { parseConfig, readSources } from "../../src/config/load.ts";
import { exampleFile, jsonSchemaFile, referencePage } from "../../src/config/reference.ts";
import { scratchDir } from "../support/helpers.ts";

const STALE = "out of step with the schema: run `npm run generate`";
const read = (path: string) => readFileSync(path, "utf8");

function configIn(text: string) {
  const cwd = scratchDir();
  writeFileSync(join(cwd, "config.json"), text);
  return parseConfig(readSources({ cwd, env: {}, file: "config.json" }), BUNDLED_PLUGINS).wanted;
}

test("the example file is up to date", () => {
  expect(read("config/config.example.json"), STALE).toBe(exampleFile(BUNDLED_PLUGINS));
});

test("the JSON Schema is up to date", () => {
  expect(JSON.parse(read("config/config.schema.json")), STALE).toEqual(JSON.parse(jsonSchemaFile(BUNDLED_PLUGINS)));
});

test("the reference page is up to date", () => {
  // The formatter pads the tables.
  const unpadded = (page: string) => page.replace(/ +/g, " ").replace(/ ?-{3,} ?/g, "---");
  const page = read("docs/configuration.md");
  expect(unpadded(page), STALE).toBe(unpadded(referencePage(BUNDLED_PLUGINS, page)));
});

test("the example gives the defaults, as it is and with every key uncommented", () => {
  const example = exampleFile(BUNDLED_PLUGINS);
  expect(configIn(example)).toEqual(configIn("{}"));
  expect(configIn(example.replace(/\/\/ (?="[A-Z\d_]+":)/g, ""))).toEqual(configIn("{}"));
});

test("every key is described", () => {
  const { properties } = JSON.parse(jsonSchemaFile(BUNDLED_PLUGINS));
  expect(properties).toHaveProperty("LLM_MODEL");
  expect(Object.keys(properties).filter((key) => !properties[key].description)).toEqual([]);
});
