// The page of `pravo serve` in a real browser, as someone uses it to find a bad change and take it back.
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openState, type OpenedState } from "../../src/state/open.ts";
import { apply, transact } from "../state/facts.ts";
import { Scratch, scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";
import { machineEnv, Minio, minioProgram, stateSetting } from "../support/minio.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";
import { findBrowser, launchBrowser } from "../viewer/browser.ts";
import { writeShop } from "../viewer/shop.ts";
import { serve } from "../viewer/support.ts";
import { cards, eventually, fragment, open, section, textOf } from "../viewer/visit.ts";

const executable = findBrowser();
const minioPath = await minioProgram();
const INITIALISED = await initialisedFiles();
const APPLY = "apply --auto-approve";

const thing = (name: string, fields = "") => `$test.#Resource.test_object & {name: "${name}", ${fields}}`;
const values = (body: string) => `package main\nimport "pravo.dev/pravo"\n${body}\n`;
const heading = (page: Page) => textOf(page, "aside header");
const commands = (page: Page) => () => page.locator(".command code").allTextContents();

/** A root whose log is written directly, since it takes hundreds of runs. */
async function withLog(write: (store: OpenedState) => Promise<unknown>): Promise<Scratch> {
  const root = scratch({ "main.cue": "package main\n" });
  const store = await openState({ path: root.path("pravo.state") }, { env: {} });
  await write(store);
  await store.close();
  return root;
}

/** The pairs of parts that cover one another, and the parts that leave the window. */
function overlaps(page: Page): Promise<string[]> {
  const parts =
    "h1, .tabs button, .search input, .buttons, .legend > *, .caption, .canvas, aside, .controls > *, .label, .stop .counts";
  return page.locator(parts).evaluateAll((all) => {
    const boxes = all.map((part) => ({
      name: `${part.className} ${part.textContent.slice(0, 20)}`,
      box: part.getBoundingClientRect(),
    }));
    return boxes.flatMap(({ name, box: a }, index) => [
      ...(a.left < 0 || a.right > innerWidth || a.bottom > innerHeight ? [`${name} leaves the window`] : []),
      ...boxes
        .slice(index + 1)
        .filter(
          ({ box: b }) =>
            Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 0.5,
        )
        .map((other) => `${name} covers ${other.name}`),
    ]);
  });
}

describe.skipIf(!executable)("the page in an incident", () => {
  let browser: Browser;
  const visit = (address: string) => open(browser, address);
  beforeAll(async () => void (browser = await launchBrowser(executable)));
  afterAll(() => browser?.close());

  describe("over three releases, a rename and some drift", () => {
    const root = new Scratch();
    let url: string;
    let ids: string[];

    beforeAll(async () => {
      const declare = (size: number, store = `db: ${thing("db", `size: ${size}`)}`) => {
        const services = `svc: web: ${thing("web", `size: ${size}`)}
svc: api: ${thing("api", `value: "\\(svc.web.size)"`)}
dns: ${thing("dns")}
queue: ${thing("queue")}`;
        root.write({ "main.cue": withTestProvider(`${services}\n${store}`) });
      };
      declare(1);
      await root.ok("init");
      for (const size of [1, 2, 3]) {
        declare(size);
        await root.ok(`${APPLY} --actor release${size}`);
      }
      declare(3, `store: ${thing("db", 'size: 3, $from: "db"')}`);
      await root.ok(APPLY);
      const cloud = cloudOf(root);
      const idOf = (wanted: string) => String(cloud.objects().find(({ name }) => name === wanted)!.id);
      cloud.edit(idOf("dns"), { value: "by hand" });
      cloud.remove(idOf("queue"));
      await root.run("drift");
      const served = await serve(root);
      url = served.url;
      ids = (await served.ask("timeline")).runs.map(({ id }) => id);
    });
    afterAll(() => root.dispose());

    test("a point inside an apply belongs to that apply", async () => {
      const page = await visit(`${url}#at=svc.web@r3`);
      await eventually(heading(page)).toMatch(new RegExp(`release3.*${ids[2]}`));
      expect(await commands(page)()).toEqual([`pravo rollback --to ${ids[2]}`, `pravo revert ${ids[2]}`]);
      expect(await page.getByRole("slider").getAttribute("aria-valuenow")).toBe("3");
      expect(await textOf(page, ".prose")()).toContain("is inside the transaction");
      await eventually(() => cards(page)).toMatchObject({ "svc.web": "changed", "svc.api": "" });

      await page.goto(`${url}#from=svc.web@r2`);
      await eventually(commands(page)).toEqual([`pravo rollback --to ${ids[1]}`]);
    });

    test("times have seconds", async () => {
      const page = await visit(`${url}#select=svc.web`);
      await eventually(textOf(page, ".revision time")).toMatch(/\d:\d\d:\d\d/);
      expect(await textOf(page, ".label")()).toMatch(/\d:\d\d:\d\d/);
    });

    test("a renamed resource is followed both ways", async () => {
      const page = await visit(`${url}#select=store`);
      await page.locator(".revision").last().click();
      await eventually(section(page, "Attributes")).toMatch(/size: +1/);
      expect(await page.locator(".revision").count()).toBe(4);
      await page.getByRole("button", { name: "Now" }).click();
      await eventually(textOf(page, '.card[aria-current="true"] .name')).toBe("store");

      await page.goto(`${url}#select=store&at=${ids[1]}`);
      await eventually(section(page, "Change")).toMatch(/size: +1 -> 2/);
      await eventually(textOf(page, '.card[aria-current="true"] .name')).toBe("db");

      await page.goto(`${url}#from=${ids[2]}&at=${ids[3]}`);
      await eventually(() => cards(page)).toEqual({
        "svc.web": "",
        "svc.api": "",
        dns: "",
        queue: "",
        store: "moved",
      });
    });

    test("a search for drift finds what is gone too", async () => {
      const page = await visit(`${url}#search=is:drifted`);
      await eventually(textOf(page, ".matches .name")).toBe("dns\nqueue");
      await page.getByRole("searchbox").fill("is:gone");
      await eventually(textOf(page, ".matches .name")).toBe("queue");
    });

    test("a link to a group opens it, and shows what changed in it", async () => {
      const page = await visit(`${url}#select=svc&shut=svc.*&at=${ids[1]}`);
      await eventually(textOf(page, ".difference .name")).toBe("svc.web\nsvc.api");
      await eventually(textOf(page, ".card.resource:not(.dim) .name")).toMatch(/^(web\napi|api\nweb)$/);
      expect(await heading(page)()).not.toContain("not in state");
      await page.locator('.card[aria-current="true"]').click();
      await eventually(() => fragment(page)).not.toHaveProperty("select");
    });
  });

  test("opens on the last change, however many runs have changed nothing since", async () => {
    const root = await withLog(async (store) => {
      for (const size of [1, 2]) await apply(store, { web: { size } });
      await Promise.all(
        Array.from({ length: 450 }, (_, index) => transact(store, index % 2 ? "plan" : "apply", () => [])),
      );
    });
    const page = await visit((await serve(root)).url);
    await eventually(section(page, "Changes")).toMatch(/size: +1 -> 2/);
    expect(await page.locator(".stop").count()).toBe(2);
    expect(await page.getByText("Load earlier runs").count()).toBe(0);
    await page.getByLabel("Runs with no change").check();
    await page.getByText("Load earlier runs").click();
    await eventually(() => page.locator(".stop").count()).toBeGreaterThan(400);
  });

  test("a link reaches a change from before the timeline's start", async () => {
    const ids: string[] = [];
    const root = await withLog(async (store) => {
      for (let size = 1; size <= 205; size++) ids.push(await apply(store, { web: { size } }));
      await transact(store, "plan", () => []);
    });
    const page = await visit(`${(await serve(root)).url}#at=web@r2`);
    await eventually(heading(page)).toContain(ids[1]);
    expect(await page.locator(".stop").count()).toBe(200);
    await page.getByText("Load earlier runs").click();
    await eventually(() => page.locator(".stop").count()).toBe(205);
  });

  test("a saved plan says who made it, all that it destroys and why, and that it is stale", async () => {
    const names = Array.from({ length: 70 }, (_, index) => `old${index}`);
    const disk = (zone: string) => `disk: pravo.#Value & {triggers_replace: "${zone}"}`;
    const olds = names.map((name) => `${name}: pravo.#Value & {input: 1}`).join("\n");
    const root = scratch({ ...INITIALISED, "main.cue": values(`${disk("a")}\n${olds}`) });
    await root.ok(APPLY);
    root.write({ "main.cue": values(disk("b")) });
    await root.ok(["plan", "--out", "next.plan", "--actor", "ana", "--reason", "Tidy up"]);
    const page = await visit((await serve(root, "next.plan")).link);
    await eventually(heading(page)).toMatch(/next\.plan.*Tidy up.*ana/);
    expect((await page.locator(".difference .name").allTextContents()).sort()).toEqual(
      ["disk", ...names].sort(),
    );
    expect(await page.locator(".why", { hasText: "removed from the specification" }).count()).toBe(70);
    await page.locator(".difference > button", { hasText: "disk" }).click();
    await eventually(section(page, "Change")).toContain("cannot change triggers_replace in place");
    expect(await heading(page)()).not.toContain("no longer");
    await root.ok(APPLY);
    await eventually(heading(page)).toMatch(/disk.*can no longer be applied/);
  });

  test("a plan labels an edit, a repair of drift and the undoing of a rollback", async () => {
    const declare = (web: number, api: number) =>
      withTestProvider(
        `web: ${thing("web", `size: ${web}`)}\napi: ${thing("api", `size: ${api}`)}\ndns: ${thing("dns", "size: 1")}`,
      );
    const root = scratch({ "main.cue": declare(1, 1) });
    await root.ok("init");
    await root.ok(APPLY);
    root.write({ "main.cue": declare(2, 1) });
    await root.ok(APPLY);
    await root.ok("rollback --to head~1 --auto-approve --actor on-call");
    const cloud = cloudOf(root);
    cloud.edit(String(cloud.objects().find(({ name }) => name === "dns")!.id), { size: 9 });
    root.write({ "main.cue": declare(2, 2) });
    await root.run("plan --refresh=all --out next.plan");
    const page = await visit((await serve(root, "next.plan")).link);
    const whyOf = (name: string) => textOf(page, `.difference:has(.name:text-is("${name}")) .why`);
    await eventually(whyOf("web")).toMatch(/^undoes the rollback by on-call at .*--redo/);
    expect([await whyOf("api")(), await whyOf("dns")()]).toEqual(["edit", "repairs drift"]);
    await page.getByRole("button", { name: "Show what it undoes" }).click();
    await eventually(heading(page)).toMatch(/^rollback.*on-call/);
  });

  test.skipIf(!minioPath)(
    "follows another checkout's apply in a bucket, from its prompt to its end",
    async () => {
      const minio = new Minio();
      onTestFinished(() => minio.stop());
      await minio.start(minioPath!);
      const state = `package main\n${stateSetting(await minio.newBucket())}`;
      const checkout = (host: string, input: string) =>
        scratch(
          {
            ...INITIALISED,
            "state.cue": state,
            "main.cue": values(`web: pravo.#Value & {input: "${input}"}`),
          },
          machineEnv(host),
        );
      const [mine, theirs] = [checkout("laptop", "v1"), checkout("ci", "v2")];
      await mine.ok(APPLY);
      const served = await serve(mine);
      const page = await visit(served.url);
      await eventually(() => cards(page)).toEqual({ web: "created" });

      const applying = theirs.start("apply --actor pipeline");
      await applying.waitFor("Enter a value:");
      await eventually(textOf(page, "aside .status")).toBe("waiting");
      await eventually(() => cards(page)).toEqual({ web: "waiting" });
      expect(await page.getByRole("button", { name: "Live" }).count()).toBe(0);
      expect(await commands(page)()).toEqual([]);
      applying.type("yes\n");
      expect((await applying.finish()).code).toBe(0);
      await eventually(heading(page)).toMatch(/applied.*pipeline/);
      expect(await section(page, "Changes")()).toMatch(/input: +"v1" -> "v2"/);
      const { runs } = await served.ask("timeline");
      expect(await commands(page)()).toEqual([`pravo revert ${runs[1].id}`]);
    },
  );

  test("nothing covers anything else, on a laptop or a phone", async () => {
    const root = scratch();
    await writeShop(root.dir, 3);
    await root.ok("state tag before-the-long-awaited-upgrade-of-everything");
    const store = await openState({ path: root.path("pravo.state") }, { env: {} });
    for (const size of [1, 2, 3]) await apply(store, { web: { size } });
    await store.close();
    const { url } = await serve(root);
    const page = await visit(url);
    for (const [width, height] of [
      [1280, 720],
      [390, 844],
    ]) {
      await page.setViewportSize({ width, height });
      for (const view of ["from=head~9", "select=data", "tab=states", "tab=workflow"]) {
        await page.goto("about:blank");
        await page.goto(`${url}#${view}`);
        await page.locator(".card").first().waitFor();
        await page.locator(".label").first().waitFor();
        expect(await overlaps(page), `${view} at ${width}`).toEqual([]);
      }
    }
  });
});
