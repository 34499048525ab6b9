import { CueError, problemAt } from "../error.ts";
import type { Attribute, Expression, File, Import, ImportDeclaration, PackageClause } from "./ast.ts";
import { Grammar } from "./grammar.ts";
import { SourceFile, type Span } from "./source.ts";
import { Tokens } from "./tokens.ts";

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
  checkLineEndings(source);
  const comments: Span[] = [];
  const tokens = new Tokens(source, 0, options.comments === true ? comments : undefined);
  const grammar = new Grammar(tokens, options.lazy === true);
  const attributes: Attribute[] = [];
  while (tokens.at("attribute")) {
    attributes.push(checkExperiments(tokens, tokens.attribute()));
    if (tokens.at(",")) tokens.next();
  }
  const packageClause = tokens.atKeyword("package") ? parsePackageClause(tokens) : undefined;
  const importDeclarations: ImportDeclaration[] = [];
  while (tokens.atKeyword("import")) importDeclarations.push(parseImportDeclaration(tokens, grammar));
  const imports = importDeclarations.flatMap((declaration) => declaration.imports);
  const declarations = options.preambleOnly === true ? [] : grammar.declarations("end");
  return { source, attributes, packageClause, importDeclarations, imports, declarations, comments };
}

/** Parses text that is one expression. `name` stands for a file name in positions. */
export function parseExpression(text: string, name = "expression"): Expression {
  const tokens = new Tokens(new SourceFile(name, text), 0);
  const grammar = new Grammar(tokens, false);
  const expression = grammar.expression();
  if (tokens.atLineEnd()) tokens.next();
  if (!tokens.at("end")) tokens.unexpected("'EOF'");
  return expression;
}

/** A lone CR does not end a line, so the first comment would silently swallow the rest of such a file. */
function checkLineEndings(source: SourceFile): void {
  const start = source.text.search(/[\r\n]/);
  if (source.text[start] !== "\r" || !/^\r+[^\r\n]/.test(source.text.slice(start))) return;
  const hint = "Save the file with LF or CRLF line endings.";
  throw new CueError([problemAt("syntax", "lines end in CR alone", [{ source, start, end: start }], hint)]);
}

function checkExperiments(tokens: Tokens, attribute: Attribute): Attribute {
  if (attribute.name !== "experiment") return attribute;
  for (const name of attribute.body.split(",").map((word) => word.trim())) {
    if (previewExperiments.has(name)) {
      const hint = "Only the stable language is supported. Write the file without this experiment.";
      tokens.fail(`experiment "${name}" is not supported`, attribute.start, hint, "unsupported");
    }
    if (name !== "" && !stableExperiments.has(name))
      tokens.fail(`unknown experiment "${name}"`, attribute.start);
  }
  return attribute;
}

function parsePackageClause(tokens: Tokens): PackageClause {
  const { source, start } = tokens;
  tokens.next();
  const name = tokens.identifier();
  if (name.name.includes("#")) tokens.fail(`invalid package name ${name.name}`, name.start);
  tokens.separator("end", "package clause");
  return { kind: "package", source, start, end: name.end, name };
}

function parseImportDeclaration(tokens: Tokens, grammar: Grammar): ImportDeclaration {
  const { source, start } = tokens;
  tokens.next();
  const imports: Import[] = [];
  const parenthesized = tokens.at("(");
  if (parenthesized) {
    tokens.next();
    while (!tokens.at(")") && !tokens.at("end")) {
      imports.push(parseImport(tokens, grammar));
      tokens.separator(")", "import declaration");
    }
    tokens.expect(")");
  } else imports.push(parseImport(tokens, grammar));
  const end = tokens.previousEnd;
  tokens.separator("end", "import declaration");
  return { kind: "imports", source, start, end, parenthesized, imports };
}

function parseImport(tokens: Tokens, grammar: Grammar): Import {
  const { source, start } = tokens;
  const alias = tokens.at("identifier") ? tokens.identifier() : undefined;
  if (alias?.name.includes("#")) tokens.fail("cannot import package as definition identifier", start);
  if (!tokens.at("quote")) tokens.unexpected("'STRING'");
  const literal = grammar.quoted();
  const match =
    literal.kind === "string"
      ? /^([\p{L}\p{N}_.~+@/-]+)(?::([\p{L}\p{Nd}_$]+))?$/u.exec(literal.value)
      : null;
  if (literal.kind !== "string" || match === null) {
    tokens.fail(`invalid import path: ${source.text.slice(literal.start, literal.end)}`, literal.start);
  }
  const [, path = "", qualifier] = match;
  const packageName = qualifier ?? path.slice(path.lastIndexOf("/") + 1).replace(/@.*/, "");
  const name = alias?.name ?? packageName;
  return { kind: "import", source, start, end: literal.end, alias, literal, path, packageName, name };
}
