import { Flags } from "@oclif/core";
import { addressOf } from "../src/model/address.ts";
import { PravoError } from "../src/model/diagnostic.ts";
import { ExactNumber } from "../src/model/number.ts";
import { parsePath, type MarkedValue } from "../src/model/path.ts";
import { didYouMean } from "../src/model/suggestion.ts";
import { unwrap, type Value } from "../src/model/value.ts";
import { outputsDocument } from "../src/render/plan-document.ts";
import { PURGED } from "../src/render/record.ts";
import { outputLabel, outputLines, valueLines } from "../src/render/value.ts";
import type { State } from "../src/state/store.ts";
import { operand, PravoCommand } from "./frame/command.ts";
import { atFlag, stateFlags } from "./frame/flags.ts";
import { readState, secrecyOf } from "./frame/root.ts";
import { stderr, stdout } from "./frame/terminal.ts";

export class Output extends PravoCommand {
  static override summary = "Print the recorded outputs.";
  static override description = "Naming an output, or asking for JSON, prints sensitive values too.";
  static override args = { name: operand({ description: "Print only this output's value." }) };
  static override flags = {
    raw: Flags.boolean({ summary: "Print a string, number or bool bare: no quotes and no newline." }),
    ...atFlag,
    ...stateFlags,
  };
  static override examples = [
    "pravo output",
    { description: "In a script", command: 'ssh "$(pravo output host --raw)"' },
    { description: "As it was before the last change", command: "pravo output host --at head~1" },
  ];

  async run(): Promise<void> {
    const {
      args: { name },
      flags,
    } = await this.parse(Output);
    if (flags.raw && (flags.json || name === undefined)) {
      throw new PravoError(
        "failure",
        flags.json ? "--raw cannot be used with --json" : "--raw needs the name of an output",
      );
    }
    const { outputs } = await readState(flags);
    if (name !== undefined) {
      const { value } = outputNamed(outputs, name);
      // A script would take the placeholder for the value.
      if (value === PURGED) {
        throw new PravoError("failure", `the value of ${name} at that point has been purged`, {
          hint: "Name a later point.",
        });
      }
      if (flags.json) stdout.json(value);
      else if (flags.raw) printRaw(name, value);
      else stdout.print(valueLines(value, []));
    } else if (flags.json) stdout.json(outputsDocument(outputs, { showSensitive: true }));
    else if (outputs.size === 0) stderr.print(["No outputs are recorded."]);
    else stdout.print(outputLines(outputs, secrecyOf(flags)));
  }
}

/** By its address, or as the list of outputs quotes it. */
function outputNamed(outputs: State["outputs"], name: string): MarkedValue {
  const path = parsePath(name);
  const output =
    (path && outputs.get(addressOf(path))) ?? [...outputs].find(([each]) => outputLabel(each) === name)?.[1];
  if (output) return output;
  const names = [...outputs.keys()].sort();
  const known =
    names.length > 0
      ? `The outputs are ${names.join(", ")}.`
      : "No outputs are recorded; an apply records them.";
  throw new PravoError("failure", `there is no output named ${name}`, {
    hint: didYouMean(name, names) ?? known,
  });
}

function printRaw(name: string, value: Value): void {
  const plain = unwrap(value);
  if (typeof plain !== "string" && typeof plain !== "boolean" && !(plain instanceof ExactNumber)) {
    throw new PravoError("failure", `--raw prints a string, number or bool, and ${name} is none of these`, {
      hint: "Use --json instead.",
    });
  }
  // A script gets every byte; a terminal gets them inert, and its prompt on a new line.
  if (process.stdout.isTTY) stdout.print([String(plain).replace(/\n$/, "")]);
  else stdout.write(String(plain));
}
