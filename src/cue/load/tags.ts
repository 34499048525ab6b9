import { randomBytes } from "node:crypto";
import { hostname, userInfo } from "node:os";
import { collecting, loadError, problemAt } from "../error.ts";
import type { Problem } from "../host.ts";
import type { Attribute, Expression, Field, File } from "../syntax/ast.ts";
import { attributeArguments } from "../syntax/attribute.ts";
import { parseExpression } from "../syntax/parser.ts";
import { isIdentifier } from "../syntax/quote.ts";
import { type Node, walk } from "../syntax/walk.ts";
import { literalOf } from "./literal.ts";
import type { Injection } from "./package.ts";

export interface TagOptions {
  /** From `-t NAME=VALUE`. Each must be declared, unless it is among `optionalTags`. */
  readonly tags?: ReadonlyMap<string, string>;
  readonly optionalTags?: ReadonlySet<string>;
  /** From `-t NAME`, which turns on `@if(NAME)` and picks from `@tag(TAG,short=NAME|...)`. */
  readonly switches?: ReadonlySet<string>;
  /** What fills `@tag(TAG,var=NAME)`. Without it such tags are left unset. */
  readonly variables?: ReadonlyMap<string, string>;
}

export interface Tag {
  readonly field: Field;
  readonly attribute: Attribute;
  readonly name: string;
  readonly type: string;
  readonly shorthands: readonly string[];
  readonly variable: string | undefined;
}

const types = ["string", "int", "number", "bool"];

/** The values for `-T`, with the system and architecture under Go's names. */
export function systemVariables(directory: string): Map<string, string> {
  const goNames: Readonly<Record<string, string>> = {
    win32: "windows",
    sunos: "solaris",
    x64: "amd64",
    ia32: "386",
  };
  return new Map([
    ["now", new Date().toISOString()],
    ["os", goNames[process.platform] ?? process.platform],
    ["arch", goNames[process.arch] ?? process.arch],
    ["cwd", directory],
    ["username", username()],
    ["hostname", hostname()],
    ["rand", BigInt(`0x${randomBytes(16).toString("hex")}`).toString()],
  ]);
}

function username(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no entry in the password file.
    return process.env["USER"] ?? "";
  }
}

export function declaredTags(files: readonly File[], problems: Problem[]): Tag[] {
  const tags: Tag[] = [];
  for (const file of files.filter(({ source }) => source.text.includes("@tag("))) {
    walk<string | undefined>(file.declarations, undefined, (node, outer) => {
      const barred = outer ?? barsTags(node);
      if (node.kind !== "field") return barred;
      for (const attribute of node.attributes.filter(({ name }) => name === "tag")) {
        if (barred === undefined) collecting(problems, () => tags.push(readTag(node, attribute)));
        else problems.push(problemAt("load", `@tag not allowed within ${barred}`, [attribute]));
      }
      return barred;
    });
  }
  return tags;
}

function barsTags(node: Node): string | undefined {
  if (node.kind === "list") return "lists";
  if (node.kind === "comprehension") return "comprehension";
  if (node.kind !== "field") return undefined;
  const named = node.label.kind === "identifier" || node.label.kind === "string";
  return named && node.presence === "regular" ? undefined : "field constraint";
}

function readTag(field: Field, attribute: Attribute): Tag {
  const [first, ...rest] = attributeArguments(attribute);
  const option = (key: string): string | undefined => rest.find((each) => each.key === key)?.value;
  const name = first?.key ?? "";
  const type = option("type") ?? "string";
  const shorthands = option("short")?.split("|") ?? [];
  const malformed = [name, ...shorthands].find((word) => !isIdentifier(word));
  if (malformed !== undefined) throw loadError(`invalid identifier "${malformed}"`, [attribute]);
  if (!types.includes(type))
    throw loadError(`invalid type "${type}"`, [attribute], `The types are ${types.join(", ")}.`);
  return { field, attribute, name, type, shorthands, variable: option("var") };
}

/** What is to be unified with a tag's field. Notes in `usedVariables` a variable that it draws on. */
export function tagInjections(
  tag: Tag,
  options: TagOptions,
  usedVariables: Map<string, string>,
): Injection[] {
  const given = [
    options.tags?.get(tag.name),
    ...tag.shorthands.filter((word) => options.switches?.has(word)),
  ];
  const values = given.filter((text) => text !== undefined).map((text) => typedValue(tag, tag.type, text));
  if (values.length === 0 && tag.variable !== undefined && options.variables !== undefined) {
    const text = options.variables.get(tag.variable);
    if (text === undefined) throw loadError(`tag variable '${tag.variable}' not found`, [tag.attribute]);
    usedVariables.set(tag.variable, text);
    values.push(typedValue(tag, tag.variable === "rand" ? "int" : "string", text));
  }
  return values.map((value) => ({ value, tag: tag.name }));
}

/** The messages leave the value out, since a tag may carry a secret. */
function typedValue({ name, attribute }: Tag, type: string, text: string): Expression {
  if (type === "string") return literalOf(text, attribute);
  if (type === "bool") {
    if (/^(1|t|T|true|True|TRUE)$/.test(text)) return literalOf(true, attribute);
    if (/^(0|f|F|false|False|FALSE)$/.test(text)) return literalOf(false, attribute);
    throw loadError(
      `invalid boolean for injection tag "${name}"`,
      [attribute],
      `Give -t ${name}=true or -t ${name}=false.`,
    );
  }
  const number = collecting([], () => parseExpression(text.replace(/^[+-]/, "")));
  if (number?.kind !== "int" && (number?.kind !== "float" || type === "int")) {
    const hint = `Give ${type === "int" ? "a whole number" : "a number"}, as in -t ${name}=3.`;
    throw loadError(`invalid ${type} for injection tag "${name}"`, [attribute], hint);
  }
  const span = { source: attribute.source, start: attribute.start, end: attribute.end };
  const operand = { ...number, ...span };
  return text.startsWith("-") ? { kind: "unary", ...span, operator: "-", operand } : operand;
}

/** The tags and switches that were given and that nothing declares. */
export function checkGiven(
  tags: readonly Tag[],
  consulted: ReadonlySet<string>,
  options: TagOptions,
): Problem[] {
  const names = new Set(tags.map(({ name }) => name));
  const switches = new Set([...consulted, ...tags.flatMap(({ shorthands }) => shorthands)]);
  const usable = [
    ...[...names].map((name) => `-t ${name}=VALUE`),
    ...[...switches].map((name) => `-t ${name}`),
  ];
  const hint =
    usable.length > 0 ? `This package takes ${usable.join(", ")}.` : "This package declares no tags.";
  return [
    ...[...(options.tags?.keys() ?? [])]
      .filter((name) => !names.has(name) && options.optionalTags?.has(name) !== true)
      .map((name) => problemAt("load", `no tag for "${name}"`, [], hint)),
    ...[...(options.switches ?? [])]
      .filter((name) => !switches.has(name))
      .map((name) => problemAt("load", `tag "${name}" not used in any file`, [], hint)),
  ];
}
