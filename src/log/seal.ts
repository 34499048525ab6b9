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
  /** The data keys that this one has replaced, end to end. */
  readonly #retired: Uint8Array;

  private constructor(dataKey: Uint8Array, hashKey: Uint8Array, retired: Uint8Array = new Uint8Array()) {
    super(dataKey);
    this.#dataKey = dataKey;
    this.#hashKey = hashKey;
    this.#retired = retired;
  }

  static generate(random: Random, former?: Keys): Keys {
    if (!former) return new Keys(random(KEY_BYTES), random(KEY_BYTES));
    return new Keys(random(KEY_BYTES), former.#hashKey, Buffer.concat([former.#dataKey, former.#retired]));
  }

  static async unwrap(keyring: string, passphrase: string): Promise<Keys> {
    const [scheme, N, r, p, salt = "", wrapped = "", retired = ""] = keyring.split(":");
    if (scheme !== "scrypt") throw new LogError("newer-format", `its keys are wrapped by ${scheme}`);
    const cost = { N: Number(N), r: Number(r), p: Number(p) };
    const cipher = await stretch(passphrase, Buffer.from(salt, "base64url"), cost);
    const open = (field: string): Buffer | undefined => cipher.unseal(Buffer.from(field, "base64url"));
    const keys = open(wrapped);
    if (!keys) throw new LogError("key", "the key does not open it");
    return new Keys(keys.subarray(0, KEY_BYTES), keys.subarray(KEY_BYTES), open(retired));
  }

  async wrap(passphrase: string, random: Random): Promise<string> {
    const salt = Buffer.from(random(16));
    const cipher = await stretch(passphrase, salt, SCRYPT);
    const fields = [salt, cipher.seal(Buffer.concat([this.#dataKey, this.#hashKey]))];
    // In a field of their own, which a release that knows only six passes over.
    if (this.#retired.length > 0) fields.push(cipher.seal(this.#retired));
    const { N, r, p } = SCRYPT;
    return ["scrypt", N, r, p, ...fields.map((field) => field.toString("base64url"))].join(":");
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

  /** Also opens what was sealed before the key changed, where a rewrite could not reach it. */
  unsealOldText(sealed: string): string | undefined {
    const bytes = Buffer.from(sealed, "base64");
    let plain = this.unseal(bytes);
    for (let at = 0; !plain && at < this.#retired.length; at += KEY_BYTES) {
      plain = new Cipher(this.#retired.subarray(at, at + KEY_BYTES)).unseal(bytes);
    }
    return plain?.toString();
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
