import { createCipheriv, createDecipheriv, createHmac, scrypt } from "node:crypto";
import { LogError } from "./log.ts";

const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SCRYPT = { N: 2 ** 15, r: 8, p: 1 };

export type Random = (bytes: number) => Uint8Array;

function mac(key: Uint8Array, data: string | Uint8Array): Buffer {
  return createHmac("sha256", key).update(data).digest();
}

/**
 * AES-256-GCM whose nonce is a keyed hash of the text. Equal texts seal alike, so a replay rebuilds sealed
 * files byte for byte, and no nonce serves two texts.
 */
class Cipher {
  readonly #key: Buffer;
  readonly #nonceKey: Buffer;

  constructor(key: Uint8Array) {
    this.#key = mac(key, "encrypt");
    this.#nonceKey = mac(key, "nonce");
  }

  seal(plain: Uint8Array): Buffer {
    const nonce = mac(this.#nonceKey, plain).subarray(0, NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#key, nonce);
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  /** Undefined if the bytes were altered or sealed under another key. */
  unseal(sealed: Uint8Array): Buffer | undefined {
    if (sealed.length < NONCE_BYTES + TAG_BYTES) return undefined;
    const decipher = createDecipheriv("aes-256-gcm", this.#key, sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    try {
      return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    } catch {
      return undefined;
    }
  }
}

/** The secrets of a sealed log: a data key, and a key for hashes that outlives a change of the other. */
export class Keys extends Cipher {
  readonly #dataKey: Uint8Array;
  readonly #hashKey: Uint8Array;

  private constructor(dataKey: Uint8Array, hashKey: Uint8Array) {
    super(dataKey);
    this.#dataKey = dataKey;
    this.#hashKey = hashKey;
  }

  static generate(random: Random, former?: Keys): Keys {
    return new Keys(random(KEY_BYTES), former ? former.#hashKey : random(KEY_BYTES));
  }

  static async unwrap(keyring: string, passphrase: string): Promise<Keys> {
    const [scheme, N, r, p, salt = "", wrapped = ""] = keyring.split(":");
    if (scheme !== "scrypt") throw new LogError("newer-format", `its keys are wrapped by ${scheme}`);
    const cost = { N: Number(N), r: Number(r), p: Number(p) };
    const cipher = await stretch(passphrase, Buffer.from(salt, "base64url"), cost);
    const keys = cipher.unseal(Buffer.from(wrapped, "base64url"));
    if (!keys) throw new LogError("key", "the key does not open it");
    return new Keys(keys.subarray(0, KEY_BYTES), keys.subarray(KEY_BYTES));
  }

  async wrap(passphrase: string, random: Random): Promise<string> {
    const salt = Buffer.from(random(16));
    const cipher = await stretch(passphrase, salt, SCRYPT);
    const wrapped = cipher.seal(Buffer.concat([this.#dataKey, this.#hashKey]));
    const { N, r, p } = SCRYPT;
    return ["scrypt", N, r, p, salt.toString("base64url"), wrapped.toString("base64url")].join(":");
  }

  /** Turns a hash that anyone could compute into 16 hex digits that need the key. */
  keyed(hash: string): string {
    return mac(this.#hashKey, hash).toString("hex", 0, 8);
  }

  sealText(text: string): string {
    return this.seal(Buffer.from(text)).toString("base64");
  }

  unsealText(sealed: string): string | undefined {
    return this.unseal(Buffer.from(sealed, "base64"))?.toString();
  }
}

function stretch(passphrase: string, salt: Uint8Array, cost: typeof SCRYPT): Promise<Cipher> {
  return new Promise((resolve, reject) => {
    scrypt(passphrase.normalize(), salt, KEY_BYTES, { ...cost, maxmem: 2 ** 30 }, (error, key) => {
      if (error) reject(error);
      else resolve(new Cipher(key));
    });
  });
}
