import { createHash, createHmac, createPublicKey, verify } from "node:crypto";
import type { Builtin } from "./builtin.ts";
import { constant, constants, definePackage, fail, func, predicate } from "./define.ts";
import { bytes, string } from "./parameters.ts";

function digest(algorithm: string): Builtin {
  return func([bytes], (input) => createHash(algorithm).update(input).digest());
}

export const md5 = definePackage({ ...constants({ Size: 16n, BlockSize: 64n }), Sum: digest("md5") });

export const sha1 = definePackage({ ...constants({ Size: 20n, BlockSize: 64n }), Sum: digest("sha1") });

export const sha256 = definePackage({
  ...constants({ Size: 32n, Size224: 28n, BlockSize: 64n }),
  Sum256: digest("sha256"),
  Sum224: digest("sha224"),
});

export const sha512 = definePackage({
  ...constants({ Size: 64n, Size224: 28n, Size256: 32n, Size384: 48n, BlockSize: 128n }),
  Sum512: digest("sha512"),
  Sum384: digest("sha384"),
  Sum512_224: digest("sha512-224"),
  Sum512_256: digest("sha512-256"),
});

const HASH_NAMES = ["MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA512_224", "SHA512_256"];

export const hmac = definePackage({
  ...Object.fromEntries(HASH_NAMES.map((name) => [name, constant(name)])),
  Sign: func([string, bytes, bytes], (name, key, input) => {
    if (!HASH_NAMES.includes(name)) fail("unsupported hash function");
    return createHmac(name.replace("_", "-"), key).update(input).digest();
  }),
});

export const ed25519 = definePackage({
  PublicKeySize: constant(32n),
  Valid: predicate([bytes, bytes, bytes], (publicKey, message, signature) => {
    if (publicKey.length !== 32) fail("ed25519: publicKey must be 32 bytes");
    const key = { kty: "OKP", crv: "Ed25519", x: publicKey.toString("base64url") };
    return verify(null, message, createPublicKey({ key, format: "jwk" }), signature);
  }),
});
