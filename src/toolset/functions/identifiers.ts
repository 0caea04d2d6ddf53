// JavaScript takes its own keywords as the names of properties.
const PYTHON_KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
/** Node may know letters that Python does not yet, and nearly all new ones lie above U+FFFF. */
const SEPARATORS = /(?:[^\p{L}\p{Mn}\p{Mc}\p{Nd}_]|[\u{10000}-\u{10ffff}])+/u;

/** A name that can follow `host.` in Python and in JavaScript. One that can already is left as it is. */
export function makeIdentifier(name: string): string {
  // Python reads names in this form. Inside a class, it rewrites those that start with two underscores.
  const words = name.normalize('NFKC').split(SEPARATORS);
  const plain = words.filter(Boolean).join('_').replace(/^__+/, '_').slice(0, 64) || 'function';
  if (PYTHON_KEYWORDS.has(plain)) return `${plain}_`;
  return /^[\p{L}_]/u.test(plain) ? plain : `_${plain}`;
}
