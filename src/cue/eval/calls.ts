/**
 * Calls the standard library. This is the one place where arguments are checked and where a call is withheld for an
 * unknown; marks need no help, since reading an argument notes them.
 */
import { NumberError } from "../number/decimal.ts";
import { type Argument, type Builtin, BuiltinError, type Parameter, type Result } from "../stdlib/builtin.ts";
import { attempt, toData, Withheld } from "./data.ts";
import { describe } from "./describe.ts";
import { conflict, Failure, worse } from "./failure.ts";
import { ValueHandle, valueOf } from "./handle.ts";
import { LimitError, type Machine } from "./machine.ts";
import { settle, whole } from "./operand.ts";
import {
  ANY,
  BOOL,
  type Callable,
  formatKinds,
  FUNCTION,
  isFailure,
  isObstacle,
  isVertex,
  KINDS,
  type Kinds,
  kindsOf,
  type Obstacle,
  type Site,
  unknownOf,
  type Validator,
  type Value,
} from "./value.ts";

export function wrongCount(name: string, have: number, want: number, { at }: Site): Failure {
  const fault = have < want ? "not enough" : "too many";
  return conflict(`${fault} arguments in call to ${name} (have ${have}, want ${want})`, at);
}

export function wrongType(
  machine: Machine,
  value: Exclude<Value, Failure>,
  wanted: string,
  where: string,
  { at }: Site,
): Failure {
  const found = (): string => `${describe(machine, value)} (type ${formatKinds(kindsOf(value))})`;
  return conflict(() => `cannot use ${found()} as ${wanted} in ${where}`, at);
}

function kindsFor({ kinds }: Parameter): Kinds {
  return kinds.reduce((all, kind) => all | KINDS[kind], 0);
}

export function callableOf(name: string, builtin: Builtin): Callable {
  const { parameters, validator } = builtin;
  const least = parameters.filter(({ fallback }) => fallback === undefined).length;
  const callable: Callable = {
    type: "function",
    kinds: FUNCTION,
    name,
    call(machine, args, site) {
      if (validator && args.length === least - 1) return validatorOf(machine, name, builtin, args, site);
      if (args.length < least || args.length > parameters.length)
        return wrongCount(name, args.length, parameters.length, site);
      const result = invoke(machine, name, builtin, args, site);
      if (!(result instanceof Error)) return result;
      const incomplete = result instanceof BuiltinError && result.code === "incomplete";
      const code = result instanceof BuiltinError ? result.code : "conflict";
      return new Failure(code, !incomplete, `error in call to ${name}: ${result.message}`, [site.at]);
    },
  };
  if (!validator || parameters.length !== 1) return callable;
  return { ...callable, bare: (site) => constraintOf(name, builtin, [], site) };
}

function validatorOf(
  machine: Machine,
  name: string,
  builtin: Builtin,
  args: readonly Value[],
  site: Site,
): Value {
  const prepared = prepare(machine, name, builtin.parameters.slice(1), args, site, 2);
  return Array.isArray(prepared) ? constraintOf(name, builtin, args, site) : prepared;
}

function constraintOf(name: string, builtin: Builtin, args: readonly Value[], site: Site): Validator {
  const [subject] = builtin.parameters;
  const explaining: Builtin = {
    ...builtin,
    call(given) {
      const passed = builtin.call(given);
      const reason = passed === true ? undefined : builtin.explain?.(given);
      if (reason !== undefined) throw reason;
      return passed;
    },
  };
  return {
    type: "validator",
    kinds: subject === undefined ? ANY : kindsFor(subject),
    name,
    arguments: args,
    opens: false,
    env: site.env,
    at: site.at,
    check(machine, value) {
      const result = invoke(machine, name, explaining, [value, ...args], site);
      if (!(result instanceof Error)) return isObstacle(result) ? result : result === true;
      const incomplete = result instanceof BuiltinError && result.code === "incomplete";
      return incomplete ? new Failure("incomplete", false, result.message, [site.at]) : result.message;
    },
  };
}

function invoke(
  machine: Machine,
  name: string,
  builtin: Builtin,
  args: readonly Value[],
  site: Site,
): Value | Error {
  const prepared = prepare(machine, name, builtin.parameters, args, site, 1);
  const result = Array.isArray(prepared) ? attempt(() => run(machine, builtin, prepared, site)) : prepared;
  if (result instanceof Error) return result;
  if (isFailure(result)) return result.fatal ? result : result.within(`error in call to ${name}: `, site.at);
  return isObstacle(result) ? unknownOf(builtin.validator ? BOOL : ANY) : result;
}

function run(machine: Machine, builtin: Builtin, args: readonly Argument[], site: Site): Value | Error {
  let result: Result;
  try {
    result = builtin.call(args);
  } catch (error) {
    if (error instanceof BuiltinError && error.code === "limit") throw new LimitError(error.message, site.at);
    if (error instanceof BuiltinError || error instanceof NumberError) return error;
    throw error;
  }
  if (typeof result === "string" || result instanceof Uint8Array) machine.allocate(result.length, site.at);
  else if (Array.isArray(result)) machine.step(site.at, result.length);
  return valueOf(result, site);
}

/** Reads every argument, even after an unknown, so that the result has the marks of all. */
function prepare(
  machine: Machine,
  name: string,
  parameters: readonly Parameter[],
  args: readonly Value[],
  site: Site,
  firstNumber: number,
): Argument[] | Obstacle {
  const prepared: Argument[] = [];
  let failure: Failure | undefined;
  let unknown: Obstacle | undefined;
  parameters.forEach((parameter, index) => {
    const value = args[index];
    const where = `argument ${index + firstNumber} to ${name}`;
    const outcome = attempt(() =>
      prepared.push(
        value === undefined
          ? (parameter.fallback ?? null)
          : argumentOf(machine, parameter, value, where, site),
      ),
    );
    if (typeof outcome === "number") return;
    if (outcome.type === "failure") failure = worse(failure, outcome);
    else unknown = unknownOf(ANY);
  });
  return failure ?? unknown ?? prepared;
}

function argumentOf(
  machine: Machine,
  parameter: Parameter,
  value: Value,
  where: string,
  site: Site,
): Argument {
  if (isObstacle(value)) throw new Withheld(value);
  if (parameter.form === "schema") return new ValueHandle(machine, value, site);
  const stated = isVertex(value) ? settle(machine, value, site.at) : value;
  if (!isFailure(stated) && (kindsOf(stated) & kindsFor(parameter)) === 0) {
    throw new Withheld(wrongType(machine, stated, parameter.name, where, site));
  }
  const found = whole(machine, value, site, "argument");
  if (isObstacle(found)) throw new Withheld(found);
  return parameter.form === "data"
    ? toData(machine, found, site.env, site.at)
    : new ValueHandle(machine, found, site);
}
