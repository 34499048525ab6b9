import { compareNumbers } from "../../number/arithmetic.ts";
import { isNumeric } from "../../number/decimal.ts";
import { BuiltinError, type Data, isList, isStruct, kindOf } from "../builtin.ts";
import { fail, show } from "../define.ts";

const DEEPEST = 500;

export function limitDepth(depth: number): void {
  if (depth > DEEPEST) throw new BuiltinError(`nested more than ${DEEPEST} levels deep`, "limit");
}

/** What a text may hold, so that each parser's tree stays within a 1 GB heap. */
const MOST_TOKENS = { JSON: 5_000_000, YAML: 2_000_000, TOML: 1_000_000 };

export function limitTokens(count: number, format: keyof typeof MOST_TOKENS): void {
  if (count <= MOST_TOKENS[format]) return;
  throw new BuiltinError(`${format} text has more than the limit of ${MOST_TOKENS[format]} tokens`, "limit");
}

/** A key that a document repeats is unified, as a repeated CUE field is. */
export function addField(fields: Map<string, Data>, label: string, value: Data): void {
  const earlier = fields.get(label);
  fields.set(label, earlier === undefined ? value : unify(label, earlier, value));
}

function unify(label: string, left: Data, right: Data): Data {
  if (left === right) return left;
  if (isStruct(left) && isStruct(right)) {
    const fields = new Map(left);
    for (const [inner, value] of right) addField(fields, inner, value);
    return fields;
  }
  if (isList(left) && isList(right) && left.length === right.length) {
    return left.map((item, index) => unify(label, item, right[index] ?? null));
  }
  const same =
    isNumeric(left) && isNumeric(right) ? compareNumbers(left, right) === 0 : show(left) === show(right);
  if (same && kindOf(left) === kindOf(right)) return left;
  return fail(`${label}: conflicting values ${show(right)} and ${show(left)}`);
}
