/** Compiles struct literals and comprehensions, which are what brings names into scope. */
import type * as ast from "../syntax/ast.ts";
import { append } from "./append.ts";
import { compile } from "./compile.ts";
import {
  type Body,
  type Clause,
  type Comprehension,
  type Declaration,
  type Expr,
  literal,
  OPTIONAL,
  PRESENT,
  REQUIRED,
  type StaticField,
  TOP,
} from "./expr.ts";
import { type Key, keyOf } from "./key.ts";
import { type Binding, circularLet, Lexical, nameOf } from "./lexical.ts";
import type { FileContext } from "./program.ts";

const PRESENCES = { regular: PRESENT, optional: OPTIONAL, required: REQUIRED } as const;

/** A struct with more fields than this gives them vertices only as they are looked up. */
const MOST_EAGER_FIELDS = 32;
/** The same, for a struct of nothing but fields, of which so many are optional. */
const MOST_EAGER_OPTIONALS = 3;

/** In the path of an error, a label that is not known while compiling. */
const UNNAMED: Key = { identifier: "[]" };

/** An expression that may be referred to before it has been compiled. */
interface Forward {
  expr: Expr;
}

/** A `yielded` struct is the body of a comprehension. */
export function compileStruct(file: FileContext, scope: Lexical, node: ast.Struct, yielded: boolean): Expr {
  if (node.lazy === true) {
    let body: Body | undefined;
    const compileNow = (): Body => file.late(() => compileBody(file, scope, node.declarations, yielded));
    return { kind: "struct", at: node, body: () => (body ??= compileNow()) };
  }
  const [first] = node.declarations;
  // Braces around a literal change the order of fields. Around anything else they matter only in a cycle.
  if (node.declarations.length === 1 && first?.kind === "embedding" && first.value.kind !== "struct")
    return { ...compile(file, scope, first.value), braced: true };
  const body = compileBody(file, scope, node.declarations, yielded);
  return { kind: "struct", at: node, body: () => body };
}

export function compileBody(
  file: FileContext,
  outer: Lexical | undefined,
  nodes: readonly ast.Declaration[],
  yielded: boolean,
): Body {
  const scope = new Lexical(outer, nodes);
  let forwards: Map<ast.Declaration, Forward> | undefined;
  for (const node of nodes) {
    const forward =
      node.kind === "field"
        ? declareAlias(file, scope, node)
        : node.kind === "let" && declareLet(file, scope, node);
    if (forward) (forwards ??= new Map<ast.Declaration, Forward>()).set(node, forward);
  }
  const declarations: Declaration[] = [];
  let open = false;
  for (const node of nodes) {
    const forward = forwards?.get(node);
    if (node.kind === "field") declarations.push(compileField(file, scope, node, forward));
    else if (node.kind === "let" && forward !== undefined) forward.expr = compileLet(file, scope, node);
    else if (node.kind === "comprehension") declarations.push(compileComprehension(file, scope, node));
    else if (node.kind === "embedding") {
      declarations.push({ kind: "embed", at: node, value: compile(file, scope, node.value) });
    } else if (node.kind === "ellipsis") {
      open = true;
      if (node.type !== undefined) file.reject("a type after ... is not supported in a struct", node);
    }
  }
  checkBindings(file, scope);
  const embeds = declarations.some(({ kind }) => kind === "embed" || kind === "comprehension");
  const hasData = declarations.some(
    (one) => one.kind === "static" && typeof one.key === "string" && one.presence !== OPTIONAL,
  );
  return {
    declarations: declarations.slice(),
    embeds,
    open,
    isStruct: hasData || !(embeds || yielded),
    index: indexOf(declarations),
  };
}

function isWorthIndexing(declarations: readonly Declaration[]): boolean {
  let optionals = 0;
  let plain = true;
  for (const one of declarations) {
    // The fields of a comprehension take their places among those around it, which an index could not tell.
    if (one.kind === "comprehension") return false;
    if (one.kind !== "static") plain = false;
    else if (one.presence === OPTIONAL) optionals++;
  }
  return declarations.length > MOST_EAGER_FIELDS || (plain && optionals > MOST_EAGER_OPTIONALS);
}

function indexOf(declarations: readonly Declaration[]): Body["index"] {
  if (!isWorthIndexing(declarations)) return undefined;
  const index = new Map<Key, StaticField[]>();
  for (const declaration of declarations) {
    if (declaration.kind !== "static") continue;
    index.set(declaration.key, append(index.get(declaration.key), declaration));
  }
  return index;
}

function bind(
  file: FileContext,
  scope: Lexical,
  declaration: ast.Identifier,
  role: Binding["role"],
  refer: Binding["refer"],
): void {
  const { name } = declaration;
  const rival = scope.bindings?.get(name);
  if (name === "_") {
    if (role === "alias") file.reject("cannot use _ as alias or let clause", declaration);
  } else if (scope.hasField(name)) {
    file.reject(`cannot have both alias and field with name "${name}" in same scope`, declaration);
  } else if (rival === undefined) {
    (scope.bindings ??= new Map<string, Binding>()).set(name, { declaration, role, used: false, refer });
  } else if (role === "alias") {
    file.reject(`alias "${name}" redeclared in same scope`, declaration, rival.declaration);
  }
}

