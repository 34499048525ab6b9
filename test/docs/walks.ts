// Everything that is run of the manual, in pieces that each need a root of their own.
import { pages, type Block } from "./markdown.ts";
import { RUN_LANGUAGES, type Session } from "./session.ts";
import { TRIALS } from "./trials/index.ts";

export interface Walk {
  place: string;
  /** A root from givens.ts. */
  given: string;
  run: (session: Session) => Promise<unknown>;
}

/** A page is one walk, and each `given` mark starts another. */
const throughBlocks = pages.flatMap((page) => {
  const found: Block[][] = [];
  for (const block of page.blocks) {
    if (!RUN_LANGUAGES.includes(block.language) || block.marks["run by"]) continue;
    if (block.marks.given || found.length === 0) found.push([]);
    found.at(-1)!.push(block);
  }
  return found.map((blocks): Walk => ({
    place: blocks[0].place,
    given: blocks[0].marks.given ?? "nothing",
    run: (session) => session.follow(blocks),
  }));
});

const throughTrials = TRIALS.map(({ given, examples, run }): Walk => ({
  place: examples[0],
  given,
  run: (session) => run(session, ...examples),
}));

export const walks = [...throughBlocks, ...throughTrials];
