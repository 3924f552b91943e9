// A vote names no chat, and may come before its poll's send is recorded. So votes go by the platform's id alone.
import { sql } from "kysely";
import type { Poll, PollDraft, PollNews, PollTally } from "../api/group.ts";
import { BLANK } from "./history-deletion.ts";
import { deleteInSteps } from "./steps.ts";
import type { Db, Tables } from "./tables.ts";

/** The row of a poll's totals, among those of its voters. */
const TOTALS = 0;

/** The platform's totals, unless a vote is newer and the poll still open. */
function tallyOf(rows: Tables["skald_votes"][], options: string[]): PollTally & Pick<Poll, "chosenBy"> {
  const votes = rows.flatMap(({ voter_id: id, voter_name: name, body }) =>
    id === TOTALS ? [] : { voter: { id, name }, choice: JSON.parse(body) as number[] },
  );
  const chosenBy = options.map((_, option) =>
    votes.flatMap(({ voter, choice }) => (choice.includes(option) ? voter : [])),
  );
  const totals = rows.find(({ voter_id }) => voter_id === TOTALS);
  if (totals && (totals.closed || rows.every(({ at }) => at <= totals.at)))
    return { ...JSON.parse(totals.body), chosenBy };
  const voters = votes.filter(({ choice }) => choice.length).length;
  return { counts: chosenBy.map(({ length }) => length), voters, closed: false, chosenBy };
}

export class PollStore {
  constructor(private readonly db: Db) {}

  async add(chatId: number, entryId: number, draft: PollDraft): Promise<void> {
    await this.db
      .insertInto("skald_polls")
      .values({ entry_id: entryId, chat_id: chatId, body: JSON.stringify(draft) })
      .execute();
  }

  async setPosted(entryId: number, ref: string): Promise<void> {
    await this.db.updateTable("skald_polls").set({ ref }).where("entry_id", "=", entryId).execute();
  }

  /** Each replaces the last of its kind, so a redelivery changes nothing. Final totals stay. */
  async record(news: PollNews[]): Promise<void> {
    const at = Date.now();
    for (const { pollId: ref, ...fact } of news) {
      const row =
        "voter" in fact
          ? ({
              voter_id: fact.voter.id,
              voter_name: fact.voter.name,
              body: JSON.stringify(fact.choice),
              closed: 0,
            } as const)
          : ({ voter_id: TOTALS, voter_name: "", body: JSON.stringify(fact), closed: fact.closed ? 1 : 0 } as const);
      await this.db
        .insertInto("skald_votes")
        .values({ ref, at, ...row })
        .onConflict((conflict) =>
          conflict
            .columns(["ref", "voter_id"])
            .doUpdateSet({ at, ...row })
            .where("skald_votes.closed", "=", 0),
        )
        .execute();
    }
  }

  async get(chatId: number, id: number): Promise<Poll | undefined> {
    const poll = await this.db
      .selectFrom("skald_polls")
      .innerJoin("messages", "messages.id", "skald_polls.entry_id")
      .select(["ref", "body", "message_id"])
      .where("skald_polls.chat_id", "=", chatId)
      .where("entry_id", "=", id)
      .where("text", "!=", BLANK.text)
      .executeTakeFirst();
    if (!poll) return undefined;
    const draft: PollDraft = JSON.parse(poll.body);
    const rows = await this.db
      .selectFrom("skald_votes")
      .selectAll()
      .where("ref", "=", poll.ref ?? "")
      .orderBy("at")
      .execute();
    return { id, messageId: poll.message_id ?? undefined, ...draft, ...tallyOf(rows, draft.options) };
  }

  /** Removes a member's votes, and the polls whose entries have left the history. */
  async erase(chatId: number, memberId: number | undefined): Promise<void> {
    const own = this.db.selectFrom("skald_polls").where("skald_polls.chat_id", "=", chatId);
    const orphans = own.leftJoin("messages", "messages.id", "skald_polls.entry_id").where("messages.id", "is", null);
    const votes = this.db.deleteFrom("skald_votes");
    if (memberId) await votes.where("voter_id", "=", memberId).where("ref", "in", own.select("ref")).execute();
    await votes.where("ref", "in", orphans.select("ref")).execute();
    await this.db.deleteFrom("skald_polls").where("entry_id", "in", orphans.select("entry_id")).execute();
  }

  /** Drops the votes that no poll has claimed. */
  async prune(before: number): Promise<void> {
    const known = this.db.selectFrom("skald_polls").select("ref").where("ref", "is not", null);
    await deleteInSteps(this.db, { table: "skald_votes", by: ["ref"] }, sql`at < ${before} and ref not in ${known}`);
  }
}
