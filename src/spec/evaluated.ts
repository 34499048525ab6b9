import type { Cursor, Evaluation } from "../cue/host.ts";
import type { Node as SyntaxNode } from "../cue/syntax/walk.ts";
import { topLevel, type Address } from "../model/address.ts";
import type { Expression } from "../model/configuration.ts";
import type { Edge } from "../model/node.ts";
import type { MarkedValue } from "../model/path.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import { typeOfBlock, type Block, type ProviderSchema } from "../model/schema.ts";
import type { Input } from "../model/sources.ts";
import { entriesOf, type ObjectValue } from "../model/value.ts";
import { SETTINGS } from "./configure/blocks.ts";
import { Body, type BodyContext } from "./configure/bodies.ts";
import { expressionsOf } from "./configure/expressions.ts";
import { formerAddressesOf } from "./configure/meta.ts";
import { brokenConstraints } from "./configure/results.ts";
import { SecretParts, secretsHeld } from "./configure/secret-parts.ts";
import { toDatum } from "./datum.ts";
import { checkAlias } from "./graph/aliases.ts";
import { checkCase, Declarations, type Declaration } from "./graph/declarations.ts";
import { Groups, Reads } from "./graph/edges.ts";
import { Providers } from "./graph/providers.ts";
import { surveyFrom, type Findings } from "./graph/survey.ts";
import { Flows } from "./inputs/flows.ts";
import type { Given } from "./inputs/given.ts";
import { recordedResults } from "./inputs/results.ts";
import { hiddenOf, judge, type Hidden, type Judged } from "./inputs/secrecy.ts";
import { addressAt, provenanceOf } from "./marks.ts";
import { formatPosition, Mistakes, writtenAt, type Origin, type Secrecy } from "./mistakes.ts";
import type { Census } from "./root.ts";
import { slipsIn } from "./slips.ts";
import type { Slots } from "./slots.ts";
import type {
  Configuration,
  Node,
  NodeConfiguration,
  ProviderInstance,
  Specification,
  Survey,
} from "./specification.ts";

export interface Ingredients extends Pick<BodyContext, "checksEphemerals"> {
  readonly evaluation: Evaluation;
  readonly slots: Slots;
  readonly origin: Origin;
  readonly schemas: ReadonlyMap<ProviderSource, ProviderSchema>;
  readonly imported: readonly ProviderSource[];
  readonly sources: () => Omit<ReturnType<Specification["sources"]>, "inputs">;
  readonly given: () => readonly Given[];
}

const UNCONFIGURED: Configuration = {
  value: new Map(),
  sensitive: [],
  ephemeral: [],
  secretParts: [],
  edges: [],
  warnings: [],
};

const NOTHING: Survey = { nodes: [], outputs: [], providers: [], groupMoves: [], edges: [], unexpanded: [] };

export class EvaluatedRoot implements Specification {
  readonly #ingredients: Ingredients;
  readonly #evaluation: Evaluation;
  readonly #slots: Slots;
  readonly #origin: Origin;
  readonly #groups: Groups;
  readonly #providers: Providers;
  readonly #declarations: Declarations;
  readonly #secrecy: Secrecy;
  readonly #context: BodyContext;
  /** The last judgement of the inputs, and whether no value has been supplied since. */
  #judged: readonly Judged[] | undefined;
  #isJudgedAsOfNow = false;
  /** Of the last walk from the top. */
  #findings: Findings | undefined;
  /** The survey of everything, until a value is supplied. */
  #surveyed: Survey | undefined;