function checkBindings(file: FileContext, scope: Lexical): void {
  if (scope.bindings === undefined) return;
  for (const { role, used, declaration } of scope.bindings.values()) {
    if (role === "alias" && !used)
      file.reject(`unreferenced alias or let clause ${declaration.name}`, declaration);
  }
  const circular = circularLet(scope.bindings.values());
  if (circular !== undefined) file.reject("cyclic references in let clause or alias", circular.declaration);
}

function staticKey(file: FileContext, { label }: ast.Field): Key | undefined {
  if (label.kind === "identifier") return keyOf(label.name, file.package.importPath);
  return label.kind === "string" ? label.value.normalize() : undefined;
}

/** Gives what to fill in with the label, if that is computed. */
function declareAlias(file: FileContext, scope: Lexical, node: ast.Field): Forward | undefined {
  const { label, alias } = node;
  if (alias === undefined || label.kind === "pattern") return undefined;
  const key = staticKey(file, node);
  if (key !== undefined) {
    bind(file, scope, alias, "alias", (up, at) => ({ kind: "field", at, up, key }));
    return undefined;
  }
  const forward = { expr: literal(TOP, label) };
  bind(file, scope, alias, "alias", (up, at) => ({
    kind: "computedField",
    at,
    up,
    label: () => forward.expr,
  }));
  return forward;
}

function declareLet(
  file: FileContext,
  scope: Lexical,
  node: ast.Let,
  role: Binding["role"] = "alias",
): Forward {
  const forward = { expr: literal(TOP, node) };
  const name = { identifier: node.name.name };
  bind(file, scope, node.name, role, (up, at) => ({ kind: "let", at, up, name, value: () => forward.expr }));
  return forward;
}

function compileLet(file: FileContext, scope: Lexical, { name, value }: ast.Let): Expr {
  scope.defining = scope.bindings?.get(name.name);
  const expr = compile(file, scope, value);
  scope.defining = undefined;
  return expr;
}

function compileField(
  file: FileContext,
  scope: Lexical,
  node: ast.Field,
  forward: Forward | undefined,
): Declaration {
  const { label } = node;
  if (label.kind === "pattern") return compilePattern(file, scope, node, label);
  if (nameOf(node) === "_") file.reject("cannot use _ as label", label);
  const presence = PRESENCES[node.presence];
  const key = staticKey(file, node);
  file.path.push(key ?? UNNAMED);
  const value = compileValue(file, scope, node);
  file.path.pop();
  if (key !== undefined) return { kind: "static", at: node, key, presence, value };
  const computed = compile(file, scope, label);
  if (forward !== undefined) forward.expr = computed;
  return { kind: "dynamic", at: node, label: computed, presence, value };
}

function compilePattern(
  file: FileContext,
  scope: Lexical,
  node: ast.Field,
  pattern: ast.Pattern,
): Declaration {
  const binds = node.alias !== undefined || pattern.alias !== undefined;
  const inner = binds ? new Lexical(scope) : scope;
  if (pattern.alias !== undefined)
    bind(file, inner, pattern.alias, "variable", (up, at) => ({ kind: "label", at, up }));
  if (node.alias !== undefined) {
    const label: Expr = { kind: "label", at: pattern, up: 0 };
    bind(file, inner, node.alias, "variable", (up, at) => ({
      kind: "computedField",
      at,
      up,
      label: () => label,
    }));
  }
  const constraint = compile(file, scope, pattern.constraint);
  file.path.push(UNNAMED);
  const value = compileValue(file, inner, node);
  file.path.pop();
  return { kind: "pattern", at: node, constraint, binds, value };
}

function compileValue(file: FileContext, scope: Lexical, node: ast.Field): Expr {
  if (node.valueAlias === undefined) return file.inject(node, compile(file, scope, node.value));
  const inner = new Lexical(scope);
  bind(file, inner, node.valueAlias, "variable", (up, at) => ({ kind: "self", at, up }));
  return file.inject(node, { kind: "aliased", at: node.value, value: compile(file, inner, node.value) });
}

export function compileComprehension(
  file: FileContext,
  outer: Lexical,
  node: ast.Comprehension,
): Comprehension {
  let scope = outer;
  const clauses = node.clauses.map((clause): Clause => {
    if (clause.kind === "if") return { kind: "if", condition: compile(file, scope, clause.condition) };
    const before = scope;
    scope = new Lexical(before);
    if (clause.kind === "let") {
      // The name is not in scope in its own value, though the value is evaluated in the new environment.
      const value = compile(file, scope, clause.value);
      declareLet(file, scope, clause, "variable").expr = value;
      return { kind: "let" };
    }
    const source = compile(file, before, clause.value);
    if (clause.key !== undefined)
      bind(file, scope, clause.key, "variable", (up, at) => ({ kind: "label", at, up }));
    bind(file, scope, clause.name, "variable", (up, at) => ({ kind: "element", at, up }));
    return { kind: "for", source, keyed: clause.key !== undefined && clause.key.name !== "_" };
  });
  return { kind: "comprehension", at: node, clauses, body: compileStruct(file, scope, node.body, true) };
}
