// A specification in which each resource has its configuration from the apply that had configured it.
import { isWithin, topLevel, unqualified, type Address } from "../../model/address.ts";
import type { Expression } from "../../model/configuration.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import type { Edge } from "../../model/node.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { ProviderSchema } from "../../model/schema.ts";
import type { Input } from "../../model/sources.ts";
import type { ObjectValue } from "../../model/value.ts";
import type * as Spec from "../../spec/specification.ts";
import { certain } from "../errors.ts";
import { withCredentials } from "./credentials.ts";
import type { Part } from "./part.ts";
import type { Scope } from "./scope.ts";

/** A node of the composite, and the node of an edition that it stands for. */
export interface Member {
  readonly node: Spec.Node;
  readonly inner: Spec.Node;
  readonly part: Part;
}

export interface Parts {
  /** Those that resources and outputs go back to, newest first. */
  readonly restored: readonly Part[];
  /** That of the last complete apply, for credentials, and for the providers and outputs that do not go back. */
  readonly latest: Part | undefined;
  /** Whether a provider struct is configured by `latest` as a whole. */
  readonly staysLatest: (provider: Spec.ProviderInstance) => boolean;
}

export class Composite implements Spec.Specification {
  readonly #scope: Scope;
  readonly #parts: Parts;
  readonly #all: readonly Part[];
  readonly #whole: Part | undefined;
  readonly #schemas: ReadonlyMap<ProviderSource, ProviderSchema>;
  readonly #values: Map<Address, MarkedValue<ObjectValue>>;
  /** Where each wanted resource is declared. */
  readonly #declared = new Map<Address, { readonly part: Part; readonly address: Address }>();
  readonly #members = new Map<Address, Member>();
  readonly #providers = new Map<Address, { readonly part: Part; readonly instance: Spec.ProviderInstance }>();

  /** `values` is the map that the parts read. */
  constructor(
    scope: Scope,
    parts: Parts,
    schemas: ReadonlyMap<ProviderSource, ProviderSchema>,
    values: Map<Address, MarkedValue<ObjectValue>>,
  ) {
    this.#scope = scope;
    this.#parts = parts;
    this.#schemas = schemas;
    this.#values = values;
    this.#all = [...new Set([...parts.restored, ...(parts.latest ? [parts.latest] : [])])];
    this.#whole = parts.restored.find(({ isWhole }) => isWhole);
    for (const part of parts.restored) {
      for (const [address, timeline] of part.timelines) {
        const outer = scope.addressOf(timeline);
        if (
          outer !== undefined &&
          scope.wanted.get(outer) === timeline &&
          timeline.apply === part.edition.apply
        )
          this.#declared.set(outer, { part, address });
      }
    }
  }

  survey(group: Address = topLevel): Spec.Survey {
    if (group === topLevel) return this.#surveyAll();
    // Other edges are to resources outside the scope, which stand for their records.
    const survey = this.#whole?.specification.survey(group) ?? NOTHING;
    return {
      ...survey,
      nodes: survey.nodes.flatMap(({ address }) => this.node(address) ?? []),
      groupMoves: [],
    };
  }

  node(address: Address): Spec.Node | undefined {
    return this.member(address)?.node;
  }