  constructor(ingredients: Ingredients) {
    const { evaluation, slots, origin, schemas, imported, checksEphemerals } = ingredients;
    const { root } = evaluation;
    this.#ingredients = ingredients;
    this.#evaluation = evaluation;
    this.#slots = slots;
    this.#origin = origin;
    this.#secrecy = slots.secrecy(
      () => this.#secrets(),
      () => this.hidden(),
    );
    this.#groups = new Groups(slots);
    this.#providers = new Providers(root, imported);
    const declarations = (this.#declarations = new Declarations(root, schemas, this.#providers));
    this.#context = {
      checksEphemerals,
      secretParts: new SecretParts(slots, declarations),
      groups: this.#groups,
      isSupplied: ({ cursor }) => declarations.at(cursor)?.supplied !== undefined,
      explain: (cursor, mistakes) => this.#explainMissingOutput(cursor, mistakes),
    };
    slots.blockAt = (slot) => declarations.blockAt(slot);
  }

  survey(group: Address = topLevel): Survey {
    if (group === topLevel) {
      return (this.#surveyed ??= this.#answer((mistakes) => this.#survey(this.#evaluation.root, mistakes)));
    }
    this.#whole();
    return this.#answer((mistakes) => {
      const cursor = this.#declarations.locate(group);
      return cursor ? this.#survey(cursor, mistakes) : NOTHING;
    });
  }

  node(address: Address): Node | undefined {
    this.#whole();
    const cursor = address === topLevel ? undefined : this.#declarations.locate(address);
    if (!cursor || cursor.slot() !== cursor) return undefined;
    const surveyed = this.#declarations.at(cursor);
    if (surveyed) return surveyed.node;
    return this.#answer((mistakes) => ({ node: this.#declarations.declare(cursor, mistakes)?.node })).node;
  }

  configuration(node: Node): NodeConfiguration {
    return this.#answer((mistakes) => this.#configure(this.#declarations.of(node), mistakes));
  }

  providerConfiguration(provider: ProviderInstance): Configuration {
    return this.#answer((mistakes) => this.#configureProvider(provider, mistakes));
  }

  expressions(subject: Node | ProviderInstance): readonly Expression[] {
    const declarations = this.#declarations;
    const isNode = "mode" in subject;
    const cursor = isNode ? declarations.of(subject).cursor : this.#providers.cursorOf(subject);
    const block =
      cursor && (isNode ? declarations.blockAt(cursor) : declarations.schemaOf(subject.source).configuration);
    return cursor && block ? expressionsOf(cursor, block, declarations) : [];
  }

  output(name: Address): MarkedValue & { readonly edges: readonly Edge[] } {
    this.#whole();
    const cursor = this.#declarations.locate(name);
    if (!cursor) throw new Error(`${name} is not an output of this specification`);
    return this.#answer((mistakes) => new Body(cursor, this.#context, mistakes).ofOutput());
  }

  supply(node: Node, value: MarkedValue<ObjectValue>): void {
    const declaration = this.#declarations.of(node);
    declaration.supplied = value;
    this.#surveyed = undefined;
    this.#isJudgedAsOfNow = false;
    const block = this.#declarations.blockAt(declaration.cursor);
    this.#slots.supply(this.#evaluation, declaration.cursor, toDatum(value, block && typeOfBlock(block)));
  }

  checkResult(node: Node, result: MarkedValue<ObjectValue>): readonly string[] {
    const declaration = this.#declarations.of(node);
    if (!declaration.constraints) this.configuration(node);
    const { constraints = [] } = declaration;
    return constraints.length === 0 ? [] : brokenConstraints(constraints, toDatum(result));
  }

  checkRest(): void {
    this.#answer((mistakes) => this.#checkRest(this.#whole(), mistakes));
  }

  /** Throws all the independent mistakes that show before anything is planned. */
  check(): Census {
    return this.#answer((mistakes) => {
      const { nodes, providers } = this.#survey(this.#evaluation.root, mistakes);
      const findings = this.#whole();
      // A function needs no configuration.
      const serving = new Set(
        nodes.flatMap(({ mode, provider }) => (provider && mode !== "call" ? provider : [])),
      );
      const configurations = [
        ...[...serving].map((provider) => this.#configureProvider(provider, mistakes)),
        ...nodes.map((node) => ({
          warnings: this.#configure(this.#declarations.of(node), mistakes)?.warnings,
        })),
      ];
      for (const output of findings.outputs) new Body(output, this.#context, mistakes).ofOutput();
      this.#checkRest(findings, mistakes);
      const count = (mode: Node["mode"]): number => nodes.filter((node) => node.mode === mode).length;
      return {
        resources: count("managed"),
        dataSources: count("data"),
        ephemerals: count("ephemeral"),
        calls: count("call"),
        outputs: findings.outputs.length,
        providers: providers.filter(({ address }) => address !== topLevel).length,
        warnings: [
          ...this.slips(),
          ...configurations.flatMap((configuration) => configuration?.warnings ?? []),
        ],
      };
    });
  }

  slips(): readonly string[] {
    return slipsIn(this.#slots.growth.files);
  }

  positionOf(node: Node, edge?: Edge): string {
    const { cursor } = this.#declarations.of(node);
    const target = edge === undefined ? undefined : this.#declarations.locate(edge);
    const mark = target && (this.#slots.placeOf(target) ?? this.#slots.markWhole(target));
    const named = cursor.child("$depends_on") ?? cursor.child("$lifecycle")?.child("replace_triggered_by");
    const reads = mark ? cursor.readsOf(mark) : [];
    const [position] = [...reads, ...writtenAt((mark && named) ?? cursor)];
    return position ? formatPosition(position) : node.address;
  }

  sources(): ReturnType<Specification["sources"]> {
    return { ...this.#ingredients.sources(), inputs: recordedResults(this.#declarations.all()) };
  }

  inputs(): readonly Input[] {
    return (this.#isJudgedAsOfNow ? this.#judged : undefined) ?? this.#judge();
  }

  secretInputs(): readonly string[] {
    const secret = this.#lastJudged().filter(
      ({ secrecy }) => secrecy === "sensitive" || secrecy === "ephemeral",
    );
    return [...this.#slots.secretTexts(), ...secret.map(({ text }) => text)];
  }

  hidden(): Hidden {
    return hiddenOf(this.#lastJudged());
  }

  /** For messages, of which a failing plan may have one for each node. */
  #lastJudged(): readonly Judged[] {
    return this.#judged ?? this.#judge();
  }

  /** It reads every body, since a run may leave some unread, and ignores their mistakes. */
  #judge(): readonly Judged[] {
    const { root } = this.#evaluation;
    const { given } = this.#ingredients;
    this.#judged = this.#slots.settle(this.#evaluation, () => {
      const last = this.#findings;
      const isOutdated = !last || (!this.#surveyed && last.deciders.length + last.unexpanded.length > 0);
      if (last && given().length === 0) return [];
      if (isOutdated) this.#survey(root, new Mistakes(this.#origin));
      const { nodes, outputs, unexpanded } = this.#whole();
      const flows = new Flows(this.#declarations, unexpanded.length === 0);
      return judge(given(), flows, { settings: this.#settings(), nodes, outputs });
    });
    this.#isJudgedAsOfNow = true;
    return this.#judged;
  }

  #settings(): (readonly [Cursor, Block])[] {
    const own = this.#evaluation.root.child("$settings");
    const providers = [...this.#providers.all()].flatMap((provider) => {
      const cursor = this.#providers.cursorOf(provider);
      return cursor ? [[cursor, this.#declarations.schemaOf(provider.source).configuration] as const] : [];
    });
    return own ? [[own, SETTINGS], ...providers] : providers;
  }

  /** Runs a step with every variable that it reads filled in, and throws the mistakes that it finds. */
  #answer<Answer>(step: (mistakes: Mistakes) => Answer | undefined): Answer {
    const { answer, mistakes } = this.#slots.settle(this.#evaluation, () => {
      const mistakes = new Mistakes(this.#origin, this.#secrecy);
      return { answer: step(mistakes), mistakes };
    });
    this.#slots.report(mistakes);
    mistakes.throwIfAny();
    return answer as Answer;
  }

  /** Keys of providers and edges to groups rest on a walk of everything. */
  #whole(): Findings {
    if (!this.#findings) this.survey();
    return this.#findings as Findings;
  }

  #survey(start: Cursor, mistakes: Mistakes): Survey {
    const { root } = this.#evaluation;
    const findings = surveyFrom(start, { root, growth: this.#slots.growth }, mistakes);
    if (start === root) this.#findings = findings;
    this.#groups.learn(findings.groups, start === root);
    const structs = findings.providers.flatMap((cursor) => this.#providers.declare(cursor, mistakes) ?? []);
    const declarations = findings.nodes
      .map((cursor) => this.#declarations.declare(cursor, mistakes))
      .filter((declaration) => declaration !== undefined);
    if (start === root) checkCase(declarations, mistakes);
    const nodes = declarations.map(({ node }) => node);
    const deciders = new Reads(this.#groups);
    for (const marks of findings.deciders) deciders.addMarks(marks);
    return {
      nodes,
      outputs: findings.outputs.map(addressAt),
      providers: [...new Set([...structs, ...nodes.map(({ provider }) => provider)])].filter(
        (provider) => provider !== undefined,
      ),
      groupMoves: findings.moved.map((cursor) => ({
        to: addressAt(cursor),
        from: formerAddressesOf(cursor, mistakes),
      })),
      edges: deciders.edges(),
      unexpanded: findings.unexpanded.map(({ cursor, marks }) => {
        const reads = new Reads(this.#groups, cursor);
        reads.addMarks(marks);
        const formerNames = this.#slots.growth.formerNames(syntaxAt(cursor));
        return { address: addressAt(cursor), edges: reads.edges(), formerNames };
      }),
    };
  }

  #configure(declaration: Declaration, mistakes: Mistakes): NodeConfiguration | undefined {
    const block = this.#declarations.blockAt(declaration.cursor);
    if (!block) throw new Error(`${declaration.node.address} was declared without a schema`);
    return new Body(declaration.cursor, this.#context, mistakes).ofNode(declaration, block);
  }

  #configureProvider(provider: ProviderInstance, mistakes: Mistakes): Configuration | undefined {
    const cursor = this.#providers.cursorOf(provider);
    if (!cursor) return UNCONFIGURED;
    return new Body(cursor, this.#context, mistakes).ofProvider(
      this.#declarations.schemaOf(provider.source).configuration,
    );
  }

  #checkRest({ nodes, outputs, aliases }: Findings, mistakes: Mistakes): void {
    const bodies = new Set([...nodes, ...outputs, ...aliases.map(({ alias }) => alias)]);
    mistakes.addProblems(
      this.#evaluation.root.validate({ concrete: false, skip: (cursor) => bodies.has(cursor) }),
    );
    for (const { alias, original } of aliases) {
      const supplied = this.#declarations.at(original)?.supplied;
      checkAlias(alias, original, supplied && toDatum(supplied), mistakes);
    }
  }

  /** Where a value fails for a name that some remote outputs lack, lists the names that they have. */
  #explainMissingOutput(cursor: Cursor, mistakes: Mistakes): boolean {
    const shape = cursor.shape();
    const problems = shape.kind === "error" ? shape.problems : shape.kind === "open" ? [shape.problem] : [];
    const name = problems.map(({ message }) => /undefined field: (.*)$/.exec(message)?.[1]).find(Boolean);
    const remote = provenanceOf(shape.marks)
      .places.flatMap((place) => this.#declarations.at(place.cursor) ?? [])
      .find(({ node }) => node.mode === "remote_outputs");
    if (name === undefined || !remote) return false;
    const names = [...entriesOf(remote.supplied?.value.get("outputs") ?? null)]
      .map(([key]) => String(key))
      .sort();
    if (names.includes(name)) return false;
    const nested = names.find((each) => each.startsWith(`${name}.`) || each.startsWith(`${name}[`));
    const has = names.length === 0 ? "it has none" : `it has ${names.join(", ")}`;
    const message = `${addressAt(cursor)}: ${remote.node.address} has no output ${name}; ${has}`;
    mistakes.add({
      kind: "failure",
      message,
      at: cursor,
      ...(nested && {
        hint: `Quote the whole path of a nested output, as in outputs[${JSON.stringify(nested)}].`,
      }),
    });
    return true;
  }

  #secrets(): string[] {
    return [...this.#declarations.all()].flatMap(secretsHeld);
  }
}

function syntaxAt(cursor: Cursor): SyntaxNode[] {
  return [...cursor.conjuncts(), ...cursor.waiting().anyLabel];
}
