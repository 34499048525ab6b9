// The page of `pravo serve` in a real browser, over real applies.
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { pages } from "../docs/markdown.ts";
import { Scratch, scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";
import { findBrowser, launchBrowser } from "../viewer/browser.ts";
import { writeShop } from "../viewer/shop.ts";
import { serve } from "../viewer/support.ts";
import { cards, eventually, fragment, open, section, textOf } from "../viewer/visit.ts";

const MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>";

const thing = (name: string, fields = "") => `$test.#Resource.test_object & {name: "${name}", ${fields}}`;
const NETWORK = `net: vpc: ${thing("vpc")}\nnet: subnet: ${thing("subnet", "value: net.vpc.id")}`;
const web = (size: number) => `web: ${thing("web", `size: ${size}, value: net.subnet.id`)}`;
const ODD = `"<b>odd</b>": ${thing("odd", `value: "${MARKUP}"`)}`;

async function hoverStop(page: Page, index: number) {
  const { x, y, width, height } = (await page.locator(".stop").nth(index).boundingBox())!;
  await page.mouse.move(x + width / 2, y + height / 2);
}

const executable = findBrowser();

describe.skipIf(!executable)("the page", () => {
  const root = new Scratch();
  let browser: Browser;
  let url: string;
  let applies: string[];

  const visit = (address: string) => open(browser, address);

  beforeAll(async () => {
    browser = await launchBrowser(executable);
    const declare = (...parts: string[]) => root.write({ "main.cue": withTestProvider(parts.join("\n")) });
    declare(NETWORK, web(1), `old: ${thing("old")}`);
    await root.ok("init");
    await root.ok("apply --auto-approve --actor first");
    declare(NETWORK, web(2), ODD);
    await root.ok(["apply", "--auto-approve", "--actor", "second", "--reason", MARKUP]);
    const cloud = cloudOf(root);
    cloud.edit(String(cloud.objects().find(({ name }) => name === "vpc")!.id), { value: "by hand" });
    await root.run("drift");
    declare(NETWORK, web(3), ODD, `cache: ${thing("cache")}`);
    await root.ok("plan --out next.plan");
    const served = await serve(root, "next.plan");
    url = served.url;
    applies = (await served.ask("timeline")).runs.map(({ id }) => id);
  });
  afterAll(async () => {
    await browser?.close();
    await root.dispose();
  });

  const untouched = { "net.subnet": "", "net.vpc": "", web: "", '"<b>odd</b>"': "" };

  test("shows the estate at each point as the timeline is dragged", async () => {
    const page = await visit(url);
    await eventually(() => cards(page)).toEqual({ ...untouched, "net.vpc": "drifted" });
    await hoverStop(page, 2);
    await page.mouse.down();
    await hoverStop(page, 1);
    await eventually(() => cards(page)).toEqual({
      ...untouched,
      web: "changed",
      old: "destroyed",
      '"<b>odd</b>"': "created",
    });
    expect((await page.locator(".card .glyph").allTextContents()).sort()).toEqual(["+", "~", "−"]);
    await hoverStop(page, 0);
    await page.mouse.up();
    const created = { "net.subnet": "created", "net.vpc": "created", web: "created", old: "created" };
    await eventually(() => cards(page)).toEqual(created);
    expect(await fragment(page)).toEqual({ at: applies[0] });
    await page.reload();
    await eventually(() => cards(page)).toEqual(created);
  });

  test("compares two points, and copies the command that goes back", async () => {
    const page = await visit(url);
    await page
      .locator(".stop")
      .first()
      .click({ modifiers: ["Shift"] });
    await eventually(section(page, "Changes")).toMatch(/size: +1 -> 2/);
    expect(await section(page, "Changes")()).toContain('"by hand"');
    await eventually(() => cards(page)).toMatchObject({
      old: "removed",
      web: "changed",
      "net.vpc": "drifted",
    });
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      `pravo rollback --to ${applies[0]}`,
    );
  });

  test("shows a resource's attributes, revisions and blame", async () => {
    const page = await visit(url);
    await page.getByRole("button", { name: /^web, test_object/ }).click();
    await eventually(section(page, "Attributes")).toMatch(/size: +2/);
    expect(await section(page, "Revisions")()).toMatch(/changed by second.*r2.*created by first.*r1/s);
    expect(await section(page, "Blame")()).toMatch(/apply by second.*size: 2.*apply by first.*name: "web"/s);
    await page.locator(".revision").last().click();
    await eventually(section(page, "Attributes")).toMatch(/size: +1/);
    await page.goBack();
    await eventually(section(page, "Attributes")).toMatch(/size: +2/);
  });

  test("opens the link that the manual shows", async () => {
    const { blocks } = pages.find(({ path }) => path === "docs/viewer.md")!;
    const link = blocks.find(({ text }) => text.startsWith("#"))!.text.trim();
    const own = scratch({
      "main.cue": 'package main\nimport "pravo.dev/pravo"\nweb: pravo.#Value & {input: _ @tag(n)}',
    });
    for (const command of ["init", "apply -t n=a --auto-approve", "state tag before-upgrade"])
      await own.ok(command);
    for (const n of ["b", "c"]) await own.ok(`apply -t n=${n} --auto-approve`);
    const page = await visit((await serve(own)).url + link);
    await eventually(section(page, "Change")).toMatch(/input: +"a" -> "c"/);
  });

  test("keeps markup in names, values and reasons as text", async () => {
    const page = await visit(`${url}#at=${applies[1]}`);
    await eventually(textOf(page, ".reason")).toBe(MARKUP);
    await page.locator(".card", { hasText: "<b>odd</b>" }).click();
    await eventually(section(page, "Attributes")).toContain(MARKUP);
    expect(await page.locator("body script, body b, body img:not(h1 img)").count()).toBe(0);
  });

  test("draws a saved plan and the state machines", async () => {
    const page = await visit(url);
    await page.getByRole("button", { name: "Saved plan" }).click();
    await eventually(() => cards(page)).toMatchObject({ web: "to change", cache: "to create" });
    await eventually(section(page, "Changes")).toMatch(/size: +2 -> 3/);
    await page.getByRole("button", { name: "States" }).click();
    await eventually(() => page.locator(".card.state").count()).toBe(4);
    await page.getByRole("button", { name: "apply: main.cue", exact: true }).click();
    await eventually(() => fragment(page)).toEqual({ tab: "states", at: applies[1] });
    await page.getByRole("button", { name: "Workflow" }).click();
    await eventually(textOf(page, ".card:has(.now) .name")).toBe("planned");
  });

  test("opens with the whole workflow in sight", async () => {
    const page = await visit(url);
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.getByRole("button", { name: "Workflow" }).click();
    await page.locator(".transition").first().waitFor();
    const frame = (await page.locator(".canvas").boundingBox())!;
    for (const part of await page.locator(".transition, .card.state").all()) {
      const { x, y, width, height } = (await part.boundingBox())!;
      const gaps = [
        x - frame.x,
        y - frame.y,
        frame.x + frame.width - x - width,
        frame.y + frame.height - y - height,
      ];
      expect(Math.min(...gaps), (await part.textContent())!).toBeGreaterThanOrEqual(0);
    }
  });

  test("is refused without the token", async () => {
    const page = await visit(new URL("/", url).href);
    expect(await page.textContent("body")).toContain("Open the whole address");
  });

  test("finds one among thousands by keyboard alone", async () => {
    const shop = scratch();
    const runs = await writeShop(shop.dir, 200);
    const page = await visit((await serve(shop)).url);
    await eventually(textOf(page, ".total")).toBe("2,015 resources");
    expect(await page.locator(".card").count()).toBeLessThan(40);
    await page.keyboard.press("/");
    await page.keyboard.type("us.t42 iam");
    await eventually(textOf(page, ".matches p")).toBe("1 match");
    await page.keyboard.press("Enter");
    await eventually(textOf(page, '.card[aria-current="true"] .name')).toBe("role");
    await page.keyboard.press("ArrowLeft");
    await eventually(() => page.getByRole("slider").getAttribute("aria-valuenow")).toBe("8");
    await page.keyboard.press("t");
    await eventually(() => page.evaluate(() => getComputedStyle(document.body).colorScheme)).toBe("dark");
    expect(await fragment(page)).toEqual({ at: runs[7], select: "tenants.us.t42.role", theme: "dark" });
  });

  test("follows an apply as it runs, and says when the server has stopped", async () => {
    const live = scratch({ "main.cue": withTestProvider(`${NETWORK}\n${web(1)}`) });
    await live.ok("init");
    await live.ok("plan");
    const served = await serve(live);
    const page = await visit(served.url);
    await eventually(textOf(page, "main .empty")).toBe("There are no resources at this point.");

    cloudOf(live).misbehave("subnet", "apply-waits");
    const applying = live.start("apply --auto-approve");
    await eventually(() => cards(page)).toEqual({
      "net.vpc": "created",
      "net.subnet": "in progress",
      web: "waiting",
    });
    await eventually(textOf(page, "aside .status")).toBe("running");
    cloudOf(live).misbehave("subnet", undefined);
    expect((await applying.finish()).code).toBe(0);
    await eventually(() => cards(page)).toEqual({
      "net.vpc": "created",
      "net.subnet": "created",
      web: "created",
    });
    await eventually(textOf(page, "aside .status")).toBe("applied");

    served.running.signal("SIGINT");
    expect((await served.running.done).code).toBe(0);
    await eventually(textOf(page, "main .problem")).toContain("pravo serve has stopped");
  });
});
