import type { Address } from "../../model/address.ts";
import { PravoError, type Diagnostic } from "../../model/diagnostic.ts";
import { formatPath, type Path } from "../../model/path.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { Answer, Provider } from "../../provider/provider.ts";
import type { Violation } from "../lifecycle/violation.ts";
import type { Secrets } from "./secrets.ts";

/** The node that a call is about, and where the provider's warnings about it go. */
export interface Subject {
  readonly address: Address;
  readonly type: string;
  /** `FILE:LINE:COL` of its declaration. */
  readonly position?: () => string | undefined;
  readonly warn: (warning: string) => void;
  /** For what only someone debugging a provider wants to know. */
  readonly log: (message: string) => void;
}

/** A running provider, with its answers turned into errors that name provider, address and attribute. */
export class Session {
  readonly provider: Provider;
  readonly #key: string;
  readonly #secrets: Secrets;
  /** What the provider said of its configuration, told with the first call after it. */
  #untold: readonly Diagnostic[] = [];

  constructor(provider: Provider, key: string, secrets: Secrets) {
    this.provider = provider;
    this.#key = key;
    this.#secrets = secrets;
  }

  async configure(configuration: ObjectValue): Promise<void> {
    const { diagnostics } = await this.provider.configure(configuration);
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    this.#untold = diagnostics;
    if (errors.length === 0) return;
    const lines = errors.map(
      (error) => `provider ${this.#key} refuses its configuration: ${this.#text(error, true)}`,
    );
    throw new PravoError("failure", lines.join("\n"), {
      hint: "Check the settings in the provider's struct.",
    });
  }

  /** The answer, whatever it says. Rejects only if there is none, and then nobody knows what happened. */
  async send<A extends Answer>(subject: Subject, call: (provider: Provider) => Promise<A>): Promise<A> {
    try {
      const answer = await call(this.provider.about?.(subject.address) ?? this.provider);
      for (const diagnostic of [...this.#untold, ...answer.diagnostics]) {
        if (diagnostic.severity === "warning")
          subject.warn(`provider ${this.#key}: ${this.#text(diagnostic, true)}`);
      }
      this.#untold = [];
      return answer;
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      const message = `${subject.address}: ${this.#secrets.mask(error.message)}`;
      throw new PravoError(error.kind, message, { hint: error.hint });
    }
  }

  /** The answer, unless the provider refused. */
  async ask<A extends Answer>(subject: Subject, call: (provider: Provider) => Promise<A>): Promise<A> {
    const answer = await this.send(subject, call);
    const refusal = this.refusal(subject, answer);
    if (refusal) throw refusal;
    return answer;
  }

  /** A refusal here is of what the user wrote, so it says where that is. */
  async validate(
    subject: Subject,
    mode: Parameters<Provider["validate"]>[0],
    configuration: ObjectValue,
  ): Promise<void> {
    const answer = await this.send(subject, (provider) =>
      provider.validate(mode, subject.type, configuration),
    );
    const refusal = this.refusal(subject, answer);
    if (!refusal) return;
    const position = subject.position?.();
    throw position === undefined
      ? refusal
      : new PravoError(refusal.kind, `${refusal.message}\n    ${position}`);
  }

  refusal(subject: Subject, { diagnostics }: Answer): PravoError | undefined {
    const lines = diagnostics
      .filter(({ severity }) => severity === "error")
      .map(
        (error) => `${place(subject, error.attribute)}: provider ${this.#key}: ${this.#text(error, false)}`,
      );
    return lines.length > 0 ? new PravoError("failure", lines.join("\n")) : undefined;
  }

  /** The error, if any, for an answer that breaks the protocol's rules. A `tolerated` breach is only logged. */
  breach(
    subject: Subject,
    what: string,
    violations: readonly Violation[],
    tolerated = false,
  ): PravoError | undefined {
    if (violations.length === 0) return undefined;
    const fault = this.fault(subject, what, violations);
    if (tolerated)
      subject.log(`warning: ${fault.message}\n  tolerated, since the provider uses the legacy SDK`);
    return tolerated ? undefined : fault;
  }

  fault(subject: Subject, what: string, violations: readonly Violation[]): PravoError {
    const lines = violations.map(({ path, message }) => `\n  ${place(subject, path)} ${message}`).join("");
    const message = `provider ${this.#key} returned ${what} for ${subject.address} (${subject.type}):${lines}`;
    return new PravoError("failure", this.#secrets.mask(message), {
      hint: "This is a fault in the provider; report it to its maintainers.",
    });
  }

  #text({ summary, detail, attribute }: Diagnostic, withAttribute: boolean): string {
    const where = withAttribute && attribute?.length ? `${formatPath(attribute)}: ` : "";
    const body = detail?.trim() ? `\n${detail.trim()}` : "";
    return this.#secrets.mask(where + summary + body).replaceAll(/\n(?=.)/g, "\n  ");
  }
}

export function place({ address }: { readonly address: Address }, path: Path | undefined): string {
  return path?.length ? `${address}.${formatPath(path)}` : address;
}
