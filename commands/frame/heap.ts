const LONG_RUN_MS = 2000;

/**
 * V8 lets a heap grow to four times what is in use before it collects, which a long apply of a large root
 * would turn into most of a gigabyte. Short runs are spared, since any flag makes Node compile its own
 * modules anew.
 */
export function restrainHeapOfLongRuns(): void {
  const restrain = async (): Promise<void> => {
    const { setFlagsFromString } = await import("node:v8");
    setFlagsFromString("--heap-growing-percent=25");
    // Compiled code is saved at exit, and holds only for the flags that it was saved under.
    process.prependOnceListener("exit", () => setFlagsFromString("--heap-growing-percent=0"));
  };
  setTimeout(() => void restrain(), LONG_RUN_MS).unref();
}
