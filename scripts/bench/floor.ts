// The provider calls of the estate with no engine, no CUE and no log: what no tuning of those can go below.
import pLimit from "p-limit";
import { proposeObject } from "../../src/engine/lifecycle/propose.ts";
import { ExactNumber } from "../../src/model/number.ts";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import type { Value } from "../../src/model/value.ts";
import { installProviders } from "../../src/provider/install/install.ts";
import { createPlugin } from "../../src/provider/plugins.ts";
import type { Provider, RemoteObject } from "../../src/provider/provider.ts";
import { Bench, table } from "./measure.ts";
import { range, type Setting } from "./setting.ts";

function service(index: number): [string, Record<string, Value>][] {
  return [
    ["random_integer", { min: ExactNumber.of(1024), max: ExactNumber.of(60000), seed: `s${index}` }],
    ["random_pet", {}],
    ["local_file", { filename: `out/${index}.conf`, content: "fine-lemur:26720" }],
    ["null_resource", { triggers: new Map([["sum", "0".repeat(64)]]) }],
  ];
}

/** One resource, with the calls that the protocol asks of an engine. */
class Resource {
  readonly #provider: Provider;
  readonly #type: string;
  readonly #block;
  readonly #configuration;
  #object: RemoteObject | null = null;

  constructor(provider: Provider, type: string, written: Record<string, Value>) {
    this.#provider = provider;
    this.#type = type;
    const schema = provider.schema.resources.get(type);
    if (!schema) throw new Error(`there is no ${type}`);
    this.#block = schema.block;
    this.#configuration = new Map(
      [...schema.block.attributes.keys()].map((name) => [name, written[name] ?? null]),
    );
  }

  async plan() {
    const [type, prior, configuration] = [this.#type, this.#object, this.#configuration];
    await this.#provider.validate("managed", type, configuration);
    const proposed = proposeObject(this.#block, prior?.attributes ?? null, configuration);
    return this.#provider.plan({ type, prior, proposed, configuration });
  }

  async create(): Promise<void> {
    await this.plan();
    const planned = (await this.plan()).object?.attributes ?? null;
    const answer = await this.#provider.apply({
      type: this.#type,
      prior: null,
      planned,
      configuration: this.#configuration,
    });
    this.#object = answer.object;
  }

  async refreshAndPlan(): Promise<void> {
    if (!this.#object) throw new Error(`a ${this.#type} was not created`);
    await this.#provider.upgrade(
      this.#type,
      this.#provider.schema.resources.get(this.#type)?.version ?? 0,
      this.#object,
    );
    await this.#provider.read(this.#type, this.#object);
    await this.plan();
  }
}

export async function floor({ sizes, pluginDir }: Setting): Promise<void> {
  const row = table("The same provider calls with no engine", ["Resources", "First apply", "Full plan"]);
  const scratch = new Bench([]);
  const where = { root: scratch.directory, cwd: scratch.directory, home: scratch.directory, env: {} };
  const names = ["random", "local", "null"];
  const requirements = names.map((name) => ({ source: parseProviderSource(`hashicorp/${name}`) }));
  const installed = await installProviders(requirements, { ...where, pluginDirs: [pluginDir] });
  const providers = await Promise.all(installed.map((each) => createPlugin(each, where).start()));
  for (const provider of providers) await provider.configure(new Map());
  for (const size of sizes) {
    const resources = range(size / 4)
      .flatMap(service)
      .map(([type, written]) => new Resource(providers[names.indexOf(type.split("_")[0])], type, written));
    const time = async (work: (resource: Resource) => Promise<void>) => {
      const started = performance.now();
      await pLimit(10).map(resources, work);
      return `${((performance.now() - started) / 1000).toFixed(2)} s`;
    };
    row(size, await time((each) => each.create()), await time((each) => each.refreshAndPlan()));
  }
  await Promise.all(providers.map((provider) => provider.close()));
  scratch.dispose();
}
