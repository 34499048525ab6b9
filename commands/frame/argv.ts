import type { Command } from "@oclif/core";
import { PravoError } from "../../src/model/diagnostic.ts";
import { closest } from "../../src/model/suggestion.ts";
import { counterpartHint } from "./counterparts.ts";

type FlagTable = Readonly<Record<string, Pick<Command.Flag.Cached, "type" | "char">>>;

/** Flags whose value is optional, and so needs `=`, with what they mean without one. */
export const BARE_VALUES = new Map([["refresh", "all"]]);

interface Flag {
  readonly name: string;
  readonly takesValue: boolean;
  readonly value: string | undefined;
}

function isFlag(word: string): boolean {
  return /^-\D/.test(word) && word !== "--";
}

/** Reads `--name`, `-name` and `-n`, each with or without `=VALUE`, and `-nVALUE`. */
function readFlag(word: string, flags: FlagTable): Flag | undefined {
  const [, written = "", value] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  const entries = Object.entries(flags);
  const [name, flag] = entries.find(([long, { char }]) => long === written || char === written) ?? [];
  if (name && flag) return { name, takesValue: flag.type === "option", value };
  // A mistyped long flag with one dash must not pass for a short one with its value attached.
  if (closest(written, Object.keys(flags)) !== undefined) return undefined;
  const [short] = entries.find(([, { char, type }]) => type === "option" && char === word[1]) ?? [];
  return short === undefined ? undefined : { name: short, takesValue: true, value: word.slice(2) };
}

export interface Invocation {
  /** The words that name a command or topic; none for the top level. */
  readonly path: readonly string[];
  readonly rest: readonly string[];
}

/** Takes the command's name out of the arguments. Global flags may stand before and between its words. */
export function splitCommand(
  argv: readonly string[],
  ids: readonly string[],
  globals: FlagTable,
): Invocation {
  const path: string[] = [];
  const skipped: string[] = [];
  const pending = [...argv];
  for (let word = pending[0]; word !== undefined; word = pending[0]) {
    const flag = isFlag(word) ? readFlag(word, globals) : undefined;
    const id = [...path, word].join(":");
    if (flag) skipped.push(...pending.splice(0, flag.takesValue && flag.value === undefined ? 2 : 1));
    else if (ids.some((known) => known === id || known.startsWith(`${id}:`)))
      path.push(...pending.splice(0, 1));
    else break;
  }
  return { path, rest: [...skipped, ...pending] };
}

export interface Arguments {
  /** As `--name` or `--name=VALUE`. */
  readonly flags: readonly string[];
  readonly operands: readonly string[];
  /** The first word that is no flag of the command, or misuses one. */
  readonly mistake?: PravoError;
}

/** Brings the ways in which people write flags to the one that oclif parses. */
export function readArguments(argv: readonly string[], table: FlagTable): Arguments {
  const flags: string[] = [];
  const operands: string[] = [];
  let mistake: PravoError | undefined;
  const pending = [...argv];
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    const flag = isFlag(word) ? readFlag(word, table) : undefined;
    if (word === "--") operands.push(...pending.splice(0));
    else if (!isFlag(word)) operands.push(word);
    else if (!flag) mistake ??= unknownFlag(word, table);
    else if (flag.takesValue) {
      const value = flag.value ?? BARE_VALUES.get(flag.name) ?? pending.shift();
      if (value === undefined) mistake ??= new PravoError("failure", `--${flag.name} needs a value`);
      else flags.push(`--${flag.name}=${value}`);
    } else if (flag.value === undefined || flag.value === "true") flags.push(`--${flag.name}`);
    else if (flag.value !== "false") mistake ??= new PravoError("failure", `--${flag.name} takes no value`);
  }
  return { flags, operands, mistake };
}

function unknownFlag(word: string, table: FlagTable): PravoError {
  const [written = ""] = word.split("=");
  const meant = closest(written.replace(/^-+/, ""), Object.keys(table));
  return new PravoError("failure", `unknown flag ${written}`, {
    hint: counterpartHint(written) ?? (meant && `Did you mean --${meant}?`),
  });
}
