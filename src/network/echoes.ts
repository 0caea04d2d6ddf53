const ENTITIES: Partial<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
/** As a URL's query and base64 for URLs write them. */
const SUBSTITUTES: Partial<Record<string, string>> = { ' ': '+', '+': '-', '/': '_' };
/** Mail and the `base64` program wrap their lines. */
const LINE_BREAKS = ['\n', '\r\n', '\\n', '\\r\\n', '%0a', '%0d%0a'];
const [MIN_BASE64_CHARS, UNBROKEN_CHARS] = [8, 4];
/** How many characters of an echo the quick search goes by, and the most that those can take when escaped. */
const [HEAD_CHARS, MAX_HEAD_BYTES] = [32, 1024];

/** A form in which a value may come back. Text has one character for each byte, as in Node's headers, and no capitals. */
export interface Echo {
  /** For each of its characters, the ways to write that. */
  spellings: string[][];
  /** A pattern for its start. */
  head: string;
  /** The characters that it may start with. */
  starts: string;
  standIn: string;
}

/** The value as it is, and inside longer base64, where it starts at one of three places in a group. */
export function listEchoes(value: string, standIn: string): Echo[] {
  const bytes = toBytes(value);
  const encode = (text: string): string => btoa(text.slice(0, text.length - (text.length % 3)));
  // The later three are for a line that breaks within the first group.
  const cores = [0, 1, 2, 3, 4, 5].map((skipped) => encode(bytes.slice(skipped)));
  const inBase64 = cores.filter((core) => core.length >= MIN_BASE64_CHARS);
  return [toEcho(value, standIn), ...inBase64.map((core) => toEcho(core, encode(standIn), LINE_BREAKS))];
}

/** One of `breaks` may come before any character but the first few, so that no ordinary line is held back. */
export function toEcho(text: string, standIn: string, breaks: string[] = []): Echo {
  const spellings = Array.from(text, spell).map((ways, index) =>
    index < UNBROKEN_CHARS ? ways : [...ways, ...breaks.flatMap((start) => ways.map((way) => start + way))],
  );
  // A pattern with the breaks in it would take long to compile.
  const head = spellings
    .slice(0, breaks.length > 0 ? UNBROKEN_CHARS : HEAD_CHARS)
    .map(toPattern)
    .join('');
  return { spellings, head, starts: (spellings[0] ?? []).map((way) => way.charAt(0)).join(''), standIn };
}

/**
 * Puts the stand-in in the place of each echo. Unless the text `isWhole`, the `rest` is its end from where one may have
 * begun. The longest wins, since one value may be the start of another.
 */
export function replaceEchoes(text: string, echoes: Echo[], isWhole: boolean): { shown: string; rest: string } {
  const lower = text.toLowerCase();
  const search = new RegExp(echoes.map(({ head }) => head).join('|'), 'g');
  const starts = echoes.map((echo) => echo.starts).join('');
  let [shown, done] = ['', 0];
  for (let at = 0; at < text.length; at = Math.max(at + 1, done)) {
    search.lastIndex = at;
    const tail = text.length - (isWhole ? 0 : MAX_HEAD_BYTES);
    if (at < tail) at = Math.min(search.exec(lower)?.index ?? tail, tail);
    if (!starts.includes(lower.charAt(at))) continue;
    const ends = echoes.map((echo) => findEnd(lower, at, echo, isWhole));
    const end = Math.max(...ends);
    if (end === Infinity) return { shown: shown + text.slice(done, at), rest: text.slice(at) };
    if (end > at) [shown, done] = [shown + text.slice(done, at) + (echoes[ends.indexOf(end)]?.standIn ?? ''), end];
  }
  return { shown: shown + text.slice(done), rest: '' };
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** 0 if the echo does not start there, and Infinity if the text ends too soon to tell. */
function findEnd(text: string, start: number, { spellings, starts }: Echo, isWhole: boolean): number {
  if (!starts.includes(text.charAt(start))) return 0;
  let places = [start];
  for (const ways of spellings) {
    const next = new Set<number>();
    for (const at of places) {
      for (const way of ways) {
        if (text.startsWith(way, at)) next.add(at + way.length);
        else if (!isWhole && text.length - at < way.length && way.startsWith(text.slice(at))) return Infinity;
      }
    }
    if (next.size === 0) return 0;
    places = [...next];
  }
  return Math.max(...places);
}

/** As it is, as HTML escapes it, and as URLs and JSON do, also one inside another. */
function spell(character: string): string[] {
  const bytes = toBytes(character);
  if (/^[a-z\d]$/i.test(character)) return [bytes.toLowerCase()];
  const toHex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');
  const escape = (text: string, start: string, digits: number): string =>
    text.replace(/[^]/g, (unit) => start + toHex(unit.charCodeAt(0), digits));
  const code = character.codePointAt(0) ?? 0;
  const [entity, substitute] = [ENTITIES[character], SUBSTITUTES[character]];
  return [
    ...['', '\\', '\\\\', '\\\\\\'].map((slashes) => slashes + bytes.toLowerCase()),
    ...['%', '%25', '%2525'].map((start) => escape(bytes, start, 2)),
    ...['\\u', '\\\\u'].map((start) => escape(character, start, 4)),
    ...[`&#${code};`, `&#0${code};`, `&#x${toHex(code, 2)};`, ...(entity ? [`&${entity};`] : [])],
    ...(substitute ? [substitute] : []),
  ];
}

function toPattern(ways: string[]): string {
  return `(?:${ways.map((way) => way.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})`;
}
