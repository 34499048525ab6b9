import { definePackage, func } from "../../define.ts";
import { data, string } from "../../parameters.ts";
import { escapeHtmlForTemplate, escapeJavaScript } from "../escape.ts";
import { execute } from "./execute.ts";
import { parseTemplates } from "./parse.ts";
import { fromData } from "./value.ts";

export const members = definePackage({
  Execute: func([string, data], (source, input) => execute(parseTemplates(source), fromData(input))),
  HTMLEscape: func([string], escapeHtmlForTemplate),
  JSEscape: func([string], escapeJavaScript),
});
