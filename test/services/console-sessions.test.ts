import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort, scratchDir, until } from "../support/helpers.ts";
import { ADMIN } from "../support/telegram.ts";
import { A, B, runSkald } from "../support/world.ts";
import { eventually, Reader, useBrowser } from "./support/browser.ts";
import { adminLink, asAdmin, asOperator, operatorLink, withConsole } from "./support/console.ts";

const SIGNED_OUT = "Sign in with a link";

useBrowser();

test("a link from the chat signs an admin in once, to their group alone, until they sign out", async () => {
  const world = await withConsole();
  const link = await adminLink(world);
  const admin = await Reader.at(link);
  await admin.isOn("Usage");
  await admin.sees(A.title);
  expect(admin.page.url()).not.toContain("code");
  expect(await admin.role("link", "All groups").count()).toBe(0);

  admin.expects(403);
  await admin.page.goto(link.replace(/#.*/, `#/groups/${B.id}/settings`));
  await admin.sees("This is only for that group's admins");
  await admin.page.goto(link.replace(/#.*/, "#/log"));
  await admin.isOn("No such page");

  const second = await Reader.at(link.replace(/#.*/, ""));
  await second.isOn(SIGNED_OUT);
  second.expects(401);
  await second.page.goto(link);
  await second.sees("This link has been used");
  await second.audit();

  await admin.open("Tools");
  await admin.press("Sign out");
  await admin.isOn(SIGNED_OUT);
  await admin.page.reload();
  await admin.isOn(SIGNED_OUT);
});

test("`skald console` signs the operator in, and an open tab takes a new link, a used one and a cut one", async () => {
  const world = await withConsole();
  const run = runSkald(["console"], world.env(), world.dataDir);
  expect(await run.exit).toBe(0);
  const link = run.stdout.trim();
  const reader = await Reader.at(link);
  await reader.isOn("Overview");

  await reader.page.goto(await adminLink(world));
  await reader.isOn("Usage");
  await reader.sees("Group admin");

  reader.expects(401);
  for (const broken of [link, link.replace(/=.*/, "=")]) {
    await reader.page.goto(broken);
    await reader.sees("This link has been used");
    await reader.press("Go on with the earlier session");
    await reader.isOn("Usage");
  }
});

test("the operator ends an admin's session, and then their own", async () => {
  const world = await withConsole();
  const [operator, admin] = [await asOperator(world), await asAdmin(world)];
  await admin.follow(/Sessions/);
  await admin.sees("This one");
  expect(await admin.role("button", /^End/).count()).toBe(1);

  await operator.follow(/Sessions/);
  await operator.sees(A.title);
  await operator.audit();
  await operator.press(/^End: Admin/);
  await operator.confirm("End");
  await operator.seesNo(A.title);
  admin.expects(401);
  await admin.follow("Tools");
  await admin.isOn(SIGNED_OUT);

  await operator.press(/^End/);
  await operator.confirm("End");
  await operator.isOn(SIGNED_OUT);
});

test("an admin who is demoted can change nothing, and is told why", async () => {
  const world = await withConsole();
  const admin = await asAdmin(world);
  await admin.open("Tools");
  world.telegram.admins.delete(ADMIN.id);
  admin.expects(403);
  await admin.flip("get_current_time");
  await admin.isOn(SIGNED_OUT);
  await admin.sees("This is only for that group's admins");
  expect((await world.ask(A, "the time?")).tools).toContain("get_current_time");
});

function keep(child) {
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  return child;
}

async function startNginx(port: number, location: string) {
  const folder = scratchDir();
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${paths.join(" ")} server { listen 127.0.0.1:${port}; ${location} } }`,
  );
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  keep(spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { env, stdio: "ignore" }));
  await until("nginx", () => fetch(`http://127.0.0.1:${port}/`).catch(() => {}));
}

test.each([
  ["takes the sub-path off", "/"],
  ["passes it on", ""],
])("it works under a sub-path of an nginx that sets no header and %s", async (_, slash) => {
  const port = await freePort();
  const base = `http://127.0.0.1:${port}/tools/skald`;
  const world = await withConsole({ WEB_PANEL_PUBLIC_BASE_URL: base });
  await startNginx(
    port,
    `location /tools/skald/ { proxy_pass http://127.0.0.1:${world.env().WEB_PANEL_PORT}${slash}; }`,
  );
  await world.ask(A, "hello");
  const operator = await Reader.at(await operatorLink(world));
  await operator.page.goto(base);
  await operator.isOn("Overview");
  expect(operator.page.url()).toBe(`${base}/`);

  await operator.open("Chat");
  await operator.role("textbox", "Message").fill("through the proxy");
  await operator.press("Send");
  await operator.sees("Answer 1.");

  await operator.page.goto(`${base}/#/groups/${A.id}/data/memory/documents`);
  await operator.upload("Upload a document", "rules.md", "A guest pays 17 crowns.");
  await operator.role("button", /^Delete: rules/).waitFor();
  operator.expects(413, 502);
  await operator.upload("Upload a document", "long.md", "word ".repeat(300_000));
  await operator.sees("raise client_max_body_size");
  await world.stop();
  await operator.follow("Tools");
  await operator.sees("answered with HTTP 502");
});

test("the demo starts, and both of its links lead to made-up data", async () => {
  const env = { PATH: process.env.PATH };
  const demo = keep(spawn(process.execPath, ["--import", "tsx", "test/demo/index.ts"], { env }));
  let output = "";
  for (const stream of [demo.stdout, demo.stderr]) stream.on("data", (data) => (output += data));
  await until("the links", () => demo.exitCode !== null || /Group admin: .*\n/.test(output), 120);
  expect(output).toContain("made-up data");
  const [operatorUrl, adminUrl] = output.match(/http\S+/g);

  const operator = await Reader.at(operatorUrl);
  await operator.sees("One group is waiting");
  await operator.role("link", "[Demo] 读书会").waitFor();
  await operator.audit();
  const admin = await Reader.at(adminUrl);
  await admin.sees("[Demo] Rowing club");
  await admin.sees("Demo member 1");
  await eventually(() => admin.role("img", /by day/).count()).toBe(3);
  await admin.open("Turns");
  await admin.follow("Next");
  await admin.role("link", "Previous").waitFor();
});
