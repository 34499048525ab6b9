// A provider's schema as CUE text. Each function gives lines without a margin, which its caller indents.
import { layOut } from "../../cue/format/layout.ts";
import type { ProviderMode } from "../../model/node.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type {
  Attribute,
  Block,
  FunctionSignature,
  Nested,
  Parameter,
  ProviderSchema,
} from "../../model/schema.ts";
import { byText } from "../../model/text.ts";
import type { Type } from "../../model/type.ts";
import { blockOf, catalogOf, MEMBERS } from "../kinds.ts";
import { labelOf, quoted } from "./names.ts";

export type Lines = readonly string[];

export const REFRESH_AGE = '"always" | "never" | =~"^[0-9]+(ms|s|m|h|d)$"';

export const LIFECYCLE: Lines = [
  "#Lifecycle: {",
  "\t// A replacement creates the new object before it destroys the old one.",
  "\tcreate_before_destroy?: bool",
  "\t// Refuse every plan that destroys or replaces the resource, until false is applied.",
  "\tprevent_destroy?: bool",
  "\t// With false, the object is forgotten where it would be destroyed, until true is applied.",
  "\tdestroy?: bool",
  '\t// Attribute paths that keep their prior value, or ["*"].',
  "\tignore_changes?: [...string]",
  "\t// Nodes, or attributes of nodes, whose change replaces the resource.",
  "\treplace_triggered_by?: [...]",
  "\t// How old the record may be before it is read again.",
  `\trefresh?: ${REFRESH_AGE}`,
  "}",
];

export const DEPENDS_ON = "$depends_on?: [...]";
export const FROM = "$from?: string | [...string]";

const META_FIELDS: Readonly<Record<ProviderMode, Lines>> = {
  managed: [DEPENDS_ON, "$lifecycle?: #Lifecycle", FROM, "$import?: string"],
  data: [DEPENDS_ON, FROM],
  ephemeral: [DEPENDS_ON],
  call: [],
};

export function indent(lines: Lines): string[] {
  return lines.map((line) => (line === "" ? line : `\t${line}`));
}

/** A field whose value holds no struct or list: its margin, label, value and attribute. */
const SIMPLE_FIELD =
  /^(\t*)((?:[\w$]+|"(?:[^"\\]|\\.)*")\??:) ((?:[^"[{@]|"(?:[^"\\]|\\.)*")+?)(?: (@pravo\(.*\)))?$/;

/** The text with its values in the columns where `cue fmt` puts them, at a fraction of the cost of parsing it. */
export function aligned(text: string): string {
  return layOut(
    text.split("\n").map((line) => {
      const [, margin = "", ...cells] = SIMPLE_FIELD.exec(line) ?? [line, "", line];
      return { indent: margin.length, cells: cells.filter(Boolean), startsBlock: false };
    }),
  );
}

/** Whatever a provider wrote stays inside the comment. */
export function comment(text: string): Lines {
  const trimmed = text.trim();
  if (trimmed === "") return [];
  return trimmed
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((line) => `// ${line.replace(/[\p{Cc}\p{Cs}\ufeff\u202a-\u202e\u2066-\u2069]/gu, " ")}`.trimEnd());
}

/** One type's closed definition under its documentation. Undefined if the provider has no such type. */
export function typeDefinition(
  provider: { readonly source: ProviderSource; readonly schema: ProviderSchema },
  mode: ProviderMode,
  type: string,
  requiredOnly = false,
): Lines | undefined {
  const { source, schema } = provider;
  const described = mode === "call" ? schema.functions.get(type) : blockOf(schema, mode, type);
  if (!described) return undefined;
  const body = [
    `$kind: ${quoted(MEMBERS[mode].kind)}`,
    `$type: ${quoted(type)}`,
    `$source: ${quoted(source)}`,
    ...(requiredOnly ? [] : META_FIELDS[mode]),
    ...("parameters" in described ? callFields(described) : blockFields(described, requiredOnly)),
  ];
  const deprecation = described.deprecated ? ["// Deprecated."] : [];
  return [...comment(described.description), ...deprecation, `${labelOf(type)}: {`, ...indent(body), "}"];
}

/** The fields of `#Provider`. */
export function providerFields(source: ProviderSource, schema: ProviderSchema): Lines {
  const members = Object.values(MEMBERS).flatMap(({ mode, member }) => {
    const types = catalogOf(schema, mode)
      .names()
      .flatMap((type) => typeDefinition({ source, schema }, mode, type) ?? []);
    return ["", ...wrap(`${member}: `, braces(types), "")];
  });
  return [
    '$kind: "provider"',
    `$source: ${quoted(source)}`,
    '// A version constraint, such as ">= 2.4, < 3.0".',
    "$version?: string",
    "// A local binary, or its directory, to run in place of an installed one.",
    "$path?: string",
    "// The source that this provider's records were made under.",
    "$from?: string",
    ...blockFields(schema.configuration, false),
    ...members,
  ];
}

