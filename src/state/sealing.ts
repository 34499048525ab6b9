// When a state may be written in clear.
import { PravoError } from "../model/diagnostic.ts";
import type { Ledger } from "./ledger.ts";

/** `$settings.state.seal`, where it is written. */
export type SealSetting = boolean | undefined;

const SET_A_KEY = "Set PRAVO_STATE_KEY or PRAVO_STATE_KEY_COMMAND";
const OPT_OUT = "To keep it in clear, write $settings: state: seal: false.";

/** The key that a state which is not sealed yet should be sealed with. */
export async function sealingKey(ledger: Ledger, setting: SealSetting): Promise<string | undefined> {
  return setting === false ? undefined : ledger.surroundings.passphrase();
}

/** Throws unless a write would be sealed, or may be in clear. */
export async function requireSealedIfDue(ledger: Ledger, setting: SealSetting, name: string): Promise<void> {
  const { cover } = ledger;
  if (cover?.keyring !== undefined) return;
  if ((await sealingKey(ledger, setting)) === undefined)
    return requireNoKeyNeeded(ledger, setting, name, !cover);
  if (!cover) return;
  // The key may be another project's, and sealing with it would lock this one's team out.
  throw new PravoError("failure", `a key is set, but the state in ${name} is not sealed`, {
    hint: `Nothing was written. Run "pravo state seal" if the key is for this state, or else unset it. ${OPT_OUT}`,
  });
}

/** Throws unless a history that is not sealed may be pushed from `source` into the state. */
export async function requireClearPush(
  ledger: Ledger,
  setting: SealSetting,
  { name, source, isNew }: { readonly name: string; readonly source: string; readonly isNew: boolean },
): Promise<void> {
  const sealFirst = `run "pravo state seal --state ${source}" and push again`;
  if ((await sealingKey(ledger, setting)) === undefined)
    return requireNoKeyNeeded(ledger, setting, name, isNew, `, ${sealFirst}`);
  throw new PravoError("failure", `a key is set, but the state in ${source} is not sealed`, {
    hint: `Nothing was copied. If the key is for this state, ${sealFirst}; or else unset it. ${OPT_OUT}`,
  });
}

function requireNoKeyNeeded(
  { log }: Ledger,
  setting: SealSetting,
  name: string,
  isNew: boolean,
  then = "",
): void {
  if (setting === true) {
    throw new PravoError(
      "failure",
      `$settings.state.seal is true, but no key is set for the state in ${name}`,
      {
        hint: `${SET_A_KEY}${then}.`,
      },
    );
  }
  if (setting === false || !isNew || log.url === undefined) return;
  throw new PravoError("failure", `a new state in a bucket needs a key, and none is set for ${name}`, {
    hint: `Without one, all who can read the bucket can read every secret that the state ever holds. ${SET_A_KEY}${then}. ${OPT_OUT}`,
  });
}
