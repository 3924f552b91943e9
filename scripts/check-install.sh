#!/usr/bin/env bash
# Installs the last commit outside the checkout, from `npm pack` and from a git URL, and uses it as its users would.
# Usage: check-install.sh [pack] [git]. It needs a package registry, and may compile the SQLite driver.
set -euo pipefail

checkout="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
server=""
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT

# A model that calls the plugin's tool and repeats its result.
cat >"$work/model.mjs" <<'JS'
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const call = { index: 0, id: "call_1", type: "function", function: { name: "greet", arguments: '{"who":"world"}' } };
const server = createServer(async (request, response) => {
  const last = (await json(request)).messages.at(-1);
  const choice =
    last.role === "tool"
      ? { delta: { content: `The tool said: ${last.content}` }, finish_reason: "stop" }
      : { delta: { tool_calls: [call] }, finish_reason: "tool_calls" };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\ndata: [DONE]\n\n`);
}).listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
JS
exec 3< <(exec node "$work/model.mjs")
server=$!
read -r -t 30 port <&3

# It lies outside the installation, as an operator's lone file does. It is valid TypeScript too.
cat >"$work/greeter.mjs" <<'JS'
import { definePlugin, defineTool, z } from "skald-bot/plugin";

export default definePlugin({
  name: "greeter",
  setup: () => ({
    tools: [
      defineTool({
        name: "greet",
        description: "Greets someone.",
        parameters: z.object({ who: z.string() }),
        run: async ({ who }) => `hello ${who.toUpperCase()}`,
      }),
    ],
  }),
});
JS

check_chat() {
  local said
  said="$(echo "Greet the world." | env -i PATH="$PATH" PLUGINS="$work/greeter.mjs" LLM_MODEL=stand-in \
    LLM_API_BASE="http://127.0.0.1:$port/v1" timeout 60 node_modules/.bin/skald chat)"
  [[ "$said" == *"The tool said: hello WORLD"* ]] || { echo "skald chat said: $said" >&2 && exit 1; }
}

check_console() {
  local web=$((20000 + RANDOM % 10000)) bot page=""
  env -i PATH="$PATH" WEB_PANEL_ENABLED=true WEB_PANEL_PORT="$web" timeout 60 node_modules/.bin/skald start >/dev/null &
  bot=$!
  page="$(curl --silent --fail --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$web/")" || true
  kill "$bot" && wait "$bot" || true
  [[ "$page" == *"<title>Skald</title>"* ]] || { echo "the console did not answer" >&2 && exit 1; }
}

check_types() {
  cp "$work/greeter.mjs" greeter.mts
  # Types that had decayed to `any` would let this line pass.
  printf '// @ts-expect-error\ndefinePlugin({ name: 1, setup: () => ({}) });\n' >>greeter.mts
  "$checkout/node_modules/.bin/tsc" --noEmit --strict --module nodenext --target es2023 --types node greeter.mts
}

# Packs a copy, so that the checkout's own dist is left alone.
pack() {
  git clone --quiet "$checkout" "$work/source"
  ln -s "$checkout/node_modules" "$work/source/node_modules"
  (cd "$work/source" && npm pack --silent --pack-destination "$work" >&2)
  echo "$work"/skald-bot-*.tgz
}

[ $# -gt 0 ] || set -- pack git
for way in "$@"; do
  case "$way" in
  pack) package="$(pack)" ;;
  git) package="git+file://$checkout" ;;
  *) echo "Usage: $0 [pack] [git]" >&2 && exit 2 ;;
  esac
  mkdir "$work/$way"
  cd "$work/$way"
  echo '{ "private": true, "allowScripts": { "better-sqlite3": true } }' >package.json
  npm install --no-audit --no-fund --loglevel error "$package"
  echo "ok  $way: installed in $(du -sm node_modules | cut -f1) MB"
  check_console
  echo "ok  $way: it serves the console"
  npm install --no-audit --no-fund --loglevel error @types/node@20
  check_chat
  echo "ok  $way: skald chat answers through an outside plugin"
  check_types
  echo "ok  $way: the plugin API's types resolve"
done
