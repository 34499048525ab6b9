// Runs the examples of the README and the manual. markdown.ts lists the marks that steer it.
import { afterAll, describe, expect, test } from "vitest";
import { haveProviders } from "../support/providers.ts";
import { referenceTofu } from "../support/tools.ts";
import { disposeOfGivens, GIVENS, SERVED_GIVENS } from "./givens.ts";
import { parsePage, type Block } from "./markdown.ts";
import { Session, sessions } from "./session.ts";

const tofu = await referenceTofu();
afterAll(disposeOfGivens);

async function follow(given: string, blocks: Block[]): Promise<void> {
  const session = new Session({ TOFU: tofu });
  try {
    await GIVENS[given](session);
    await session.follow(blocks);
  } finally {
    await session.dispose();
  }
}

describe.skipIf(!haveProviders || !tofu).concurrent("the examples", () => {
  test.each(sessions.filter(({ given }) => !SERVED_GIVENS.includes(given)))(
    "from $place work",
    ({ given, blocks }) => follow(given, blocks),
  );

  test.each([
    ["```sh\npravo output a b\ntrue\n```", "unexpected argument"],
    ["<!-- exit: 2 -->\n```sh\ntrue\n```", "ended with 1"],
    ["<!-- until: never -->\n```sh\npravo version\n```", "ended with 1"],
    ["```console\n$ seq 3\n1\n...\n4\n```", "seq 3"],
    ["```cue\na: pravo.#Value & {imput: 1}\n```", "field not allowed"],
  ])("would fail as %j", async (source, complaint) => {
    await expect(follow("nothing", parsePage("new.md", source).blocks)).rejects.toThrow(complaint);
  });
});
