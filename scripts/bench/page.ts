// How soon the page of `pravo serve` can be used.
import { launchBrowser } from "../../test/viewer/browser.ts";
import { whileServing } from "../../test/viewer/serving.ts";
import { writeShop } from "../../test/viewer/shop.ts";
import { median, table } from "./measure.ts";
import { pravoBench, type Setting } from "./setting.ts";

const STEPS = ["Start the server", "Load the page", "Step back", "Find and select"];

export async function page(setting: Setting): Promise<void> {
  const browser = await launchBrowser();
  const row = table("The history page, over nine transactions", ["Resources", ...STEPS]);
  for (const size of setting.sizes) {
    const bench = pravoBench(setting);
    const tenants = Math.max(0, Math.ceil((size - 15) / 10));
    await writeShop(bench.directory, tenants);
    const samples = STEPS.map((): number[] => []);
    for (let round = 0; round < setting.rounds; round++) {
      const tab = await browser.newPage({ viewport: { width: 1440, height: 820 } });
      // A locator would look only twice a second.
      const shown = (selector: string) =>
        tab.evaluate(async (wanted) => {
          while (!document.querySelector(wanted)) await new Promise(requestAnimationFrame);
        }, selector);
      const times = [performance.now()];
      await whileServing(bench.directory, async (url) => {
        times.push(performance.now());
        await tab.goto(url);
        await shown("body:has(.card) .difference");
        times.push(performance.now());
        await tab.keyboard.press("ArrowLeft");
        await shown('.card[data-mark="destroyed"]');
        times.push(performance.now());
        await tab.getByRole("searchbox").fill(tenants > 0 ? "eu.t0.task" : "api.task");
        await tab.keyboard.press("Enter");
        await shown('body:has(.card[aria-current="true"]) .revision');
        times.push(performance.now());
      });
      await tab.close();
      samples.forEach((taken, step) => taken.push((times[step + 1] ?? 0) - (times[step] ?? 0)));
    }

    row(15 + 10 * tenants, ...samples.map(median).map((ms) => `${(ms / 1000).toFixed(2)} s`));
    bench.dispose();
  }
  await browser.close();
}
