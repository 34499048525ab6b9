// Remakes docs/images/page.png from a made-up estate: npm run build && npx tsx scripts/picture-page.ts
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser } from "../test/viewer/browser.ts";
import { whileServing } from "../test/viewer/serving.ts";
import { writeShop } from "../test/viewer/shop.ts";

const work = mkdtempSync(join(tmpdir(), "pravo-picture-"));
const browser = await launchBrowser();
try {
  const transactions = await writeShop(join(work, "shop"), 0);
  await whileServing(join(work, "shop"), async (url) => {
    const page = await browser.newPage({
      viewport: { width: 1440, height: 820 },
      locale: "en-GB",
      timezoneId: "UTC",
      reducedMotion: "reduce",
    });
    await page.goto(`${url}#at=${transactions.at(-2)}`);
    await page.locator(".card").first().waitFor();
    await page.locator(".command").first().waitFor();
    await page.screenshot({ path: join(import.meta.dirname, "../docs/images/page.png") });
  });
} finally {
  await browser.close();
  rmSync(work, { recursive: true });
}
