// What the stalls' benchmark adds to the console's data.
import { createWriteStream } from "node:fs";
import { finished } from "node:stream/promises";
import Sqlite from "better-sqlite3";
import { BOT } from "../test/support/telegram.ts";
import { BIG, seed } from "./console-data.ts";
import { sentence } from "./recall-talk.ts";

/** One has written a tenth of the talk, and the other only its first line. */
export const [HEAVY, SILENT] = [77, 30_000];
const HANDLED = 1_000_000;

/** Chinese has the most terms for its length. */
export function chinese(chars: number) {
  let text = "";
  while (text.length < chars) text += sentence().replace(/^w.*/, "") || "。";
  return text.slice(0, chars);
}

/** Nearly the 10 MB that are fetched of a page. */
export const BOOK = Buffer.from(chinese(1_100_000).repeat(3));

export function runSql(path: string, statements: string) {
  const db = new Sqlite(path);
  db.exec(statements);
  db.close();
}

export function seedBusy(path: string) {
  seed(path);
  const now = Date.now();
  const call = { id: "call_1", name: "search_web", arguments: "{}", result: sentence(40) };
  const rounds = JSON.stringify({ rounds: [{ role: "assistant", text: "", calls: [call] }] });
  const numbers = `with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${HANDLED})`;
  runSql(
    path,
    `update messages set sender_id = ${HEAVY}, sender_name = 'Member ${HEAVY}' where id % 10 = 3;
    update messages set role = 'assistant', sender_id = ${BOT.id}, sender_kind = 'bot', asked_by = sender_id,
      details = '${rounds}' where id % 20 = 5 and id < 990000;
    update messages set reply_to = message_id - 7 where id % 10 = 8;
    update messages set sender_id = ${SILENT}, sender_name = 'Silent' where id = 1;
    insert into skald_members values (${BIG}, ${SILENT}, 'user', 'Silent', '', 'silent', 1);
    insert into audit (chat_id, user_id, user_name, what, created_at)
      select chat_id, user_id, user_name, what, created_at from audit;
    ${numbers} insert into usage (chat_id, day, user_id, item, own_key, amount, cached)
      select ${BIG}, date('now', -(32 + n / 1000) || ' days'), 1 + n % 20000, 'tokens', 0, 1000, 0
      from numbers where n < 330000;
    ${numbers} insert into inbox (key, chat_id, thread_id, created_at)
      select 'handled:' || n, ${BIG}, 0, ${now} - 100 * (${HANDLED} - n) from numbers;
    ${numbers} insert into outbox (chat_id, thread_id, turn_id, message_id, created_at)
      select ${BIG}, 0, n, n, ${now} - 100 * (${HANDLED} - n) from numbers;`,
  );
}

/** As Telegram Desktop writes it, with talk from before the bot came. */
export async function writeExport(path: string, count: number) {
  const file = createWriteStream(path);
  file.write('{"type":"private_group","id":5,"messages":[');
  for (let id = 1; id <= count; id++) {
    const from = { from: `Member ${id % 500}`, from_id: `user${1 + (id % 500)}` };
    const message = { id, type: "message", date_unixtime: String(1_600_000_000 + id), ...from, text: sentence() };
    file.write(JSON.stringify(message) + (id < count ? "," : "]}"));
  }
  await finished(file.end());
}
