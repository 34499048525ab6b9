// Loaded into a command so that its clock is ahead by PRAVO_TEST_CLOCK milliseconds, or behind.
const offset = Number(process.env.PRAVO_TEST_CLOCK);
const now = Date.now;

globalThis.Date = class extends Date {
  constructor(...given) {
    super(...(given.length === 0 ? [now() + offset] : given));
  }

  static now() {
    return now() + offset;
  }
};
