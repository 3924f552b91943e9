import { expect, test } from "vitest";
import { asPicture, draw } from "../../../plugins/image/client.ts";
import { PNG, readForm, sendJson, serve, until } from "../../support/helpers.ts";
import { direct, inTopic, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { findings } from "../web/doctor.ts";

const KEY = "sk-operator-image-0001";
const marked = (mark: string) => Buffer.concat([PNG, Buffer.from(mark)]);
const DRAWN = marked("drawn");
const CAT = { prompt: "a cat" };
const EDIT = { prompt: "add a hat", use_reference: true };

async function withImages(config = {}) {
  const api = {
    url: "",
    paid: [],
    takesForms: true,
    downloads: [],
    answer: (response) => sendJson(response, 200, { data: [{ b64_json: DRAWN.toString("base64") }] }),
  };
  api.url = await serve((request, response) => {
    const refuse = (status, message) => sendJson(response, status, { error: { message } });
    const { pathname, searchParams } = new URL(request.url, api.url);
    if (pathname === "/picture") {
      api.downloads.push(request.headers);
      const location = searchParams.get("to");
      return location ? response.writeHead(302, { location }).end() : response.end(DRAWN);
    }
    if (request.headers.authorization !== `Bearer ${KEY}`) return refuse(401, "Incorrect API key provided");
    if (pathname === "/v1/models") return sendJson(response, 200, { data: [] });
    const isEdit = pathname === "/v1/images/edits";
    const isForm = request.headers["content-type"].startsWith("multipart/");
    if (isForm && !api.takesForms) return response.writeHead(415).end("Expected `Content-Type: application/json`");
    if (isEdit && !isForm && api.takesForms) return refuse(400, "Missing required parameter: 'image'");
    const params = isForm ? readForm(request) : JSON.parse(request.body.toString());
    if ("response_format" in params) return refuse(400, "Unknown parameter: 'response_format'");
    if (isForm && !params.image.type.startsWith("image/")) return refuse(400, "unsupported mimetype");
    api.paid.push(params);
    api.answer(response);
  });
  const keys = { IMAGE_GEN_API_BASE: `${api.url}/v1`, IMAGE_GEN_API_KEY: KEY, IMAGE_GEN_MODEL: "painter" };
  return { api, world: await World.start({ ...keys, ...config }) };
}

const photoIn = (world, chat) => until("a photo", () => world.telegram.in(chat).find(({ kind }) => kind === "photo"));

test("a picture is drawn once, reaches its topic and counts against the cap", async () => {
  const { api, world } = await withImages({ GROUP_DAILY_IMAGES: 1 });
  await world.call(A, "generate_image", CAT, { extra: inTopic(30) });

  expect(await photoIn(world, A)).toMatchObject({ thread: 30, file: { bytes: DRAWN } });
  expect(await world.call(A, "generate_image", CAT)).toMatch(/budget.*spent/);
  expect(api.paid).toEqual([{ model: "painter", prompt: "a cat" }]);
});

test("the reference is the attached, replied-to or latest picture of the topic", async () => {
  const { api, world } = await withImages();
  const { telegram } = world;
  const edited = async (extra = {}) => {
    await world.call(A, "generate_image", EDIT, { extra });
    return api.paid.at(-1).image.bytes;
  };
  const first = telegram.say(A, MEMBER, "", telegram.photo(marked("first")));
  telegram.say(A, MEMBER, "", telegram.photo(marked("second")));
  telegram.say(A, MEMBER, "", { ...telegram.photo(marked("elsewhere")), ...inTopic(30) });

  expect(await edited()).toEqual(marked("second"));
  expect(await edited()).toEqual(DRAWN);
  expect(await edited({ reply_to_message: first })).toEqual(marked("first"));
  expect(await edited({ reply_to_message: first, ...telegram.photo(marked("own")) })).toEqual(marked("own"));
  telegram.say(A, MEMBER, "", telegram.photo(marked("newer")));
  expect(await edited()).toEqual(marked("newer"));
  expect(await world.call(B, "generate_image", EDIT)).toMatch(/^Error.*no picture/);
  expect(api.paid).toHaveLength(5);
});

test("a returned URL may be on the service's own origin, and on no other private one", async () => {
  const { api, world } = await withImages();
  let visits = 0;
  const closed = await serve((_, response) => response.end(marked(`visit ${++visits}`)));
  const drawAt = (url: string) => {
    api.answer = (response) => sendJson(response, 200, { data: [{ url }] });
    return world.call(A, "generate_image", CAT);
  };

  expect(await drawAt(closed)).toMatch(/^Error.*private address/);
  expect(await drawAt(`${api.url}/picture?to=${closed}`)).toMatch(/^Error.*private address/);
  expect(await drawAt(`data:image/png;base64,${DRAWN.toString("base64")}`)).toMatch(/was sent/);
  expect(await drawAt(`${api.url}/picture`)).toMatch(/was sent/);
  expect(visits).toBe(0);
  expect(api.downloads.map((headers) => headers.authorization)).toEqual([undefined, undefined]);
});

test.each([
  ["a server fault", (response) => sendJson(response, 502, {}), /502/],
  ["no answer", () => {}, /timed out/],
  ["no picture", (response) => sendJson(response, 200, { data: [] }), /no picture/],
  ["other bytes", (response) => sendJson(response, 200, { data: [{ b64_json: "aGk=" }] }), /not a PNG/],
])("after %s, neither the bot nor the model pays again", async (_, answer, cause) => {
  const { api, world } = await withImages({ IMAGE_GEN_TIMEOUT: 2 });
  api.answer = answer;
  world.model.script = ({ results }) =>
    results.length < 2 ? { calls: [["generate_image", CAT]] } : { text: "Sorry." };
  world.telegram.mention(A, MEMBER, "draw a cat");
  await world.sees(A, "Sorry.");

  expect(world.model.requests.at(-1).results).toEqual([expect.stringMatching(cause), expect.stringMatching(/billed/)]);
  expect(api.paid).toHaveLength(1);
});

test("a refused prompt is explained and not counted", async () => {
  const { api, world } = await withImages({ GROUP_DAILY_IMAGES: 1 });
  const { answer } = api;
  api.answer = (response) => sendJson(response, 400, { error: { message: "Rejected by the safety system" } });
  expect(await world.call(A, "generate_image", CAT)).toMatch(/^Error.*safety system/);
  api.answer = answer;
  expect(await world.call(A, "generate_image", CAT)).toMatch(/was sent/);
});

test("a refused key is reported to the operator", async () => {
  const { world } = await withImages({ IMAGE_GEN_API_KEY: "sk-wrong-0002" });
  expect(await world.call(A, "generate_image", CAT)).toMatch(/^Error.*401/);
  await world.sees(direct(OPERATOR), "Incorrect API key");
});

test.each([
  [{}, "ok"],
  [{ IMAGE_GEN_API_KEY: "sk-wrong-0002" }, "fail"],
  [{ IMAGE_GEN_MODEL: undefined }, "warn"],
])("doctor with %j says %s, and draws nothing", async (config, status) => {
  const { api, world } = await withImages(config);
  expect(await findings(world, "images")).toMatchObject([{ status }]);
  expect(api.paid).toEqual([]);
});

const AS_JSON = { type: "image_url", url: `data:image/png;base64,${PNG.toString("base64")}` };

test("a service that refuses the form gets the edit as JSON", async () => {
  const { api, world } = await withImages();
  api.takesForms = false;
  expect(await world.call(A, "generate_image", EDIT, { extra: world.telegram.photo(PNG) })).toContain("was sent");
  expect(api.paid).toEqual([{ model: "painter", prompt: "add a hat", image: AS_JSON }]);
});

test("xAI gets JSON at once", async () => {
  const bodies = [];
  const fetch = async (_url, { body }) => {
    bodies.push(JSON.parse(body));
    return Response.json({ data: [{ b64_json: DRAWN.toString("base64") }] });
  };
  const job = { prompt: "add a hat", reference: asPicture(PNG, "it") };
  await draw({ baseUrl: "https://api.x.ai/v1", model: "grok", fetch }, undefined, job, new AbortController().signal);
  expect(bodies).toEqual([{ model: "grok", prompt: "add a hat", image: AS_JSON }]);
});
