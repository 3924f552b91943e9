// Where things lie in a chat's account. Paths are built from our own ids, never from anyone's text.
import { createHash } from "node:crypto";
import type { Fact } from "../store/facts.ts";

export const USER = "chat";
const HOME = `viking://user/${USER}`;

export const PEERS = `${HOME}/peers`;
export const SESSIONS = `${HOME}/sessions`;
export const SKILLS = `${HOME}/skills`;
export const TALK = `${HOME}/memories/talk`;
/** As memory files, documents cost an embedding each and no call to a chat model. */
export const DOCUMENTS = `${HOME}/memories/documents`;
export const BUNDLES = "viking://resources";
/** Where extraction puts what it learns of the group as a whole. */
export const EXTRACTED = ["profile.md", "preferences", "entities", "events"].map((name) => `${HOME}/memories/${name}`);
export const FACT_FOLDERS = [`${HOME}/memories/notes`, ...EXTRACTED.slice(1), PEERS];

const signless = (id: number): string => String(id).replace("-", "n");

export const peerOf = (memberId: number): string => `u${signless(memberId)}`;

export function memberIn(uri: string): number | undefined {
  const id = /^\/u(n?\d+)\//.exec(uri.startsWith(PEERS) ? uri.slice(PEERS.length) : "")?.[1];
  return id ? Number(id.replace("n", "-")) : undefined;
}

/** Deleting an account takes a while, so a chat that was erased starts under a new name. */
export function newAccountName(installationId: string, chatId: number): string {
  return `tg-${installationId}-${signless(chatId)}-${Date.now().toString(36)}`;
}

export function factUri({ id, about, uri }: Fact): string {
  return uri ?? `${about ? `${PEERS}/${peerOf(about.id)}` : HOME}/memories/notes/${id}.md`;
}

export const topicFolder = (threadId: number): string => `${TALK}/t${threadId}`;

export const folderOf = (uri: string): string => uri.slice(0, uri.lastIndexOf("/"));

/** The number that a file of ours is named by, or 0. */
export const numberOf = (uri: string): number => Number(/\/(\d{1,15})\.md$/.exec(uri)?.[1] ?? 0);

export const versionOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);
