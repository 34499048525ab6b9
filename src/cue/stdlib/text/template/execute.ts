import { BuiltinError } from "../../builtin.ts";
import { limitSize } from "../../define.ts";
import { quote } from "../../strconv/quote.ts";
import type { Branch, Command, Operand, Pipeline, Statement, Templates } from "./parse.ts";
import { refuse } from "./tokens.ts";
import { isFields, isTrue, itemsOf, showValue, typeName, type Value } from "./value.ts";

const DEEPEST = 500;
const MOST_STEPS = 10_000_000;

type Jump = "break" | "continue" | undefined;

function* counting(end: bigint): Iterable<readonly [Value, Value]> {
  for (let index = 0n; index < end; index++) yield [index, index];
}

class Execution {
  output = "";
  readonly #templates: Templates;
  /** The innermost is last. */
  #variables: { readonly name: string; value: Value }[] = [];
  #line = 1;
  #depth = 0;
  #steps = 0;

  constructor(templates: Templates) {
    this.#templates = templates;
  }

  template(name: string, dot: Value): void {
    const outer = this.#variables;
    this.#variables = [{ name: "$", value: dot }];
    this.#run(this.#templates.get(name) ?? this.#refuse(`template ${quote(name)} not defined`), dot);
    this.#variables = outer;
  }

  #run(statements: readonly Statement[], dot: Value): Jump {
    this.#steps += statements.length + 1;
    if (this.#steps > MOST_STEPS)
      throw new BuiltinError(`template takes more than ${MOST_STEPS} steps`, "limit");
    if (++this.#depth > DEEPEST)
      throw new BuiltinError(`template nests more than ${DEEPEST} levels deep`, "limit");
    const known = this.#variables.length;
    let jump: Jump;
    for (const statement of statements) {
      jump = this.#statement(statement, dot);
      if (jump) break;
      limitSize(this.output.length, "characters");
    }
    this.#variables.length = known;
    this.#depth--;
    return jump;
  }

  #statement(statement: Statement, dot: Value): Jump {
    switch (statement.kind) {
      case "text":
        this.output += statement.text;
        return undefined;
      case "print": {
        const value = this.#pipeline(statement.pipeline, dot);
        if (statement.pipeline.variables.length === 0) this.output += showValue(value ?? "<no value>");
        return undefined;
      }
      case "template":
        this.#line = statement.line;
        this.template(statement.name, statement.pipeline ? this.#pipeline(statement.pipeline, dot) : null);
        return undefined;
      case "break":
      case "continue":
        return statement.kind;
      default: {
        const known = this.#variables.length;
        const jump = this.#branch(statement, dot);
        this.#variables.length = known;
        return jump;
      }
    }
  }

  #branch({ kind, pipeline, body, otherwise }: Branch, dot: Value): Jump {
    const value = this.#pipeline(pipeline, dot);
    if (kind !== "range")
      return isTrue(value) ? this.#run(body, kind === "with" ? value : dot) : this.#run(otherwise, dot);
    let isEmpty = true;
    for (const entry of this.#entries(value)) {
      isEmpty = false;
      for (const [index, name] of pipeline.variables.entries()) {
        this.#variable(name).value = entry[index + 2 - pipeline.variables.length] ?? null;
      }
      if (this.#run(body, entry[1]) === "break") break;
    }
    return isEmpty ? this.#run(otherwise, dot) : undefined;
  }

  #entries(value: Value): Iterable<readonly [Value, Value]> {
    if (isFields(value)) return value;
    if (typeof value === "bigint") return counting(value);
    const items = itemsOf(value ?? []) ?? this.#refuse(`range can't iterate over ${showValue(value)}`);
    return items.map((item, index) => [BigInt(index), item]);
  }

  #pipeline(pipeline: Pipeline, dot: Value): Value {
    this.#line = pipeline.line;
    let piped: Value[] = [];
    for (const command of pipeline.commands) piped = [this.#command(command, piped, dot)];
    const [value = null] = piped;
    for (const name of pipeline.variables) {
      if (pipeline.declares) this.#variables.push({ name, value });
      else this.#variable(name).value = value;
    }
    return value;
  }

  #command([head, ...operands]: Command, piped: readonly Value[], dot: Value): Value {
    const count = operands.length + piped.length;
    if (head.kind === "nil") this.#refuse("nil is not a command");
    if (head.kind !== "function") {
      return count === 0 ? this.#operand(head, dot) : this.#refuse("can't give argument to non-function");
    }
    const { name, function: callee } = head;
    if (count < callee.least || count > callee.most) {
      this.#refuse(`wrong number of args for ${name}: want ${callee.least} got ${count}`);
    }
    const args: Value[] = [];
    for (const operand of operands) {
      const value = this.#operand(operand, dot);
      if (name === (isTrue(value) ? "or" : "and")) return value;
      args.push(value);
    }
    try {
      const result = callee.call([...args, ...piped]);
      if (typeof result === "string") limitSize(result.length, "characters");
      return result;
    } catch (error) {
      if (!(error instanceof BuiltinError) || error.code !== "conflict") throw error;
      return this.#refuse(`error calling ${name}: ${error.message}`);
    }
  }

  #operand(operand: Operand, dot: Value): Value {
    switch (operand.kind) {
      case "literal":
        return operand.value;
      case "nil":
        return null;
      case "dot":
        return dot;
      case "variable":
        return this.#variable(operand.name).value;
      case "function":
        return this.#command([operand], [], dot);
      case "group":
        return this.#pipeline(operand.pipeline, dot);
      case "field":
        return this.#field(operand.of, operand.name, dot) ?? null;
    }
  }

  /** Undefined for a missing field, whose own fields are missing too, where those of a null are an error. */
  #field(of: Operand, name: string, dot: Value): Value | undefined {
    const parent =
      of.kind === "field" ? this.#field(of.of, of.name, dot) : (this.#operand(of, dot) ?? undefined);
    if (parent === undefined || isFields(parent)) return parent?.get(name);
    return this.#refuse(`can't evaluate field ${name} in type ${typeName(parent)}`);
  }

  #variable(name: string): { value: Value } {
    return (
      this.#variables.findLast((variable) => variable.name === name) ??
      this.#refuse(`undefined variable: ${name}`)
    );
  }

  #refuse(message: string): never {
    return refuse(this.#line, message);
  }
}

export function execute(templates: Templates, data: Value): string {
  const execution = new Execution(templates);
  execution.template("", data);
  return execution.output;
}
