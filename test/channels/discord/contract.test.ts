import { open } from "../../../src/channels/discord/index.ts";
import { until } from "../../support/helpers.ts";
import { channelContract, GROUP_WORK } from "../contract.ts";
import { ADMIN, BIT, BOT_ROLE, bits, MEMBER, ROOM } from "./fake-discord.ts";
import { accessTo, startDiscord } from "./support.ts";

channelContract(
  "Discord",
  ["edit", "delete", "buttons", ...GROUP_WORK.filter((name) => name !== "blocks")],
  async () => {
    const discord = await startDiscord();
    discord.roles[BOT_ROLE] = bits(BIT.all);
    const newest = () => discord.shown(ROOM).at(-1);
    return {
      channel: open(accessTo(discord)),
      say: (text) => until("a session", () => discord.gateway.isOnline).then(() => discord.say(ROOM, ADMIN, text)),
      shown: () => discord.shown(ROOM),
      press: () => discord.press(newest(), newest().buttons[0], ADMIN),
      group: {
        join: () => discord.say(ROOM, MEMBER, "", { type: 7 }),
        vote: (option) => discord.vote(newest(), MEMBER, option),
        pinned: () => [...discord.pins],
        restricted: () => [...discord.timedOut.keys(), ...discord.banned],
      },
    };
  },
);
