const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,15}))?$/;

/** Past this many padding zeros a number keeps its exponent, so `1e1000000` stays small. */
const MOST_ZEROS = 100;

/** A decimal number with every digit kept. Equal numbers have equal text. */
export class ExactNumber {
  readonly text: string;

  private constructor(text: string) {
    this.text = text;
  }

  /** A float stands for its shortest decimal text, which is how providers compare them. */
  static of(value: number | bigint | string): ExactNumber {
    if (typeof value === "number" && Number.isSafeInteger(value)) return new ExactNumber(String(value));
    const number = ExactNumber.parse(String(value));
    if (!number) throw new RangeError(`${value} is not a finite number`);
    return number;
  }

  static parse(text: string): ExactNumber | undefined {
    const [, sign, whole = "", fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
    if (whole === "" && fraction === "") return undefined;
    const padded = (whole + fraction).replace(/^0+/, "");
    let end = padded.length;
    while (padded[end - 1] === "0") end--;
    if (end === 0) return new ExactNumber("0");
    const power = Number(exponent) + padded.length - end - fraction.length;
    return new ExactNumber((sign === "-" ? "-" : "") + spell(padded.slice(0, end), power));
  }

  toString(): string {
    return this.text;
  }
}

function spell(digits: string, power: number): string {
  const point = digits.length + power;
  if (power > MOST_ZEROS || point < -MOST_ZEROS) return `${digits}e${power}`;
  if (power >= 0) return digits + "0".repeat(power);
  return point > 0 ? `${digits.slice(0, point)}.${digits.slice(point)}` : `0.${"0".repeat(-point)}${digits}`;
}
