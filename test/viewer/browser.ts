import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { unavailable } from "../support/home.ts";

/** Without these Chromium calls its makers at every start. */
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Undefined where there is none, for `describe.skipIf`; with `CI=true` that is a failure. */
export function findBrowser(): string | undefined {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, name)),
  );
  return (
    process.env.PRAVO_TEST_BROWSER ||
    onPath.find((path) => existsSync(path)) ||
    unavailable("Chromium", "it must be on the PATH, or named by PRAVO_TEST_BROWSER")
  );
}

export function launchBrowser(executablePath = findBrowser()) {
  return chromium.launch({ executablePath, args: OFFLINE });
}
