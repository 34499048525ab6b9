import { decodeHTML } from "entities/decode";
import { definePackage, func } from "./define.ts";
import { string } from "./parameters.ts";
import { escapeHtml } from "./text/escape.ts";

export const members = definePackage({
  Escape: func([string], escapeHtml),
  Unescape: func([string], (html) => decodeHTML(html)),
});
