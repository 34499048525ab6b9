import { PbfReader, PbfWriter } from "pbf";

export const NO_BYTES: Uint8Array = new Uint8Array();

/** How one kind of protobuf message is read and written. A field left out travels as its zero value. */
export interface Message<Fields> {
  readonly read: (reader: PbfReader, end?: number) => Fields;
  readonly write: (message: Partial<Fields>, writer: PbfWriter) => void;
}

export interface Method<Request, Response> {
  readonly path: string;
  readonly request: Message<Request>;
  readonly response: { readonly read: Message<Response>["read"] };
}

/** Fields of bytes are views of the input, not copies. */
export function decodeMessage<Fields>(message: Pick<Message<Fields>, "read">, bytes: Uint8Array): Fields {
  return message.read(new PbfReader(bytes));
}

export function encodeMessage<Fields>(message: Message<Fields>, fields: Partial<Fields>): Uint8Array {
  // Small buffers come from a pool, which is far cheaper than the writer's own growth from nothing.
  const writer = new PbfWriter(Buffer.allocUnsafe(2048));
  message.write(fields, writer);
  return writer.finish();
}
