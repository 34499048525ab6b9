// Opens the page in a test, and reads what it shows.
import type { Browser, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const PATIENCE = 60_000;
export const eventually = <Value>(look: () => Promise<Value>) => expect.poll(look, { timeout: PATIENCE });

/** The mark of each resource in view, as a screen reader is told it. */
export async function cards(page: Page) {
  const labels = await page
    .locator(".card.resource")
    .evaluateAll((all) => all.map((card) => card.ariaLabel!));
  return Object.fromEntries(
    labels.map((label) => label.split(", ")).map(([name, , mark = ""]) => [name, mark]),
  );
}

export const textOf = (page: Page, selector: string) => async () =>
  (await page.locator(selector).allTextContents()).join("\n");
export const section = (page: Page, title: string) => textOf(page, `section[aria-label="${title}"]`);
export const fragment = (page: Page) =>
  page.evaluate(() => Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

/** Fails the test on a script error, a dialog, a breach of the policy or a request to another origin. */
export async function open(browser: Browser, address: string) {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  page.setDefaultTimeout(PATIENCE);
  const trouble: string[] = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("dialog", (dialog) => trouble.push(dialog.message()));
  page.on(
    "console",
    (message) => /Content Security|Trusted/.test(message.text()) && trouble.push(message.text()),
  );
  page.on(
    "request",
    (request) => request.url().startsWith(new URL(address).origin) || trouble.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  });
  await page.goto(address);
  return page;
}
