import { describe } from "vitest";
import { localRig, remoteRig, sandboxContract } from "./contract.ts";
import { FakeE2b } from "./fake-e2b.ts";
import { FakeNeo } from "./fake-neo.ts";
import { FakeShipyard } from "./fake-shipyard.ts";

describe("local, without isolation", () => sandboxContract(() => localRig("none")));
describe("e2b", () => sandboxContract(async () => remoteRig(await FakeE2b.start())));
describe("shipyard", () => sandboxContract(async () => remoteRig(await FakeShipyard.start())));
describe("shipyard_neo", () => sandboxContract(async () => remoteRig(await FakeNeo.start())));
