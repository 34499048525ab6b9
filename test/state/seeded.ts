import { createHash } from "node:crypto";

/** Bytes that follow from a seed. */
export function seeded(seed: string) {
  let calls = 0;
  return (bytes: number) =>
    createHash("shake256", { outputLength: bytes }).update(`${seed} ${calls++}`).digest();
}
