import { isPrintable } from "../strconv/quote.ts";
import { codeOf, hexDigits } from "../utf8.ts";

export function escapeHtml(text: string): string {
  return text.replace(
    /[<>&'"]/g,
    (rune) => `&${{ "<": "lt", ">": "gt", "&": "amp" }[rune] ?? `#${codeOf(rune)}`};`,
  );
}

export function escapeHtmlForTemplate(text: string): string {
  return escapeHtml(text).replaceAll("\0", "\ufffd");
}

export function escapeJavaScript(text: string): string {
  return text.replace(/[\\'"<>&=]|[^ -\u007f]/gu, (rune) => {
    if ("\\'\"".includes(rune)) return `\\${rune}`;
    return codeOf(rune) > 0x7f && isPrintable(rune) ? rune : `\\u${hexDigits(codeOf(rune), 4).toUpperCase()}`;
  });
}
