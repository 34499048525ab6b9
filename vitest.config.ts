import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/servers/**", "test/**/*.long.test.ts"],
    globalSetup: ["test/support/setup.ts"],
    setupFiles: ["test/support/offline.mjs"],
    // Tests spend much of their time waiting for the processes that they start.
    maxWorkers: availableParallelism() + 1,
    // Tests start real processes, so a limit only has to catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