function blockFields(block: Block, requiredOnly: boolean): Lines {
  const attributes = sorted(block.attributes)
    .filter(([, attribute]) => attribute.required || !requiredOnly)
    .flatMap(([name, attribute]) => attributeField(name, attribute, requiredOnly));
  const blocks = sorted(block.blocks)
    .filter(([, nested]) => nested.minItems > 0 || !requiredOnly)
    .flatMap(([name, nested]) => [
      ...comment(nested.block.description),
      ...comment(itemCount(nested.minItems, nested.maxItems)),
      ...wrap(
        `${labelOf(name)}?: `,
        nestedType(nested, requiredOnly),
        nested.block.deprecated ? " @pravo(deprecated)" : "",
      ),
    ]);
  return [...attributes, ...blocks];
}

function itemCount(least: number, most: number): string {
  if (least === 0) return most === 0 ? "" : `At most ${most}.`;
  if (most === 0) return `At least ${least}.`;
  return least === most ? `Exactly ${least}.` : `From ${least} to ${most}.`;
}

function attributeField(name: string, attribute: Attribute, requiredOnly: boolean): Lines {
  const flags = [
    ...(attribute.sensitive ? ["sensitive"] : []),
    ...(attribute.writeOnly ? ["write_only"] : []),
    ...(attribute.deprecated ? ["deprecated"] : []),
  ];
  const type = attribute.nested ? nestedType(attribute.nested, requiredOnly) : typeLines(attribute.type);
  const presence = attribute.required || attribute.computed ? "" : "?";
  return [
    ...comment(attribute.description),
    ...wrap(
      `${labelOf(name)}${presence}: `,
      attribute.required ? type : nullable(type),
      flags.length > 0 ? ` @pravo(${flags.join(",")})` : "",
    ),
  ];
}

function callFields({ parameters, variadic, result }: FunctionSignature): Lines {
  const element = (prefix: string, { name, description, type, allowNull }: Parameter): Lines => [
    ...comment(description === "" ? name : `${name}: ${description}`),
    ...wrap(prefix, allowNull ? nullable(typeLines(type)) : typeLines(type), ","),
  ];
  const elements = [
    ...parameters.flatMap((parameter) => element("", parameter)),
    ...(variadic ? element("...", variadic) : []),
  ];
  return [
    ...(elements.length === 0 ? ["args: []"] : ["args: [", ...indent(elements), "]"]),
    ...wrap("result: ", nullable(typeLines(result)), ""),
  ];
}

function nestedType({ nesting, block }: Nested, requiredOnly: boolean): Lines {
  const element = braces(blockFields(block, requiredOnly));
  return nesting === "single" || nesting === "group" ? element : collectionOf(nesting, element);
}

function typeLines(type: Type): Lines {
  switch (type.kind) {
    case "dynamic":
      return ["_"];
    case "list":
    case "set":
    case "map":
      return collectionOf(type.kind, typeLines(type.element));
    case "tuple": {
      const elements = type.elements.map(typeLines);
      if (elements.every((element) => element.length === 1)) return [`[${elements.flat().join(", ")}]`];
      return ["[", ...indent(elements.flatMap((element) => wrap("", element, ","))), "]"];
    }
    case "object":
      // An object that is read from another node holds null for each attribute that it lacks.
      return braces(
        sorted(type.attributes).flatMap(([name, each]) =>
          wrap(`${labelOf(name)}?: `, nullable(typeLines(each)), ""),
        ),
      );
    default:
      return [type.kind];
  }
}

function collectionOf(kind: "list" | "set" | "map", element: Lines): Lines {
  return kind === "map" ? wrap("{[string]: ", element, "}") : wrap("[...", element, "]");
}

function nullable(type: Lines): Lines {
  return type[0] === "_" ? type : wrap("", type, " | null");
}

function braces(fields: Lines): Lines {
  return fields.length === 0 ? ["{}"] : ["{", ...indent(fields), "}"];
}

function wrap(before: string, lines: Lines, after: string): Lines {
  const last = lines.length - 1;
  return lines.map((line, index) => (index === 0 ? before : "") + line + (index === last ? after : ""));
}

function sorted<Entry>(entries: ReadonlyMap<string, Entry>): (readonly [string, Entry])[] {
  return [...entries].sort(([a], [b]) => byText(a, b));
}
