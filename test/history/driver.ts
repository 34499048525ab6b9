// Drives a root in this process, where an operation costs milliseconds. The log and the providers are real.
import { onTestFinished } from "vitest";
import type { ApplyOptions, RootOptions } from "../../src/engine/options.ts";
import { Root } from "../../src/engine/root.ts";
import type { StandIns } from "../../src/engine/workspace.ts";
import { remembered } from "../../src/model/memo.ts";
import { createPlugin } from "../../src/provider/plugins.ts";
import type { Provider } from "../../src/provider/provider.ts";
import type { OpenedState } from "../../src/state/open.ts";
import type { Scratch } from "../support/cli.ts";

/** `target`, with each call of a method going through `around`. */
export function intercepted<Target extends object>(
  target: Target,
  around: (method: keyof Target, call: () => unknown, args: unknown[]) => unknown,
): Target {
  return new Proxy(target, {
    get(_, name) {
      const member = Reflect.get(target, name);
      if (typeof member !== "function") return member;
      // A provider's view for one address makes the same calls.
      if (name === "about") return (address: string) => intercepted(member.call(target, address), around);
      return (...args: unknown[]) => around(name as keyof Target, () => member.apply(target, args), args);
    },
  });
}

/** Starts each provider once for the whole test, since that is most of what an apply costs. */
function lastingPlugins(): typeof createPlugin {
  const plugins = new Map<string, ReturnType<typeof createPlugin>>();
  const processes = new Map<string, Promise<Provider>>();
  onTestFinished(async () => {
    for (const process of processes.values()) await (await process).close();
  });
  return (installed, options) => {
    const plugin = remembered(plugins, installed.source, () => createPlugin(installed, options));
    const start = async () =>
      intercepted(await remembered(processes, installed.source, () => plugin.start()), (method, call) =>
        method === "close" ? Promise.resolve() : call(),
      );
    return { ...plugin, start };
  };
}

/** One in the suite. For a longer search: PRAVO_TEST_SEEDS=50. */
export const SEEDS = Array.from(
  { length: Number(process.env.PRAVO_TEST_SEEDS || 1) },
  (_, index) => index + 1,
);

export const approve = () => true;

export type Setting = Omit<RootOptions, "tags"> & StandIns & { tags?: Record<string, string> };

export class Driver {
  readonly plugins = lastingPlugins();
  readonly #scratch: Scratch;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  /** Opens the root afresh, as a command does. */
  async run<Result>(work: (root: Root) => Promise<Result>, setting: Setting = {}): Promise<Result> {
    const { tags = {}, openState, createPlugin = this.plugins, ...options } = setting;
    const { dir: directory, env } = this.#scratch;
    const commandLine = Object.entries(tags).flatMap((tag) => ["-t", tag.join("=")]);
    const root = new Root(
      {
        directory,
        commandLine,
        tags: new Map(Object.entries(tags)),
        ...options,
        env: { ...env, ...options.env },
      },
      { openState, createPlugin },
    );
    try {
      return await work(root);
    } finally {
      await root.close();
    }
  }

  init() {
    return this.run((root) => root.init());
  }

  apply(options: Partial<ApplyOptions> = {}, setting?: Setting) {
    return this.run((root) => root.apply({ approve, ...options }), setting);
  }

  ask<Result>(question: (history: OpenedState) => Promise<Result>) {
    return this.run(async (root) => question(await root.state()), { stateDirectory: "pravo.state" });
  }
}