  member(address: Address): Member | undefined {
    const declared = this.#whole ? { part: this.#whole, address } : this.#declared.get(address);
    for (const part of new Set([...(declared ? [declared.part] : []), ...this.#all])) {
      const inner =
        part === declared?.part ? part.specification.node(declared.address) : part.passiveAt(address);
      if (!inner) continue;
      return remembered(this.#members, address, () => {
        const provider = inner.provider && this.#instance(inner.provider, part);
        return {
          node: { address, mode: inner.mode, type: inner.type, provider, formerAddresses: [] },
          inner,
          part,
        };
      });
    }
    return undefined;
  }

  configuration(node: Spec.Node): Spec.NodeConfiguration {
    const { inner, part } = this.#memberOf(node);
    const configuration = part.answer(() => part.specification.configuration(inner));
    const { lifecycle } = configuration;
    if (part.isWhole || lifecycle.replaceTriggeredBy.length === 0) return configuration;
    const replaceTriggeredBy = lifecycle.replaceTriggeredBy.flatMap(({ edge, attribute }) =>
      part.outerEdges(part.nodesWithin([edge])).map((outer) => ({ edge: outer, attribute })),
    );
    return { ...configuration, lifecycle: { ...lifecycle, replaceTriggeredBy } };
  }

  providerConfiguration(provider: Spec.ProviderInstance): Spec.Configuration {
    const { part, instance } = certain(this.#providers.get(provider.address), `provider ${provider.key}`);
    const then = part.answer(() => part.specification.providerConfiguration(instance));
    const { latest } = this.#parts;
    const twin = latest && latest !== part ? twinIn(latest, instance) : undefined;
    const today = latest && twin && configurationIfAny(latest, twin);
    const block = this.#schemas.get(provider.source)?.configuration;
    return today && block ? withCredentials(then, today, block) : then;
  }

  expressions(subject: Spec.Node | Spec.ProviderInstance): readonly Expression[] {
    const { part, instance } =
      "mode" in subject
        ? { ...this.#memberOf(subject), instance: this.#memberOf(subject).inner }
        : certain(this.#providers.get(subject.address), `provider ${subject.key}`);
    return part.specification.expressions(instance).map(({ references, ...rest }) => ({
      ...rest,
      references: references?.flatMap((reference) => {
        const [address] = part.outerEdges(part.nodesWithin([reference.address]));
        return address === undefined ? [] : { ...reference, address: unqualified(address) };
      }),
    }));
  }

  output(name: Address): MarkedValue & { readonly edges: readonly Edge[] } {
    const part = this.partOfOutput(name);
    if (part) return part.answer(() => part.specification.output(name));
    return { ...certain(this.#scope.former.outputs.get(name), `the output ${name}`), edges: [] };
  }

  /** Undefined for an output that no sources declare, such as an imported one, which goes back to its value. */
  partOfOutput(name: Address): Part | undefined {
    if (this.#whole) return this.#whole;
    const apply = this.#scope.past.outputs.get(name);
    const part = this.#scope.coversOutput(name)
      ? this.#all.find(({ edition }) => edition.apply === apply)
      : this.#parts.latest;
    return part?.specification.survey().outputs.includes(name) ? part : undefined;
  }

  /** Whether an output that does not go back reads a resource that goes altogether. */
  readsRemoved(name: Address): boolean {
    return this.#readsInScope(name).some((address) => !this.#scope.wanted.has(address));
  }

  supply(node: Spec.Node, value: MarkedValue<ObjectValue>): void {
    const { inner, part } = this.#memberOf(node);
    this.#values.set(node.address, value);
    // The other parts take a resource's value when they read it.
    if (part.isWhole || node.mode !== "managed") part.specification.supply(inner, value);
  }

  valueOf(address: Address): ObjectValue | undefined {
    return this.#values.get(address)?.value;
  }

  checkResult(node: Spec.Node, result: MarkedValue<ObjectValue>): readonly string[] {
    const { inner, part } = this.#memberOf(node);
    return part.specification.checkResult(inner, result);
  }

  checkRest(): void {
    this.#whole?.specification.checkRest();
  }

  /** Nobody can act on a warning about old text. */
  slips(): readonly string[] {
    return [];
  }

  positionOf(node: Spec.Node): string {
    const { inner, part } = this.#memberOf(node);
    return part.specification.positionOf(inner);
  }

  sources(): ReturnType<Spec.Specification["sources"]> {
    return this.#all[0]?.specification.sources() ?? { files: new Map(), inputs: new Map() };
  }

  inputs(): readonly Input[] {
    return this.#all[0]?.specification.inputs() ?? [];
  }

  secretInputs(): readonly string[] {
    return this.#all.flatMap(({ specification }) => specification.secretInputs());
  }

  #surveyAll(): Spec.Survey {
    const surveys = this.#parts.restored.map((part) => ({
      part,
      ...part.answer(() => part.specification.survey()),
    }));
    for (const part of this.#all)
      for (const provider of part.specification.survey().providers) this.#instance(provider, part);
    const providers = [...this.#providers.values()].map(({ instance }) => instance);
    const nodes = surveys.flatMap(({ part, nodes: declared }) =>
      part
        .outerEdges(declared.filter(({ mode }) => part.isWhole || mode === "managed"))
        .flatMap((address) => {
          const member =
            part.isWhole || this.#declared.get(address)?.part === part ? this.member(address) : undefined;
          return member?.node ?? [];
        }),
    );
    const [only] = surveys;
    if (this.#whole && only) return { ...only, nodes, providers, groupMoves: [] };

    const outputs = this.#outputs();
    const passive = outputs
      .flatMap((name) => this.output(name).edges)
      .filter((edge) => !this.#scope.wanted.has(edge));
    const unexpanded = surveys.flatMap(({ part, unexpanded: places }) =>
      places.flatMap((place) =>
        [...this.#declared]
          .filter(
            ([outer, declared]) =>
              declared.part === part && isWithin(declared.address, place.address) && !this.member(outer),
          )
          .map(([address]) => ({
            address,
            edges: part.outerEdges(part.nodesWithin(place.edges)),
            formerNames: [],
          })),
      ),
    );
    const edges = [...new Set([...surveys.flatMap((survey) => survey.edges), ...passive])];
    return { nodes, outputs, providers, groupMoves: [], edges, unexpanded };
  }

  /** Those that go back, and those that read a resource that does. */
  #outputs(): Address[] {
    const { former: then, now } = this.#scope;
    const follows = (name: Address): boolean =>
      this.#readsInScope(name).length > 0 && !this.readsRemoved(name);
    return [
      ...[...then.outputs.keys()].filter((name) => this.#scope.coversOutput(name)),
      ...[...now.outputs.keys()].filter((name) => !this.#scope.coversOutput(name) && follows(name)),
    ];
  }

  /** The resources in scope that an output reads by its latest definition. */
  #readsInScope(name: Address): Address[] {
    const part = this.partOfOutput(name);
    if (!part) return [];
    const { specification, timelines } = part;
    return part.outerEdges(
      part.resourcesBehind(specification.output(name).edges).filter(({ address }) => {
        const timeline = timelines.get(address);
        return timeline && this.#scope.covers(timeline);
      }),
    );
  }

  /** One struct is one process, whichever editions have it. The newest configures it. */
  #instance(provider: Spec.ProviderInstance, own: Part): Spec.ProviderInstance {
    const known = this.#providers.get(provider.address);
    if (known && (known.instance.source === provider.source || own === this.#parts.latest))
      return known.instance;
    const { latest, restored, staysLatest } = this.#parts;
    const candidates = [...(latest && staysLatest(provider) ? [latest] : []), ...restored, own];
    const part = candidates.find((each) => twinIn(each, provider)) ?? own;
    const instance = twinIn(part, provider) ?? provider;
    this.#providers.set(provider.address, { part, instance });
    return instance;
  }

  #memberOf({ address }: Spec.Node): Member {
    return certain(this.#members.get(address), `the node ${address}`);
  }
}

const NOTHING: Spec.Survey = {
  nodes: [],
  outputs: [],
  providers: [],
  groupMoves: [],
  edges: [],
  unexpanded: [],
};

/** The latest sources may lack an input that is not given now. */
function configurationIfAny(part: Part, provider: Spec.ProviderInstance): Spec.Configuration | undefined {
  try {
    return part.answer(() => part.specification.providerConfiguration(provider));
  } catch (error) {
    if (error instanceof PravoError) return undefined;
    throw error;
  }
}

function twinIn(
  { specification }: Part,
  { address, source }: Spec.ProviderInstance,
): Spec.ProviderInstance | undefined {
  return specification.survey().providers.find((each) => each.address === address && each.source === source);
}
