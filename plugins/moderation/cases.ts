// What waits for an admin's press. A button carries only a case's token, so no press can change what is decided.
import { randomBytes } from "node:crypto";
import { type Chat, type Erasure, HOUR, isErased, MINUTE } from "skald-bot/plugin";
import type { Measure } from "./standing.ts";
import { changeList, keepOnly } from "./stored.ts";

export const PROPOSAL_MINUTES = 10;
export const SUSPECT_HOURS = 24;
/** A model that a page has misled cannot bury the chat in buttons. */
export const OPEN_PROPOSALS = 10;

export interface Case {
  token: string;
  entryId: number;
  memberId: number;
  at: number;
  /** Missing for a suspect, where the admin chooses. */
  proposed?: Measure;
}

function isOpen({ at, proposed }: Case): boolean {
  return Date.now() - at < (proposed ? PROPOSAL_MINUTES * MINUTE : SUSPECT_HOURS * HOUR);
}

function change<Result>(chat: Chat, revise: (open: Case[]) => Result): Promise<Result> {
  return changeList(chat, "cases", (cases: Case[]) => {
    keepOnly(cases, isOpen);
    return revise(cases);
  });
}

/** Gives its token, or undefined if too many proposals wait. It takes the place of the like for the same message. */
export function openCase(chat: Chat, wanted: Omit<Case, "token" | "at">): Promise<string | undefined> {
  return change(chat, (cases) => {
    keepOnly(
      cases,
      ({ entryId, proposed }) => entryId !== wanted.entryId || proposed?.action !== wanted.proposed?.action,
    );
    if (wanted.proposed && cases.filter(({ proposed }) => proposed).length >= OPEN_PROPOSALS) return undefined;
    const token = randomBytes(12).toString("base64url");
    cases.push({ ...wanted, token, at: Date.now() });
    return token;
  });
}

export function findCase(chat: Chat, token: string): Promise<Case | undefined> {
  return change(chat, (cases) => cases.find((one) => one.token === token));
}

/** True for only one caller, however many processes there are. */
export function closeCase(chat: Chat, token: string): Promise<boolean> {
  return change(chat, (cases) => {
    const index = cases.findIndex((one) => one.token === token);
    return index >= 0 && cases.splice(index, 1).length > 0;
  });
}

export function eraseCases(chat: Chat, erasure: Erasure): Promise<void> {
  return change(chat, (cases) => keepOnly(cases, (one) => !isErased(erasure, one)));
}
