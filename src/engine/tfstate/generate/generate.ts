// A specification of imported objects for which the plan is empty.
import { formatSource } from "../../../cue/format/format.ts";
import { parseRoot } from "../../../cue/load/load.ts";
import { quote } from "../../../cue/syntax/quote.ts";
import { SourceFile } from "../../../cue/syntax/source.ts";
import type { Address } from "../../../model/address.ts";
import { BUILTIN_SOURCE } from "../../../model/builtin.ts";
import type { Diagnostic } from "../../../model/diagnostic.ts";
import { remembered } from "../../../model/memo.ts";
import type { MarkedValue } from "../../../model/path.ts";
import { dynamicType } from "../../../model/type.ts";
import type { ObjectValue } from "../../../model/value.ts";
import type { Plugin } from "../../../provider/plugin.ts";
import type { Provider } from "../../../provider/provider.ts";
import { comment } from "../../../spec/generate/definitions.ts";
import { importPathOf, labelOf, PRAVO_PACKAGE } from "../../../spec/generate/names.ts";
import { MEMBERS } from "../../../spec/kinds.ts";
import { markedOf } from "../../../state/codec.ts";
import { marked } from "../../providers/objects.ts";
import { Secrets } from "../../providers/secrets.ts";
import type { ImportedObject } from "../convert.ts";
import { Body, braces, JSON_PACKAGE } from "./body.ts";
import { inferConfiguration, narrowedToId, omit, satisfyProvider, type Inference } from "./configuration.ts";
import { Links, type Input } from "./links.ts";
import { Omissions } from "./omissions.ts";
import { OUTPUT_NOTE, reviewOfNode } from "./review.ts";
import { Scope } from "./scope.ts";

export interface Imported {
  readonly objects: readonly ImportedObject[];
  readonly outputs: ReadonlyMap<Address, MarkedValue>;
  /** The root's directory, if it has a package to join. */
  readonly root: string | undefined;
  readonly warn: (message: string) => void;
}

export interface Generated {
  readonly text: string;
  readonly inputs: readonly Input[];
  /** As the text declares them: one that repeats a secret has become sensitive. */
  readonly outputs: ReadonlyMap<Address, MarkedValue>;
  readonly review: ReadonlyMap<Address, readonly string[]>;
}

type Node = ImportedObject & Inference;

interface Declaration {
  readonly address: Address;
  readonly text: string;
  readonly review: readonly string[];
}

export async function generateSpecification({ root, warn, ...imported }: Imported): Promise<Generated> {
  const nodes = await inferAll(
    imported.objects.filter(({ deposed }) => deposed === undefined),
    warn,
  );
  const links = new Links(
    [...nodes, ...imported.objects.filter(({ deposed }) => deposed)],
    imported.outputs.values(),
  );
  const outputs = new Map(
    [...imported.outputs].map(([name, output]) => [
      name,
      links.holdsSecret(output.value) ? { ...output, sensitive: [[]] } : output,
    ]),
  );
  const structs = [...new Set(imported.objects.map(({ struct }) => struct))].filter(
    ({ plugin }) => plugin.source !== BUILTIN_SOURCE,
  );
  const scope = new Scope(
    [...nodes, ...structs].map(({ address }) => address),
    [...outputs.keys()],
    [PRAVO_PACKAGE, JSON_PACKAGE, ...new Set(structs.map(({ plugin }) => importPathOf(plugin.source)))],
  );

  const providers = structs
    .filter(({ isDeclared }) => !isDeclared)
    .map(({ address, plugin }) => `${address}: ${scope.use(importPathOf(plugin.source))}.#Provider`);
  const dependencies = new Map(nodes.map(({ address, binding }) => [address, new Set(binding.dependencies)]));
  const declarations = [
    ...nodes.map((node) => declareNode(node, dependencies, links, scope)),
    ...[...outputs].map(([name, output]) => declareOutput(name, output, links, scope)),
  ];
  const inputs = links.inputs.map((input) => declareInput(input, scope));
  const [sibling] = root === undefined ? [] : parseRoot(root);
  const paragraphs = [
    `package ${sibling?.packageClause?.name.name ?? "main"}`,
    ...scope.preamble(),
    ...(providers.length > 0 ? [[PROVIDERS_NOTE, ...providers].join("\n")] : []),
    ...(inputs.length > 0 ? [`${scope.secrets}: ${braces(inputs)}`] : []),
    ...declarations.map(({ text, review }) =>
      [...review.flatMap((note) => comment(`Review: ${note}`)), text].join("\n"),
    ),
  ];
  const text = formatSource(new SourceFile("generated.cue", `${paragraphs.join("\n\n")}\n`));
  const review = new Map(
    declarations.filter((each) => each.review.length > 0).map((each) => [each.address, each.review]),
  );
  return { text, inputs: links.inputs, outputs, review };
}

const PROVIDERS_NOTE = "// A state holds no provider settings: copy them from the provider blocks.";

