// Finds a text in files the way someone holding the disk would: through every encoding, deleted entries included.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { inflateRawSync } from "node:zlib";

class Bytes {
  at = 0;
  readonly buffer: Buffer;

  constructor(buffer: Buffer) {
    this.buffer = buffer;
  }

  take(length: number) {
    return this.buffer.subarray(this.at, (this.at += length));
  }

  fixed(length: number) {
    return this.take(length).readUIntLE(0, length);
  }

  varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.fixed(1);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }
}

function unsnappy(packed: Buffer) {
  const input = new Bytes(packed);
  const output = Buffer.alloc(input.varint());
  for (let end = 0; end < output.length;) {
    const tag = input.fixed(1);
    const [kind, size] = [tag & 3, tag >> 2];
    if (kind === 0) {
      end += input.take((size < 60 ? size : input.fixed(size - 59)) + 1).copy(output, end);
      continue;
    }
    const distance = kind === 1 ? (size >> 3) * 256 + input.fixed(1) : input.fixed(kind === 2 ? 2 : 4);
    for (const stop = end + (kind === 1 ? (size & 7) + 4 : size + 1); end < stop; end++)
      output[end] = output[end - distance];
  }
  return output;
}

/** The data blocks of a LevelDB table. Its footer locates the index block, whose values locate them. */
function tableBlocks(table: Buffer) {
  const blockAt = (handle: Bytes) => {
    const [offset, size] = [handle.varint(), handle.varint()];
    const block = table.subarray(offset, offset + size);
    return table[offset + size] === 1 ? unsnappy(block) : block;
  };
  const footer = new Bytes(table.subarray(-48));
  const [, index] = [blockAt(footer), blockAt(footer)];
  const entries = new Bytes(index.subarray(0, -4 * (index.readUInt32LE(index.length - 4) + 1)));
  const blocks = [];
  while (entries.at < entries.buffer.length) {
    const [, keySize, valueSize] = [entries.varint(), entries.varint(), entries.varint()];
    entries.take(keySize);
    blocks.push(blockAt(new Bytes(entries.take(valueSize))));
  }
  return blocks;
}

/** The sections follow a line of their lengths. Those that are encrypted do not inflate. */
function checkpointSections(file: Buffer) {
  const [head, lengths] = /^[^]*?^(\d+(?:,\d+)+)\n/m.exec(file.toString("latin1"))!;
  const body = new Bytes(file.subarray(head.length));
  return lengths.split(",").flatMap((length) => {
    try {
      return [inflateRawSync(body.take(Number(length)))];
    } catch {
      return [];
    }
  });
}

/** In clear, and in base64 at each of the three alignments. */
export function holds(content: Buffer | string, secret: string) {
  const encoded = [0, 1, 2].flatMap((shift) => {
    const whole = Buffer.from(secret).subarray(shift);
    const groups = whole.subarray(0, whole.length - (whole.length % 3));
    return [groups.toString("base64"), groups.toString("base64url")];
  });
  return [secret, ...encoded].some((spelling) => content.includes(spelling));
}

/** The files under these directories that hold any of the secrets. */
export function filesHolding(secrets: readonly string[], ...directories: string[]) {
  return directories.flatMap((directory) =>
    readdirSync(directory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => {
        const file = readFileSync(path);
        const unpacked = path.endsWith(".ldb")
          ? tableBlocks(file)
          : path.includes("/checkpoints/")
            ? checkpointSections(file)
            : [];
        return [file, ...unpacked].some((content) => secrets.some((secret) => holds(content, secret)));
      })
      .map((path) => relative(directory, path)),
  );
}
