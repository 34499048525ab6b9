// Runs the examples of the README and the manual: the blocks, steered by the marks that markdown.ts lists, and the
// trials of what stands inline.
import { afterAll, describe, expect, test } from "vitest";
import { haveProviders } from "../support/providers.ts";
import { fishShell, referenceCue, referenceTofu } from "../support/tools.ts";
import { disposeOfGivens, GIVENS, SERVED_GIVENS } from "./givens.ts";
import { parsePage } from "./markdown.ts";
import { Session } from "./session.ts";
import { walks, type Walk } from "./walks.ts";

const programs = { TOFU: await referenceTofu(), CUE: await referenceCue(), FISH: await fishShell() };
afterAll(disposeOfGivens);

async function take({ given, run }: Omit<Walk, "place">): Promise<void> {
  const session = new Session(programs);
  try {
    await GIVENS[given](session);
    await run(session);
  } finally {
    await session.dispose();
  }
}

describe.skipIf(!haveProviders || !Object.values(programs).every(Boolean))("the examples", () => {
  // The registry lasts for the current test, so there must be only one.
  test.each(walks.filter(({ given }) => given === "registry"))("at $place work", take);

  test.concurrent.each(walks.filter(({ given }) => ![...SERVED_GIVENS, "registry"].includes(given)))(
    "at $place work",
    take,
  );

  test.concurrent.each([
    ["```sh\npravo output a b\ntrue\n```", "unexpected argument"],
    ["```sh\nfalse && true\ntrue\n```", "ended with 1"],
    ["<!-- exit: 2 -->\n```sh\ntrue\n```", "ended with 1"],
    ["<!-- until: never -->\n```sh\npravo version\n```", "ended with 1"],
    ["<!-- prints: two -->\n```sh\necho one\n```", "to contain 'two'"],
    ["<!-- check: false -->\n```fish\ntrue\n```", "ended with 1"],
    ["```console\n$ seq 3\n1\n...\n4\n```", "seq 3"],
    ["```cue\na: pravo.#Value & {imput: 1}\n```", "field not allowed"],
  ])("would fail as %j", async (source, complaint) => {
    const { blocks } = parsePage("new.md", source);
    await expect(take({ given: "nothing", run: (session) => session.follow(blocks) })).rejects.toThrow(
      complaint,
    );
  });
});
