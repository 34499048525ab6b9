import { PravoError } from "../../model/diagnostic.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { Lease } from "../../provider/provider.ts";
import type { Session, Subject } from "./session.ts";

/** A longer delay overflows a timer, which then fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

interface Held {
  readonly session: Session;
  readonly subject: Subject;
  privateData: Uint8Array | undefined;
  timer?: NodeJS.Timeout;
  renewal?: Promise<void>;
}

/** The ephemeral resources that one phase of a run has open. */
export class Leases {
  readonly #held: Held[] = [];
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  async open(session: Session, subject: Subject, configuration: ObjectValue): Promise<ObjectValue> {
    await session.validate(subject, "ephemeral", configuration);
    const lease = await session.ask(subject, (provider) =>
      provider.openEphemeral(subject.type, configuration),
    );
    const held: Held = { session, subject, privateData: undefined };
    this.#held.push(held);
    this.#extend(held, lease);
    if (lease.value) return lease.value;
    throw session.fault(subject, "an invalid result", [{ path: [], message: "is null" }]);
  }

  #extend(held: Held, lease: Lease): void {
    held.privateData = lease.private ?? held.privateData;
    if (lease.renewAt === undefined) return;
    const renew = async (): Promise<void> => {
      const { session, subject, privateData } = held;
      this.#extend(
        held,
        await session.ask(subject, (provider) => provider.renewEphemeral(subject.type, privateData)),
      );
    };
    const delay = Math.min(Math.max(lease.renewAt - this.#now(), 0), LONGEST_DELAY_MS);
    held.timer = setTimeout(() => {
      held.renewal = orWarn(held, "renewed", renew());
    }, delay);
  }

  /** Closes them in the reverse order of opening, since one may have been opened with another's value. */
  async close(): Promise<void> {
    for (const held of this.#held.splice(0).reverse()) {
      clearTimeout(held.timer);
      await held.renewal;
      // A renewal that was under way has set a new timer.
      clearTimeout(held.timer);
      const { session, subject, privateData } = held;
      await orWarn(
        held,
        "closed",
        session.ask(subject, (provider) => provider.closeEphemeral(subject.type, privateData)),
      );
    }
  }
}

/** The work that used the value stands, whatever becomes of the lease. */
async function orWarn({ subject }: Held, what: string, call: Promise<unknown>): Promise<void> {
  try {
    await call;
  } catch (error) {
    if (!(error instanceof PravoError)) throw error;
    subject.warn(`could not be ${what}: ${error.message}`);
  }
}
