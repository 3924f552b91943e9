// The layers of docs/architecture.md, lowest first. A folder imports from earlier rows only, types included.
const ROWS = [
  "lib",
  "api",
  "config",
  "store models channels",
  "agent gateway",
  "outbox",
  "chats",
  "inbox host",
  "router turn admin",
  "handlers commands console",
  "app",
  "cli",
].map((row) => row.split(" "));

/** These see less than all that lies below them. */
const NARROWED = {
  channels: ["lib", "api"],
  agent: ["lib", "api", "models"],
  console: ["lib", "api", "config", "admin"],
};

const PUBLIC_API = "^src/plugin\\.ts$";
const inside = (folders) => `^src/(${folders.join("|")})/`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });
const importsOnly = (name, path, allowed) => forbid(name, { path }, { path: "^(src|plugins)/", pathNot: allowed });

function layerRule(folder, row) {
  const below = NARROWED[folder] ?? ROWS.slice(0, row).flat();
  const namesChannels = ["channels", "app", "cli"].includes(folder);
  const allowed = [folder, ...below].filter((other) => other !== "channels" || namesChannels);
  return importsOnly(`layer-${folder}`, inside([folder]), [
    inside(allowed),
    ...(folder === "app" ? ["^plugins/"] : []),
  ]);
}

module.exports = {
  forbidden: [
    forbid("no-cycle", {}, { circular: true }),
    forbid("unresolved", {}, { couldNotResolve: true, path: "^\\." }),
    forbid("in-no-layer", { path: "^src/", pathNot: [inside(ROWS.flat()), PUBLIC_API] }, {}),
    ...ROWS.flatMap((folders, row) => folders.map((folder) => layerRule(folder, row))),
    importsOnly("public-api", PUBLIC_API, inside(["lib", "api"])),
    importsOnly("channels-apart", "^src/channels/([^/]+)/", [inside(["lib", "api"]), "^src/channels/$1/"]),
    forbid(
      "examples-alone",
      { path: "^examples/" },
      { pathNot: ["^examples/", "^skald-bot/plugin$", "^dist/"], dependencyTypesNot: ["core"] },
    ),
    importsOnly("plugins-apart", "^plugins/([^/]+)/", ["^plugins/$1/", "^plugins/[^/]+/api\\.ts$"]),
  ],
  // It cannot read through TypeScript 7, and without swc would find no import at all.
  options: { parser: "swc", doNotFollow: { path: "node_modules" } },
};
