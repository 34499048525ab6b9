import { createMessage, enums, readKeys, readSignature, type Key, type SignaturePacket } from "openpgp";

export interface Signer {
  readonly keyId: string;
  readonly expired: boolean;
}

const DOCUMENT_SIGNATURES = new Set([enums.signature.binary, enums.signature.text]);

async function check(packet: SignaturePacket, document: Uint8Array, key: Key): Promise<Signer> {
  // With no date, this asks that the key be sound, unrevoked and meant for signing, but not that it be
  // current: a registry often holds a copy from before the key's life was extended.
  const signing = await key.getSigningKey(packet.issuerKeyID, null);
  const [literal] = (await createMessage({ binary: document })).packets;
  if (!literal || packet.signatureType === null || !DOCUMENT_SIGNATURES.has(packet.signatureType)) {
    throw new Error("it is not the signature of a document");
  }
  await packet.verify(signing.keyPacket, packet.signatureType, literal, undefined, true);
  const expiry = await key.getExpirationTime();
  return {
    keyId: key.getKeyID().toHex().toUpperCase(),
    expired: expiry instanceof Date && expiry < new Date(),
  };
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
  for (const packet of packets) {
    const key = rings.flat().find((candidate) => candidate.getKeys(packet.issuerKeyID).length > 0);
    if (key) return check(packet, document, key);
  }
  throw new Error("it was made by none of the keys that the registry lists");
}
