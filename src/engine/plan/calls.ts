import type { Address } from "../../model/address.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { StoredObject } from "../../state/record.ts";
import type { Proposal } from "../providers/proposal.ts";

/** The last answer for each node, so that a later pass asks again only where the question changed. */
class LastAnswers<Answer> {
  readonly #last = new Map<Address, { readonly inputs: () => string; readonly answer: Promise<Answer> }>();

  /** `inputs` is spelt out only when a node is asked about twice, which most plans never do. */
  once(address: Address, inputs: () => string, ask: () => Promise<Answer>): Promise<Answer> {
    const last = this.#last.get(address);
    if (last && last.inputs() === inputs()) return last.answer;
    const answer = ask();
    this.#last.set(address, { inputs, answer });
    return answer;
  }
}

export class Calls {
  readonly proposals = new LastAnswers<Proposal>();
  readonly imports = new LastAnswers<StoredObject>();
  readonly moves = new LastAnswers<StoredObject | null>();
  readonly data = new LastAnswers<StoredObject>();
  readonly values = new LastAnswers<MarkedValue<ObjectValue>>();
}
