/** Orders by code unit, so that no locale changes what is stored or printed. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** One word for a POSIX shell. */
export function shellWord(text: string): string {
  return /^(?!~)[\w@%+=:,./~-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
