const [HANDSHAKE, CLIENT_HELLO, SERVER_NAME] = [22, 1, 0];
/** The other kinds of TLS record. A server may pass over one, and take a handshake that follows it. */
const OTHER_RECORDS = [20, 21, 23, 24];
const MAX_BYTES = 32 * 1024;

/** What a client's first bytes are. `names` are all that a TLS handshake asks for, and absent if it cannot be read. */
export type Opening = { kind: 'partial' } | { kind: 'other' } | { kind: 'tls'; names?: string[] };

/** Node's TLS cannot show a handshake's name without answering it. */
export function readOpening(bytes: Buffer): Opening {
  if (bytes[0] !== HANDSHAKE)
    return OTHER_RECORDS.includes(bytes[0] ?? 0) && (bytes[1] ?? 3) === 3 ? { kind: 'tls' } : { kind: 'other' };
  if ((bytes[1] ?? 3) !== 3) return { kind: 'other' };
  // One message may be spread over many records.
  let message = Buffer.alloc(0);
  for (let at = 0, records = 0; message.length < 4 || message.length < 4 + message.readUIntBE(1, 3); records++) {
    const end = bytes.length < at + 5 ? Infinity : at + 5 + bytes.readUInt16BE(at + 3);
    if (end > bytes.length) return bytes.length < MAX_BYTES ? { kind: 'partial' } : { kind: 'tls' };
    if (bytes[at] !== HANDSHAKE || records > 64) return { kind: 'tls' };
    message = Buffer.concat([message, bytes.subarray(at + 5, end)]);
    at = end;
  }
  try {
    const hello = message.subarray(4, 4 + message.readUIntBE(1, 3));
    return { kind: 'tls', names: message[0] === CLIENT_HELLO ? listNames(hello) : undefined };
  } catch {
    return { kind: 'tls' }; // A length leads past the end.
  }
}

function listNames(hello: Buffer): string[] {
  // The version and the random bytes, then the session, the ciphers and the compressions, each after its length.
  let at = [1, 2, 1].reduce((start, width) => start + width + hello.readUIntBE(start, width), 34);
  const names = [];
  for (at += 2; at < hello.length; at += 4 + hello.readUInt16BE(at + 2)) {
    if (hello.readUInt16BE(at) !== SERVER_NAME) continue;
    // All that follows the first name's length, so that a second name in the list makes a mismatch.
    names.push(hello.toString('latin1', at + 9, at + 4 + hello.readUInt16BE(at + 2)));
  }
  return names;
}
