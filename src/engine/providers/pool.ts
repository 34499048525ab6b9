import { remembered } from "../../model/memo.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import { canonicalText } from "../../model/value.ts";
import type { Plugin } from "../../provider/plugin.ts";
import type { Provider } from "../../provider/provider.ts";
import { Secrets } from "./secrets.ts";
import { Session } from "./session.ts";
import type { ProviderSetup } from "./setup.ts";

function identityOf({ source, key, configuration }: ProviderSetup): string {
  return `${source} ${key} ${canonicalText(configuration)}`;
}

/** Owns a run's provider processes: one per struct and configuration, started on first need. */
export class ProviderPool {
  readonly secrets = new Secrets();
  readonly #findPlugin: (source: ProviderSource) => Promise<Plugin>;
  readonly #plugins = new Map<ProviderSource, Promise<Plugin>>();
  readonly #bySetup = new Map<ProviderSetup, Promise<Session>>();
  readonly #byConfiguration = new Map<string, Promise<Session>>();
  readonly #waiting = new Set<string>();
  readonly #processes: Promise<Provider>[] = [];

  constructor(findPlugin: (source: ProviderSource) => Promise<Plugin>) {
    this.#findPlugin = findPlugin;
  }

  configured(setup: ProviderSetup): Promise<Session> {
    const { key, source, configuration } = setup;
    return remembered(this.#bySetup, setup, () =>
      remembered(this.#byConfiguration, identityOf(setup), async () => {
        const session = await this.#start(source, key);
        await session.configure(configuration);
        return session;
      }),
    );
  }

  /** A process that found something missing remembers that, so the next round needs another. */
  noteDeferral(setup: ProviderSetup): void {
    this.#waiting.add(identityOf(setup));
  }

  beginRound(): void {
    for (const identity of this.#waiting) this.#byConfiguration.delete(identity);
    this.#waiting.clear();
  }

  unconfigured(source: ProviderSource, name: string): Promise<Session> {
    return remembered(this.#byConfiguration, source, () => this.#start(source, name));
  }

  async #start(source: ProviderSource, key: string): Promise<Session> {
    const plugin = remembered(this.#plugins, source, () => this.#findPlugin(source));
    const process = plugin.then((found) => found.start());
    this.#processes.push(process);
    return new Session(await process, key, this.secrets);
  }

  /** Asks every provider to abandon its calls in flight. */
  async stop(): Promise<void> {
    await Promise.allSettled(this.#processes.map(async (process) => (await process).stop()));
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#processes.map(async (process) => (await process).close()));
  }
}
