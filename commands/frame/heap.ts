const CHECK_EVERY_MS = 250;
const LARGE_BYTES = 400 << 20;

/**
 * V8 lets a heap grow to four times what is in use before it collects, which a long apply of a large root
 * would turn into most of a gigabyte. Smaller runs are left alone: they are faster for it.
 */
export function restrainLargeHeap(): void {
  const watch = setInterval(() => {
    if (process.memoryUsage.rss() < LARGE_BYTES) return;
    clearInterval(watch);
    void restrain();
  }, CHECK_EVERY_MS).unref();
}

async function restrain(): Promise<void> {
  const [{ setFlagsFromString }, { runInNewContext }] = await Promise.all([
    import("node:v8"),
    import("node:vm"),
  ]);
  setFlagsFromString("--heap-growing-percent=20 --expose-gc");
  // The next limit is set only at a collection.
  runInNewContext("gc()");
  // Compiled code is saved at exit, and holds only for the flags that it was saved under.
  process.prependOnceListener("exit", () => setFlagsFromString("--heap-growing-percent=0 --no-expose-gc"));
}
