// The tags and variables that an evaluation was given, and what their declarations say of them.
import type { Program } from "../../cue/load/package.ts";
import { declaredTags, type Tag } from "../../cue/load/tags.ts";
import type { File } from "../../cue/syntax/ast.ts";
import { walk, type Node } from "../../cue/syntax/walk.ts";
import { remembered } from "../../model/memo.ts";
import type { Input } from "../../model/sources.ts";
import { writtenFiles } from "../generate/names.ts";
import { labelOf, outlineOf } from "../graph/outline.ts";
import type { InputMark } from "../marks.ts";
import type { Slots } from "../slots.ts";

export interface Given extends Pick<Input, "kind" | "name" | "text"> {
  /** One of these is on all that is derived from it. */
  readonly marks: readonly InputMark[];
  /** It is a bool, a number or a declared option. */
  readonly isPlain: boolean;
  readonly declared?: "sensitive" | "ephemeral";
}

/** An environment variable has no type. These are the texts that are too few to be a secret. */
const FLAG_OR_COUNT = /^(?:true|false|\d{0,3})$/;

/** The variables are those that the evaluation has come upon so far. */
export function givenInputs(program: Program, tags: ReadonlyMap<string, string>, slots: Slots): Given[] {
  const isOption = (text: string): boolean => optionsIn(slots.growth.files).has(text);
  const ofTags = [...tags].map(([name, text]): Given => {
    const declarations = tagsIn(program).filter((tag) => tag.name === name);
    const isTyped = declarations.some(({ type }) => type !== "string");
    const isPlain =
      isTyped || text === "" || declarations.some((tag) => tag.shorthands.includes(text)) || isOption(text);
    return { kind: "tag", name, text, marks: [slots.markTag(name)], isPlain };
  });
  const ofSystem = [...program.variables].map(([name, text]): Given => {
    const marks = tagsFilledBy(program, name)
      .filter((tag) => !tags.has(tag))
      .map((tag) => slots.markTag(tag));
    return { kind: "variable", name, text, marks, isPlain: name === "rand" || isOption(text) };
  });
  const ofEnvironment = [...slots.env].map(([name, { text, marks, isSensitive }]): Given => {
    const declared = slots.secretNames.has(name) ? "ephemeral" : isSensitive ? "sensitive" : undefined;
    const isPlain = !declared && (FLAG_OR_COUNT.test(text) || isOption(text));
    return { kind: "env", name, text, marks: [...marks], isPlain, declared };
  });
  return [...ofTags, ...ofSystem, ...ofEnvironment];
}

/** The tags that `-T` fills with this variable. */
export function tagsFilledBy(program: Program, variable: string): string[] {
  return tagsIn(program).flatMap((tag) => (tag.variable === variable ? tag.name : []));
}

const knownTags = new WeakMap<Program, readonly Tag[]>();

function tagsIn(program: Program): readonly Tag[] {
  return remembered(knownTags, program, () => declaredTags(program.main.files, []));
}

const knownOptions = new WeakMap<readonly File[], ReadonlySet<string>>();

/** The strings that the sources offer as alternatives, with `|` or `or`. They are recorded with the sources anyway. */
function optionsIn(files: readonly File[]): ReadonlySet<string> {
  return remembered(knownOptions, files, () => {
    const options = new Set<string>();
    const offer = (node: Node): void => {
      if (node.kind === "string") options.add(node.value);
      else if (node.kind === "unary" && node.operator === "*") offer(node.operand);
    };
    for (const { declarations } of writtenFiles(files)) {
      walk(declarations, undefined, (node) => {
        if (node.kind === "binary" && node.operator === "|") [node.left, node.right].forEach(offer);
        if (node.kind === "call" && node.callee.kind === "identifier" && node.callee.name === "or") {
          for (const text of textsBehind(node.arguments, files)) options.add(text);
        }
      });
    }
    return options;
  });
}

/** The strings and labels in these expressions, and in the fields that they name. */
function textsBehind(expressions: readonly Node[], files: readonly File[]): string[] {
  const { fields, locals } = outlineOf(files);
  const texts: string[] = [];
  const reached = new Set(expressions);
  for (const expression of reached) {
    walk([expression], undefined, (node) => {
      const text = node.kind === "string" ? node.value : node.kind === "field" ? labelOf(node) : undefined;
      if (text !== undefined) texts.push(text);
      const named = node.kind === "identifier" ? (locals.get(node.name) ?? fields.get(node.name)) : undefined;
      for (const value of named ?? []) reached.add(value);
    });
  }
  return texts;
}
