// The exhaustive tests, which would take `npm test` past five minutes.
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../vitest.config.ts";

export default defineConfig({
  test: {
    ...base.test,
    root: join(import.meta.dirname, ".."),
    include: ["test/**/*.long.test.ts"],
    exclude: [],
    testTimeout: 600_000,
  },
});
