import { readFileSync, writeFileSync } from "node:fs";
import { BUNDLED_PLUGINS } from "../src/app/plugins.ts";
import { exampleFile, jsonSchemaFile, referencePage } from "../src/config/reference.ts";

const PAGE = "docs/configuration.md";

writeFileSync("config/config.example.json", exampleFile(BUNDLED_PLUGINS));
writeFileSync("config/config.schema.json", jsonSchemaFile(BUNDLED_PLUGINS));
writeFileSync(PAGE, referencePage(BUNDLED_PLUGINS, readFileSync(PAGE, "utf8")));
