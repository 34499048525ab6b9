import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...base.test,
    root: join(import.meta.dirname, "../.."),
    include: ["test/servers/**/*.test.ts"],
    exclude: [],
    maxWorkers: 2,
    // OpenTofu takes many seconds over each command with a large provider.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
