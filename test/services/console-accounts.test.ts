import { expect, test } from "vitest";
import { FakeOAuth } from "../plugins/mcp/fake-oauth.ts";
import { A } from "../support/world.ts";
import { useBrowser } from "./support/browser.ts";
import { asOperator, withConsole } from "./support/console.ts";

useBrowser();

test("the operator signs in to an MCP server by way of another site, and out again", async () => {
  const fake = await FakeOAuth.start("localhost");
  const MCP_SERVERS = JSON.stringify({ desk: { url: fake.url, chats: [A.id] } });
  const world = await withConsole({ MCP_SERVERS, PRIVATE_NETWORK_ALLOWLIST: fake.issuer });
  const operator = await asOperator(world);
  operator.mayVisit(fake.issuer);
  await operator.open("Plugins");
  await operator.sees("Needs sign-in");
  await operator.audit();
  await operator.press("Sign in: MCP desk");
  await operator.follow("Agree");
  await operator.sees("1 tools");
  await operator.role("button", "Sign out: MCP desk").waitFor();
  expect(operator.page.url()).toMatch(/\/#\/plugins$/);
  expect(await world.call(A, "desk__look", {})).toBe("done");

  await operator.press("Sign out: MCP desk");
  await operator.confirm("Sign out");
  await operator.role("button", "Sign in: MCP desk").waitFor();
  expect(fake.refreshTokens.size).toBe(0);
});
