import { open } from "../../../src/channels/qq/index.ts";
import { PNG } from "../../support/helpers.ts";
import { channelContract } from "../contract.ts";
import { ADMIN, MEMBER } from "./onebot.ts";
import { accessTo, CLUB, onebot } from "./support.ts";

const CAPABILITIES = ["delete", "react", "pin", "restrict", "members", "mayWrite", "voice"];

for (const flavour of ["napcat", "llonebot", "lagrange"]) {
  channelContract(`QQ on ${flavour}`, CAPABILITIES, async () => {
    const qq = await onebot({ flavour, asStrings: flavour === "llonebot" });
    return {
      channel: open(accessTo(qq)),
      say: (text) => qq.say(CLUB, ADMIN, text),
      shown: () => qq.shown(CLUB),
      sendableFile: flavour === "lagrange" ? PNG : undefined,
      group: {
        join: () => qq.join(CLUB, MEMBER),
        pinned: () => qq.in(CLUB).flatMap(({ id, time, pinned }) => (pinned ? `${id}:${time}` : [])),
        restricted: () => [...qq.mutes.keys(), ...qq.banned].map(String),
        bansForGood: true,
      },
    };
  });
}
