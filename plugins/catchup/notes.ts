// What a summary is made of: lines of talk, and notes on talk that has been summarised.
import { createHash } from "node:crypto";
import { localTime } from "skald-bot/plugin";
import { type Point, pointLine, sizeOf, thinned } from "./points.ts";
import type { Line } from "./talk.ts";

export interface Note {
  /** Each with the key of the stored summary that it is from. */
  points: (Point & { source: string })[];
  firstDate: number;
  lastDate: number;
  members: number[];
  tokens: number;
}

export type Piece = Line | Note;

export const isLine = (piece: Piece): piece is Line => "text" in piece;

export function pointsIn(pieces: Piece[]): Note["points"] {
  return pieces.flatMap((piece) => (isLine(piece) ? [] : piece.points));
}

export function keyOf(pieces: Piece[]): string {
  const hash = createHash("sha256");
  for (const piece of pieces) hash.update(`${isLine(piece) ? piece.text : JSON.stringify(piece.points)}\n`);
  return hash.digest("base64url");
}

/** A note that stands for the pieces. Without points of its own, it has a choice of theirs. */
export function noteOn(pieces: Piece[], tokens: number, points: Note["points"] = pointsIn(pieces)): Note {
  const kept = thinned(points, tokens);
  const dates = pieces.flatMap((piece) => (isLine(piece) ? piece.date : [piece.firstDate, piece.lastDate]));
  return {
    points: kept,
    firstDate: Math.min(...dates),
    lastDate: Math.max(...dates),
    members: [...new Set(pieces.flatMap(({ members }) => members))],
    tokens: sizeOf(kept),
  };
}

/** With the date wherever it changes, by which the model can tell what "tomorrow" was. */
export function inputOf(pieces: Piece[], timezone: string): string[] {
  const days = pieces.map((piece) => localTime(isLine(piece) ? piece.date : piece.firstDate, timezone).date);
  return pieces.flatMap((piece, at) => [
    ...(days[at] === days[at - 1] ? [] : [`[${days[at]}]`]),
    ...(isLine(piece) ? [piece.text] : piece.points.map(pointLine)),
  ]);
}

export function idsIn(pieces: Piece[]): Set<number> {
  return new Set([...pieces.filter(isLine), ...pointsIn(pieces)].flatMap(({ id }) => id ?? []));
}
