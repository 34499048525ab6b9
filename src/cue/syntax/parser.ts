import type { Attribute, Expression, File, Import, ImportDeclaration, PackageClause } from "./ast.ts";
import { Grammar } from "./grammar.ts";
import { Scanner } from "./scanner.ts";
import { SourceFile, type Span } from "./source.ts";

export interface ParseOptions {
  readonly comments?: boolean;
  /**
   * Puts off parsing each struct that opens on a line indented by two tabs. It is taken to end at the next
   * line that starts with two tabs and `}`, so this is only for files known to be laid out that way.
   */
  readonly lazy?: boolean;
  /** Stops after the imports, leaving the declarations empty. */
  readonly preambleOnly?: boolean;
}

const stableExperiments = new Set(["structcmp"]);
const previewExperiments = new Set(["aliasv2", "explicitopen", "try"]);

/** Throws a `CueError` at the first mistake. */
export function parseFile(source: SourceFile, options: ParseOptions = {}): File {
  const comments: Span[] = [];
  const scanner = new Scanner(source, 0, options.comments === true ? comments : undefined);
  const grammar = new Grammar(scanner, options.lazy === true);
  const attributes: Attribute[] = [];
  while (scanner.at("attribute")) {
    attributes.push(checkExperiments(scanner, grammar.attribute()));
    if (scanner.at(",")) scanner.next();
  }
  const packageClause = grammar.atKeyword("package") ? parsePackageClause(scanner, grammar) : undefined;
  const importDeclarations: ImportDeclaration[] = [];
  while (grammar.atKeyword("import")) importDeclarations.push(parseImportDeclaration(scanner, grammar));
  const imports = importDeclarations.flatMap((declaration) => declaration.imports);
  const declarations = options.preambleOnly === true ? [] : grammar.declarations("end");
  return { source, attributes, packageClause, importDeclarations, imports, declarations, comments };
}

/** Parses text that is one expression. `name` stands for a file name in positions. */
export function parseExpression(text: string, name = "expression"): Expression {
  const scanner = new Scanner(new SourceFile(name, text), 0);
  const grammar = new Grammar(scanner, false);
  const expression = grammar.expression();
  if (scanner.atLineEnd()) scanner.next();
  if (!scanner.at("end")) grammar.unexpected("'EOF'");
  return expression;
}

function checkExperiments(scanner: Scanner, attribute: Attribute): Attribute {
  if (attribute.name !== "experiment") return attribute;
  for (const name of attribute.body.split(",").map((word) => word.trim())) {
    if (previewExperiments.has(name)) {
      const hint = "Only the stable language is supported. Write the file without this experiment.";
      scanner.fail(`experiment "${name}" is not supported`, attribute.start, hint, "unsupported");
    }
    if (name !== "" && !stableExperiments.has(name))
      scanner.fail(`unknown experiment "${name}"`, attribute.start);
  }
  return attribute;
}

function parsePackageClause(scanner: Scanner, grammar: Grammar): PackageClause {
  const { source, start } = scanner;
  scanner.next();
  const name = grammar.identifier();
  if (name.name.includes("#")) scanner.fail(`invalid package name ${name.name}`, name.start);
  grammar.separator("end", "package clause");
  return { kind: "package", source, start, end: name.end, name };
}

function parseImportDeclaration(scanner: Scanner, grammar: Grammar): ImportDeclaration {
  const { source, start } = scanner;
  scanner.next();
  const imports: Import[] = [];
  const parenthesized = scanner.at("(");
  if (parenthesized) {
    scanner.next();
    while (!scanner.at(")") && !scanner.at("end")) {
      imports.push(parseImport(scanner, grammar));
      grammar.separator(")", "import declaration");
    }
    grammar.expect(")");
  } else imports.push(parseImport(scanner, grammar));
  const end = scanner.previousEnd;
  grammar.separator("end", "import declaration");
  return { kind: "imports", source, start, end, parenthesized, imports };
}

function parseImport(scanner: Scanner, grammar: Grammar): Import {
  const { source, start } = scanner;
  const alias = scanner.at("identifier") ? grammar.identifier() : undefined;
  if (alias?.name.includes("#")) scanner.fail("cannot import package as definition identifier", start);
  if (!scanner.at("quote")) grammar.unexpected("'STRING'");
  const literal = grammar.quoted();
  const match =
    literal.kind === "string"
      ? /^([\p{L}\p{N}_.~+@/-]+)(?::([\p{L}\p{Nd}_$]+))?$/u.exec(literal.value)
      : null;
  if (literal.kind !== "string" || match === null) {
    scanner.fail(`invalid import path: ${source.text.slice(literal.start, literal.end)}`, literal.start);
  }
  const [, path = "", qualifier] = match;
  const packageName = qualifier ?? path.slice(path.lastIndexOf("/") + 1).replace(/@.*/, "");
  const name = alias?.name ?? packageName;
  return { kind: "import", source, start, end: literal.end, alias, literal, path, packageName, name };
}
