// Debian's Chromium, as a reader of the console who minds every error that a page logs.
import { execFileSync } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { AxeBuilder } from "@axe-core/playwright";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

const PATIENCE = 20_000;

export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true };

let browser: Browser;

export function useBrowser() {
  beforeAll(async () => {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    // Playwright itself switches off the rest of what Chromium would fetch in the background.
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());
}

type Name = string | RegExp;

export function eventually<Value>(read: () => Value | Promise<Value>) {
  return expect.poll(read, { timeout: PATIENCE, interval: 25 });
}

export class Reader {
  readonly #errors: string[] = [];
  readonly #expected: RegExp[] = [];

  constructor(
    readonly page: Page,
    origin: string,
  ) {
    page.on("pageerror", (error) => this.#errors.push(String(error.stack)));
    page.on("console", (line) => line.type() === "error" && this.#errors.push(`${line.text()} ${line.location().url}`));
    page.on("request", (request) => request.url().startsWith(origin) || this.#errors.push(`sent ${request.url()}`));
  }

  /** In a browser profile of its own. The test fails if the page logs an error or asks another origin for anything. */
  static async at(url: string, options = {}) {
    const context = await browser.newContext({ locale: "en-GB", reducedMotion: "reduce", ...options });
    context.setDefaultTimeout(PATIENCE);
    const reader = new Reader(await context.newPage(), `${new URL(url).origin}/`);
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") console.log(await reader.page.locator("body").ariaSnapshot());
      await context.close();
      expect(reader.#errors.filter((error) => !reader.#expected.some((one) => one.test(error)))).toEqual([]);
    });
    await reader.page.goto(url);
    await reader.page.getByRole("heading", { level: 1 }).waitFor();
    return reader;
  }

  /** For the failed requests that a test brings about. */
  expects(...failures: (number | string)[]) {
    this.#expected.push(...failures.map((failure) => new RegExp(`^Failed to load resource: .*\\b${failure}\\b`)));
  }

  /** For another site that a test sends the reader to. */
  mayVisit(origin: string) {
    this.#expected.push(new RegExp(`^sent ${origin}/`));
  }

  role(role, name?: Name, within: Page | Locator = this.page) {
    return within.getByRole(role, { name, exact: true });
  }

  field(name: Name) {
    return this.page.getByLabel(name, { exact: true });
  }

  get dialog() {
    return this.role("dialog").or(this.role("alertdialog"));
  }

  press(name: Name) {
    return this.role("button", name).click();
  }

  follow(name: Name) {
    return this.role("link", name).click();
  }

  /** Follows a link of the menu, to the page of that title. */
  async open(title: string) {
    await this.role("link", title, this.role("navigation", /^(Menu|菜单)$/)).click();
    await this.isOn(title);
  }

  async isOn(title: string) {
    await this.page.getByRole("heading", { level: 1, name: title, exact: true }).waitFor();
    await this.role("status", /^(Loading|加载中)…$/).waitFor({ state: "detached" });
  }

  async confirm(verb: string) {
    await this.role("button", verb, this.role("alertdialog")).click();
    await this.role("alertdialog").waitFor({ state: "detached" });
  }

  /** Types into a setting that is saved by itself, and saves it. */
  async save(label: string, value: string) {
    await this.field(label).fill(value);
    await this.press(`Save: ${label}`);
  }

  /** A switch's input is hidden under its drawing, where a finger does not press. */
  flip(name: Name) {
    return this.role("switch", name).locator("..").click();
  }

  isSwitched(name: Name, on: boolean) {
    return this.role("switch", name)
      .and(this.page.locator(`${on ? ":checked" : ":not(:checked)"}[aria-checked=${on}]`))
      .waitFor({ state: "attached" });
  }

  sees(text: Name) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  seesNo(text: Name) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor({ state: "detached" });
  }

  isFocused(target: Locator) {
    return target.and(this.page.locator(":focus")).waitFor({ state: "attached" });
  }

  async upload(button: string, name: string, content: string | Buffer) {
    const [chooser] = await Promise.all([
      this.page.waitForEvent("filechooser"),
      this.role("button", button).and(this.page.locator("button")).click(),
    ]);
    await chooser.setFiles({ name, mimeType: "", buffer: Buffer.from(content) });
  }

  async download(link: Locator) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), link.click()]);
    return { name: file.suggestedFilename(), bytes: await buffer(await file.createReadStream()) };
  }

  async #axe(colorScheme: "light" | "dark", rules?: string[]) {
    await this.page.emulateMedia({ colorScheme });
    await this.page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    // A colour that is on its way has no contrast to judge.
    await this.page.evaluate(
      "document.getAnimations().forEach((one) => one.effect.getTiming().iterations === Infinity || one.finish())",
    );
    const axe = new AxeBuilder({ page: this.page }).setLegacyMode().options({ resultTypes: ["violations"] });
    const { violations } = await (rules ? axe.withRules(rules) : axe).analyze();
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${colorScheme} ${id}: ${node.html} ${node.failureSummary}`));
  }

  /** What is on show has no serious finding by axe. The themes differ only in their colours. */
  async audit() {
    const findings = [
      ...(await this.#axe("dark", ["color-contrast", "link-in-text-block"])),
      ...(await this.#axe("light")),
    ];
    expect.soft(findings, this.page.url()).toEqual([]);
  }

  async fitsItsWidth() {
    const over = await this.page.evaluate(
      "document.documentElement.scrollWidth - document.documentElement.clientWidth",
    );
    expect.soft(over, `pixels too wide at ${this.page.url()}`).toBe(0);
  }
}