/** Validating and upgrading need no configuration, so no provider reaches its API. */
async function inferAll(objects: readonly ImportedObject[], warn: Imported["warn"]): Promise<Node[]> {
  const started = new Map<Plugin, Promise<Provider>>();
  const omissions = new Omissions(objects);
  const nodes: Node[] = [];
  try {
    for (const object of objects) {
      const { plugin } = object.struct;
      nodes.push(
        await infer(object, await remembered(started, plugin, () => plugin.start()), omissions, warn),
      );
    }
    return nodes;
  } finally {
    await Promise.allSettled([...started.values()].map(async (provider) => (await provider).close()));
  }
}

async function infer(
  imported: ImportedObject,
  provider: Provider,
  omissions: Omissions,
  warn: Imported["warn"],
): Promise<Node> {
  const { address, binding, schema } = imported;
  let { object } = imported;
  if (binding.mode === "managed" && object.schemaVersion < schema.version) {
    const upgraded = (await provider.upgrade(binding.type, object.schemaVersion, object)).object;
    const attributes = upgraded?.attributes ?? object.attributes;
    const { sensitive } = marked(schema.block, attributes, markedOf(object));
    object = { ...object, attributes, sensitive };
    if (!upgraded) {
      warn(
        `${address} has an older schema that its provider could not upgrade yet; check what was written for it`,
      );
      return { ...imported, ...inferConfiguration(schema.block, binding.mode, attributes) };
    }
  }
  const whole = inferConfiguration(schema.block, binding.mode, object.attributes);
  const validate = async (trial: ObjectValue): Promise<Diagnostic[]> =>
    (await provider.validate(binding.mode, binding.type, trial)).diagnostics.filter(
      ({ severity }) => severity === "error",
    );
  const inferred = await omit(
    schema.block,
    whole,
    omissions.of({ ...imported, object }, whole.configuration),
    validate,
  );
  const { errors, ...settled } = await satisfyProvider(schema.block, binding.mode, inferred, validate);
  const secrets = new Secrets();
  secrets.remember(markedOf(object));
  for (const { summary, detail = "" } of errors) {
    warn(`${address} needs an edit before it plans: ${secrets.mask(`${summary}. ${detail}`.trim())}`);
  }
  const settings = imported.struct.schema.configuration;
  const narrowed = binding.mode === "data" && narrowedToId(schema.block, settings, settled.configuration);
  const configuration =
    narrowed && (await validate(narrowed)).length === 0 ? narrowed : settled.configuration;
  return { ...imported, object, ...settled, configuration };
}

function declareNode(
  node: Node,
  dependencies: ReadonlyMap<Address, ReadonlySet<Address>>,
  links: Links,
  scope: Scope,
): Declaration {
  const { address, binding, object, schema, struct, configuration } = node;
  const own = binding.dependencies.filter((each) => dependencies.has(each));
  const mayRead = (other: Address): boolean => dependencies.get(address)?.has(other) === true;
  const body = new Body({ address, sensitive: object.sensitive, mayRead }, links, scope);
  const fields = body.fields(schema.block, configuration);

  // The state lists indirect dependencies too.
  const implied = new Set([...body.reads, ...own.flatMap((each) => [...(dependencies.get(each) ?? [])])]);
  const unstated = own.filter((each) => !implied.has(each));
  if (unstated.length > 0)
    fields.push(`$depends_on: [${unstated.map((each) => scope.reference(each)).join(", ")}]`);
  if (binding.createBeforeDestroy) fields.push("$lifecycle: create_before_destroy: true");
  if (binding.retained) fields.push("$lifecycle: destroy: false");
  const definition =
    binding.provider === BUILTIN_SOURCE
      ? `${scope.use(PRAVO_PACKAGE)}.#Value`
      : `${scope.reference(struct.address)}.${MEMBERS[binding.mode].member}.${labelOf(binding.type)}`;
  const text = `${scope.declaration(address)}: ${definition} & ${braces(fields)}`;
  return { address, text, review: reviewOfNode(node, body.literals, unstated) };
}

function declareOutput(
  address: Address,
  { value, sensitive }: MarkedValue,
  links: Links,
  scope: Scope,
): Declaration {
  const body = new Body({ address, sensitive, mayRead: () => true }, links, scope);
  const fields = [
    `value: ${body.value(dynamicType, value, [])}`,
    ...(sensitive.length > 0 ? ["sensitive: true"] : []),
  ];
  const text = `${scope.declaration(address)}: ${scope.use(PRAVO_PACKAGE)}.#Output & ${braces(fields)}`;
  return { address, text, review: [OUTPUT_NOTE] };
}

function declareInput({ variable, place, isWriteOnly }: Input, scope: Scope): string {
  const name = `name: ${quote(variable)}`;
  const definition = isWriteOnly ? `#SecretEnv & {${name}}` : `#Env & {${name}, sensitive: true}`;
  return [...comment(place), `${variable}: ${scope.use(PRAVO_PACKAGE)}.${definition}`].join("\n");
}
