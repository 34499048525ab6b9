import { PravoError } from "../../src/model/diagnostic.ts";
import { formatPath, parsePath, valueAt, type MarkedValue, type Path } from "../../src/model/path.ts";
import { didYouMean } from "../../src/model/suggestion.ts";
import { byText } from "../../src/model/text.ts";
import { isBlank } from "../../src/model/difference.ts";
import { entriesOf } from "../../src/model/value.ts";
import type { Secrecy } from "../../src/render/mask.ts";
import { leavesBelow, placeIn } from "../../src/render/places.ts";
import type { AttributeOrigin } from "../../src/state/history.ts";
import { blameDocument, blameLines } from "../../src/render/history.ts";
import { objectOf } from "../../src/render/record.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { atFlag, stateFlags } from "../frame/flags.ts";
import { secrecyOf, stateAt, withHistory } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";
import { recordAt } from "./records.ts";

export class StateBlame extends PravoCommand {
  static override summary = "Show what last changed each attribute of a record.";
  static override description =
    "An attribute is followed by the values nested in it. The columns are the attribute, the transaction, its time, whether an apply or a refresh made the change, who ran it, the git commit and the value.";
  static override args = {
    addr: operand({ required: true, description: "The record's address." }),
    attribute: operand({ description: "Only this attribute, such as tags.owner or spec[0]." }),
  };
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = ["pravo state blame web", "pravo state blame web content"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateBlame);
    await withHistory(flags, async (history) => {
      const state = await stateAt(history, flags.at);
      const record = recordAt(state, args.addr);
      const [object, secrecy] = [objectOf(record), secrecyOf(flags)];
      const names = [...entriesOf(object.value)].map(([name]) => String(name)).sort(byText);
      const asked =
        args.attribute === undefined
          ? names.map((name) => [name])
          : [attributeIn(object, args.attribute, secrecy)];
      const paths = asked.flatMap((path) => [path, ...leavesBelow(object, path, secrecy)]);
      const origins = (await history.blame(record.address, state.seq, paths)).filter(
        (origin) => asked.includes(origin.path) || !wasNeverSet(origin, object),
      );
      stdout.answer(flags, { lines: blameLines(origins, object, secrecy), document: blameDocument(origins) });
    });
  }
}

/** A path into a secret stands for the whole of it, so that no answer tells which keys it has. */
function attributeIn(object: MarkedValue, written: string, secrecy: Secrecy): Path {
  const { path } = placeIn([object], parsePath(written) ?? [], secrecy);
  if (path.length > 0 && valueAt(object.value, path) !== undefined) return path;
  const leaves = leavesBelow(object, [], secrecy);
  const known = leaves.flatMap((leaf) => [leaf.slice(0, 1), leaf]);
  const namesakes = leaves.filter((leaf) => leaf.at(-1) === written).slice(0, 3);
  throw new PravoError("failure", `the record has no attribute ${written}`, {
    hint:
      namesakes.length > 0
        ? `Did you mean ${namesakes.map(formatPath).join(" or ")}?`
        : (didYouMean(written, known.map(formatPath)) ?? "Leave it out to list them all."),
  });
}

/** A nested block has hundreds of these. */
function wasNeverSet({ path, action }: AttributeOrigin, { value }: MarkedValue): boolean {
  return (action === "create" || action === "import") && isBlank(valueAt(value, path) ?? null);
}
