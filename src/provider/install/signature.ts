// Checks the OpenPGP signature with which a publisher vouches for a release's checksums.
import {
  config as defaults,
  createMessage,
  enums,
  readKeys,
  readSignature,
  type Config,
  type Key,
  type SignaturePacket,
} from "openpgp";

export interface Signer {
  readonly keyId: string;
  readonly expired: boolean;
}

const DOCUMENT_SIGNATURES = new Set([enums.signature.binary, enums.signature.text]);

/**
 * Publishers sign with whatever OpenTofu accepts, and their users cannot choose for them. For brainpool and
 * secp256k1 keys OpenPGP.js loads eckey-utils without declaring it, so pravo's package carries that.
 */
const config: Config = {
  ...defaults,
  allowMissingKeyFlags: true,
  minRSABits: 1024,
  rejectCurves: new Set(),
  rejectMessageHashAlgorithms: defaults.rejectHashAlgorithms,
  rejectPublicKeyAlgorithms: new Set(),
};

async function check(packet: SignaturePacket, document: Uint8Array, key: Key): Promise<Signer> {
  // With no date, this asks that the key be sound, unrevoked and meant for signing, but not that it be
  // current: a registry often holds a copy from before the key's life was extended.
  const signing = await key.getSigningKey(packet.issuerKeyID, null, undefined, config);
  const [literal] = (await createMessage({ binary: document })).packets;
  if (!literal || packet.signatureType === null || !DOCUMENT_SIGNATURES.has(packet.signatureType)) {
    throw new Error("it is not the signature of a document");
  }
  await packet.verify(signing.keyPacket, packet.signatureType, literal, undefined, true, config);
  const expiries = await Promise.all([
    key.getExpirationTime(undefined, config),
    signing.getExpirationTime(undefined, config),
  ]);
  return {
    keyId: key.getKeyID().toHex().toUpperCase(),
    expired: expiries.some((expiry) => expiry instanceof Date && expiry < new Date()),
  };
}

/** A registry may list a key again after its owner has renewed, extended or revoked it. */
async function withAllCopies(key: Key, listed: readonly Key[]): Promise<Key> {
  let merged = key;
  for (const copy of listed) {
    if (copy !== key && copy.getFingerprint() === key.getFingerprint())
      merged = await merged.update(copy, undefined, config);
  }
  return merged;
}

/** Checks a binary detached OpenPGP signature, and throws unless one of the armoured keys made it. */
export async function verifySignature(
  document: Uint8Array,
  binarySignature: Uint8Array,
  armouredKeys: readonly string[],
): Promise<Signer> {
  const { packets } = await readSignature({ binarySignature });
  // A key that cannot be read must not spoil the others.
  const rings = await Promise.all(
    armouredKeys.map((armoredKeys) => readKeys({ armoredKeys }).catch(() => [])),
  );
  const listed = rings.flat();
  for (const packet of packets) {
    const key = listed.find((candidate) => candidate.getKeys(packet.issuerKeyID).length > 0);
    if (key) return check(packet, document, await withAllCopies(key, listed));
  }
  throw new Error("it was made by none of the keys that the registry lists");
}
