/** What a file may hold. They keep the syntax tree within a 1 GB heap and the parser within its stack. */
export const limits = {
  fileBytes: 128 * 1024 * 1024,
  tokens: 5_000_000,
  numberLength: 10_000,
  nesting: 500,
} as const;
