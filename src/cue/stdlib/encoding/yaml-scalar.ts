import { type Numeric } from "../../number/decimal.ts";
import { parseNumber } from "../../number/text.ts";

const INTEGER = /^([+-]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[+-]?\d+)?$/i;

export const NOT_FINITE = /^(?:[+-]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** What an unquoted scalar means: YAML 1.2's core schema, with 1.1's octals, binaries and underscores. */
export function resolvePlain(text: string): null | boolean | Numeric | string {
  if (/^(?:|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(?:true|True|TRUE)$/.test(text)) return true;
  if (/^(?:false|False|FALSE)$/.test(text)) return false;
  if (!/^[-+.\d]/.test(text)) return text;
  const bare = text.replaceAll("_", "");
  const [, sign, digits] = INTEGER.exec(bare) ?? [];
  if (digits !== undefined) return (sign === "-" ? -1n : 1n) * BigInt(digits.replace(/^0(?=\d)/, "0o"));
  return FLOAT.test(bare) && Number.isFinite(Number(bare)) ? parseNumber(bare) : text;
}
