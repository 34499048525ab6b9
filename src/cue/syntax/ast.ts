/**
 * The syntax of CUE 0.16. Literals hold their decoded values; their spelling, and the line breaks between
 * nodes, are read back from the source through each node's span.
 */
import type { SourceFile, Span } from "./source.ts";

export interface File {
  readonly source: SourceFile;
  /** Those before the package clause, such as `@if(prod)` and `@extern(embed)`. */
  readonly attributes: readonly Attribute[];
  readonly packageClause: PackageClause | undefined;
  readonly importDeclarations: readonly ImportDeclaration[];
  /** The imports of all import declarations. */
  readonly imports: readonly Import[];
  readonly declarations: readonly Declaration[];
  /** In source order. Only collected on request. */
  readonly comments: readonly Span[];
}

export interface PackageClause extends Span {
  readonly kind: "package";
  readonly name: Identifier;
}

export interface ImportDeclaration extends Span {
  readonly kind: "imports";
  readonly parenthesized: boolean;
  readonly imports: readonly Import[];
}

export interface Import extends Span {
  readonly kind: "import";
  readonly alias: Identifier | undefined;
  readonly literal: StringLiteral;
  /** Without the `:qualifier`. */
  readonly path: string;
  /** The qualifier, or else the last element of the path. */
  readonly packageName: string;
  /** What the file calls the package: the alias, or else the package name. */
  readonly name: string;
}

export type Declaration = Field | Embedding | Let | Comprehension | Ellipsis | Attribute;

export interface Field extends Span {
  readonly kind: "field";
  /** `X` in `X=label: value`. */
  readonly alias: Identifier | undefined;
  readonly label: FieldLabel;
  /** `a:`, `a?:` or `a!:`. */
  readonly presence: "regular" | "optional" | "required";
  /** `X` in `label: X=value`. */
  readonly valueAlias: Identifier | undefined;
  /** For `a: b: 1`, a struct without braces that holds `b: 1`. */
  readonly value: Expression;
  readonly attributes: readonly Attribute[];
}

/** A parenthesized expression or an interpolation names a dynamic field. Keywords come as identifiers. */
export type FieldLabel = Identifier | StringLiteral | Interpolation | Parenthesized | Pattern;

/** `[constraint]` or `[X=constraint]` as a label. */
export interface Pattern extends Span {
  readonly kind: "pattern";
  readonly alias: Identifier | undefined;
  readonly constraint: Expression;
}

export interface Embedding extends Span {
  readonly kind: "embedding";
  readonly value: Expression;
}

/** A declaration, or a clause of a comprehension. */
export interface Let extends Span {
  readonly kind: "let";
  readonly name: Identifier;
  readonly value: Expression;
}

export interface Comprehension extends Span {
  readonly kind: "comprehension";
  /** The first is a `for` or an `if`. */
  readonly clauses: readonly Clause[];
  readonly body: Struct;
}

export type Clause = For | If | Let;

export interface For extends Span {
  readonly kind: "for";
  readonly key: Identifier | undefined;
  readonly name: Identifier;
  /** What is iterated. */
  readonly value: Expression;
}

export interface If extends Span {
  readonly kind: "if";
  readonly condition: Expression;
}

/** `...`, which in a list may give the type of the remaining elements. */
export interface Ellipsis extends Span {
  readonly kind: "ellipsis";
  readonly type: Expression | undefined;
}

/** `@name(body)`. */
export interface Attribute extends Span {
  readonly kind: "attribute";
  readonly name: string;
  readonly body: string;
}

export type Expression =
  | Identifier
  | Bottom
  | NullLiteral
  | BoolLiteral
  | NumberLiteral
  | StringLiteral
  | BytesLiteral
  | Interpolation
  | Struct
  | List
  | Parenthesized
  | Selection
  | Index
  | Slice
  | Call
  | Unary
  | Binary;

/** Also `_`, `#Definition`, `_hidden` and the predeclared names. */
export interface Identifier extends Span {
  readonly kind: "identifier";
  readonly name: string;
}

export interface Bottom extends Span {
  readonly kind: "bottom";
}

export interface NullLiteral extends Span {
  readonly kind: "null";
}

export interface BoolLiteral extends Span {
  readonly kind: "bool";
  readonly value: boolean;
}

export interface NumberLiteral extends Span {
  readonly kind: "int" | "float";
  /** Unsigned and decimal. An int is digits alone (`1Ki` gives `1024`); a float is `D[.D][e[+-]D]`. */
  readonly text: string;
}

export interface StringLiteral extends Span {
  readonly kind: "string";
  readonly value: string;
}

export interface BytesLiteral extends Span {
  readonly kind: "bytes";
  readonly value: Uint8Array;
}

export interface Interpolation extends Span {
  readonly kind: "interpolation";
  readonly type: "string" | "bytes";
  /** Literal text at the even indexes, which include the first and the last, and expressions between. */
  readonly parts: readonly Expression[];
}

export interface Struct extends Span {
  readonly kind: "struct";
  readonly braces: boolean;
  /** The declarations are parsed when first read, which throws if they are malformed. */
  readonly lazy?: true;
  readonly declarations: readonly Declaration[];
}

export interface List extends Span {
  readonly kind: "list";
  readonly elements: readonly (Expression | Comprehension)[];
  readonly rest: Ellipsis | undefined;
}

export interface Parenthesized extends Span {
  readonly kind: "parenthesized";
  readonly value: Expression;
}

export interface Selection extends Span {
  readonly kind: "selection";
  readonly target: Expression;
  readonly selector: Identifier | StringLiteral;
}

export interface Index extends Span {
  readonly kind: "index";
  readonly target: Expression;
  readonly index: Expression;
}

export interface Slice extends Span {
  readonly kind: "slice";
  readonly target: Expression;
  readonly low: Expression | undefined;
  readonly high: Expression | undefined;
}

/** Also the old operators: `a div b` is `__div(a, b)`, whose callee lies after its first argument. */
export interface Call extends Span {
  readonly kind: "call";
  readonly callee: Expression;
  readonly arguments: readonly Expression[];
}

export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=" | "=~" | "!~";

/** `*` marks a default, and a comparison makes a bound. */
export type UnaryOperator = "+" | "-" | "!" | "*" | Comparison;

export interface Unary extends Span {
  readonly kind: "unary";
  readonly operator: UnaryOperator;
  readonly operand: Expression;
}

export type BinaryOperator = "|" | "&" | "||" | "&&" | Comparison | "+" | "-" | "*" | "/";

/** Operators associate to the left, so a long chain such as `a | b | c` is deep on the left. */
export interface Binary extends Span {
  readonly kind: "binary";
  readonly operator: BinaryOperator;
  readonly operatorStart: number;
  readonly left: Expression;
  readonly right: Expression;
}
